"""Events: the facts that a game's log is made of. Testing `event["type"]` tells mypy which data and secret it has."""

from typing import Any, Generic, Literal, TypeAlias, TypedDict, TypeVar, get_args

from rummy.rules.table import payloads

# For JSON from outside, before its shape is known.
Json: TypeAlias = dict[str, Any]

FORMAT_VERSION = 1

Actor: TypeAlias = Literal["player", "bot", "clock", "referee", "operator"]
ACTORS: tuple[Actor, ...] = get_args(Actor)

_Type = TypeVar("_Type")
_Data = TypeVar("_Data")
_Secret = TypeVar("_Secret")


class _Event(TypedDict, Generic[_Type, _Data, _Secret]):
    """One event. `decide` leaves `seal` and `hash` empty, and they are filled in as the event joins the chain."""

    seq: int
    at: str
    type: _Type
    actor: Actor
    data: _Data
    secret: _Secret | None  # also None once redacted
    seal: str | None
    hash: str


GameCreated: TypeAlias = _Event[Literal["game_created"], payloads.GameCreated, payloads.Seed]
PlayerReady: TypeAlias = _Event[Literal["player_ready"], payloads.PlayerReady, None]
EntropyRevealed: TypeAlias = _Event[Literal["entropy_revealed"], payloads.EntropyRevealed, None]
HandDealt: TypeAlias = _Event[Literal["hand_dealt"], payloads.HandDealt, payloads.Hand]
RoundDealt: TypeAlias = _Event[Literal["round_dealt"], payloads.RoundDealt, payloads.Stock]
CardDrawn: TypeAlias = _Event[Literal["card_drawn"], payloads.CardDrawn, payloads.DrawnCard]
CardDiscarded: TypeAlias = _Event[Literal["card_discarded"], payloads.CardDiscarded, None]
HandDeclared: TypeAlias = _Event[Literal["hand_declared"], payloads.HandDeclared, payloads.WrongHand]
StockReshuffled: TypeAlias = _Event[Literal["stock_reshuffled"], payloads.StockReshuffled, payloads.Stock]
PlayerDropped: TypeAlias = _Event[Literal["player_dropped"], payloads.PlayerDropped, None]
DiscardPassed: TypeAlias = _Event[Literal["discard_passed"], payloads.DiscardPassed, None]
PlayerKnocked: TypeAlias = _Event[Literal["player_knocked"], payloads.Knocked, None]
TurnMissed: TypeAlias = _Event[Literal["turn_missed"], payloads.TurnMissed, None]
PlayerRemoved: TypeAlias = _Event[Literal["player_removed"], payloads.PlayerRemoved, None]
TokenReissued: TypeAlias = _Event[Literal["token_reissued"], payloads.TokenReissued, None]
RulingMade: TypeAlias = _Event[Literal["ruling_made"], payloads.RulingMade, None]
RoundScored: TypeAlias = _Event[Literal["round_scored"], payloads.RoundScored, None]
GameFinished: TypeAlias = _Event[Literal["game_finished"], payloads.GameFinished, None]
GameAborted: TypeAlias = _Event[Literal["game_aborted"], payloads.GameAborted, None]
PlayerSatOut: TypeAlias = _Event[Literal["player_sat_out"], payloads.PlayerSatOut, None]
RejoinOffered: TypeAlias = _Event[Literal["rejoin_offered"], payloads.RejoinOffered, None]
PlayerRejoined: TypeAlias = _Event[Literal["player_rejoined"], payloads.PlayerRejoined, None]
RejoinPassed: TypeAlias = _Event[Literal["rejoin_passed"], payloads.RejoinPassed, None]
SplitOffered: TypeAlias = _Event[Literal["split_offered"], payloads.SplitOffered, None]

# The events that only one family has. It applies them to the state itself.
FamilyEvent: TypeAlias = HandDeclared | StockReshuffled | PlayerDropped | DiscardPassed | PlayerKnocked

Event: TypeAlias = (
    GameCreated
    | PlayerReady
    | HandDealt
    | RoundDealt
    | CardDrawn
    | CardDiscarded
    | HandDeclared
    | StockReshuffled
    | PlayerDropped
    | TurnMissed
    | PlayerRemoved
    | TokenReissued
    | RulingMade
    | RoundScored
    | GameFinished
    | GameAborted
    | EntropyRevealed
    | DiscardPassed
    | PlayerKnocked
    | PlayerSatOut
    | RejoinOffered
    | PlayerRejoined
    | RejoinPassed
    | SplitOffered
)

# The string in each event's `Literal`.
EVENT_TYPES: tuple[str, ...] = tuple(get_args(get_args(event)[0])[0] for event in get_args(Event))
ENDINGS = ("game_finished", "game_aborted")


def secret_owner(event: Event) -> int | None:
    """Returns the seat that owns the event's secret, or None if the referee does."""
    match event["type"]:
        case "hand_dealt" | "card_drawn" | "hand_declared":
            return event["data"].get("seat")
    return None
