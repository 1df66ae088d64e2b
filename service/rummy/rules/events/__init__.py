"""Events: the facts that a game's log is made of. Testing `event["type"]` tells mypy which data and secret it has."""

from typing import Any, Generic, Literal, TypeAlias, TypedDict, TypeVar, get_args

from rummy.rules.events import data, secrets

# For JSON from outside, before its shape is known.
Json: TypeAlias = dict[str, Any]

FORMAT_VERSION = 1

Actor: TypeAlias = Literal["player", "bot", "clock", "referee", "operator"]
ACTORS: tuple[Actor, ...] = get_args(Actor)

_Type = TypeVar("_Type")
_Data = TypeVar("_Data")
_Secret = TypeVar("_Secret")


class _Event(TypedDict, Generic[_Type, _Data, _Secret]):
    """`decide` leaves `seal` and `hash` empty; they are filled in as the event joins the chain."""

    seq: int
    at: str
    type: _Type
    actor: Actor
    data: _Data
    secret: _Secret | None  # also None once redacted
    seal: str | None
    hash: str


GameCreated: TypeAlias = _Event[Literal["game_created"], data.GameCreated, secrets.Seed]
PlayerReady: TypeAlias = _Event[Literal["player_ready"], data.PlayerReady, None]
EntropyRevealed: TypeAlias = _Event[Literal["entropy_revealed"], data.EntropyRevealed, None]
HandDealt: TypeAlias = _Event[Literal["hand_dealt"], data.HandDealt, secrets.Hand]
RoundDealt: TypeAlias = _Event[Literal["round_dealt"], data.RoundDealt, secrets.Stock]
CardDrawn: TypeAlias = _Event[Literal["card_drawn"], data.CardDrawn, secrets.DrawnCard]
CardDiscarded: TypeAlias = _Event[Literal["card_discarded"], data.CardDiscarded, None]
HandDeclared: TypeAlias = _Event[Literal["hand_declared"], data.HandDeclared, secrets.WrongHand]
StockReshuffled: TypeAlias = _Event[Literal["stock_reshuffled"], data.StockReshuffled, secrets.Stock]
PlayerDropped: TypeAlias = _Event[Literal["player_dropped"], data.PlayerDropped, None]
TurnMissed: TypeAlias = _Event[Literal["turn_missed"], data.TurnMissed, None]
PlayerRemoved: TypeAlias = _Event[Literal["player_removed"], data.PlayerRemoved, None]
TokenReissued: TypeAlias = _Event[Literal["token_reissued"], data.TokenReissued, None]
RulingMade: TypeAlias = _Event[Literal["ruling_made"], data.RulingMade, None]
RoundScored: TypeAlias = _Event[Literal["round_scored"], data.RoundScored, None]
GameFinished: TypeAlias = _Event[Literal["game_finished"], data.GameFinished, None]
GameAborted: TypeAlias = _Event[Literal["game_aborted"], data.GameAborted, None]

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
)

# The string in each event's `Literal`.
EVENT_TYPES: tuple[str, ...] = tuple(get_args(get_args(event)[0])[0] for event in get_args(Event))
ENDINGS = ("game_finished", "game_aborted")


def secret_owner(event: Event) -> int | None:
    """The seat whose secret this is, or None for the referee's."""
    match event["type"]:
        case "hand_dealt" | "card_drawn" | "hand_declared":
            return event["data"].get("seat")
    return None
