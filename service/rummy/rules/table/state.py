"""A game's state: what its events add up to.

Every field holds an immutable value, or one that is replaced whole, so a copy is shallow and cheap.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, TypedDict, cast, get_args

from rummy.rules.cards import HandRules, ShownMeld
from rummy.rules.cards.notation import Card
from rummy.rules.table.commands import BotLevel, StackedRound
from rummy.rules.table.events import Actor
from rummy.rules.table.options import Options
from rummy.rules.table.payloads import AbortReason, Bonus, Outcome, Phase, RemovalReason, RoundScored, RulingMade

if TYPE_CHECKING:
    from rummy.rules.table.variant import Variant

Status: TypeAlias = Literal["waiting", "playing", "scoring", "finished", "aborted"]
PlayerState: TypeAlias = Literal[
    "playing", "declared", "dropped", "wrong_declaration", "sitting_out", "removed", "eliminated", "knocked"
]
PauseReason: TypeAlias = Literal["ruling", "idle"]

STATUSES: tuple[Status, ...] = get_args(Status)
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
PLAYER_STATES: tuple[PlayerState, ...] = get_args(PlayerState)


class Miss(NamedTuple):
    turn: int
    deadline: str
    seq: int


class Holder(NamedTuple):
    seat: int
    id: str
    bot: BotLevel | None
    rounds: int = 0  # of a former holder: how many rounds were over for the seat when they gave it up


@dataclass(repr=False, slots=True)
class Player:
    seat: int
    id: str
    bot: BotLevel | None
    total: int
    ready: bool
    entropy: str | None = None
    commitment: str | None = None
    misses: int = 0
    last_miss: Miss | None = None
    gone: Literal["removed", "eliminated"] | None = None
    gone_since: int = 0  # the `seq` of the event that put them out
    removed_for: RemovalReason | None = None
    time_bank_ms: int = 0  # not counting what the turn under way has used

    # The rest belongs to the round on the table.
    hand: tuple[Card, ...] = ()
    taken: tuple[Card, ...] = ()  # from the discards and still held, so everyone knows them
    turns: int = 0
    # How the player's round ended, if it ended before the round did.
    outcome: Literal["declared", "knocked", "dropped", "wrong_declaration", "removed", "sat_out"] | None = None
    declared_melds: tuple[ShownMeld, ...] = ()
    shown: bool = False

    @property
    def in_round(self) -> bool:
        return bool(self.hand) and self.outcome is None

    def show(self, cards: Iterable[Card]) -> None:
        """Lays the hand face up, which also names any of its cards that a redacted log had hidden."""
        self.hand, self.shown = tuple(cards), True

    @property
    def has_to_reveal(self) -> bool:
        return self.commitment is not None and self.entropy is None


@dataclass(repr=False, slots=True)
class Round:
    number: int = 0  # 0 until the cards are all dealt
    dealer: int = 0
    wild_rank: str | None = None
    cut_card: Card | None = None
    stock: tuple[Card, ...] = ()  # top card first
    discards: tuple[Card, ...] = ()  # top card last
    upcard: Card = ""  # the card that started the discards
    top_was_dealt: bool = True
    turns: int = 0
    reshuffles: int = 0
    first_out: int | None = None


class Turn(NamedTuple):
    number: int
    seat: int
    deadline: str | None


class Stoppages(NamedTuple):
    """What has held up the clock of the wait that is under way, whether that is a turn or the wait before a deal."""

    outages: int = 0
    back_at: int = 0  # when the last of them ended, in milliseconds
    left_ms: int | None = None  # when the game was paused, if this clock had started by then
    resumes: int = 0


class Rejoin(TypedDict):
    seq: int
    seat: int
    id: str
    total: int
    change: int


class Ruling(RulingMade):
    seq: int
    at: str
    actor: Actor


class ScoredRound(NamedTuple):
    seq: int
    data: RoundScored
    wild_rank: str | None
    hands: tuple[tuple[Card, ...], ...]
    totals_before: list[int]


@dataclass(repr=False, slots=True)
class State:
    version: int = 0  # the `seq` of the last event
    rules_version: int = 0
    at: str = ""
    created_at: str = ""
    ended_at: str | None = None
    app: str = ""
    variant: str = ""
    rules: "Variant" = field(default=cast("Variant", None), compare=False)  # set by the first event
    options: Options = field(default_factory=Options)
    reference: str | None = None
    stacked: bool = False
    seed: str = ""
    stacked_rounds: tuple[StackedRound, ...] = ()
    starting_total: int = 0
    status: Status = "waiting"
    paused: PauseReason | None = None
    resumes_at: str | None = None  # when an idle pause ends by itself
    idle_pause_ran_out: bool = False  # and no human has played since
    ready_by: str | None = None  # the deadline of the wait before a deal
    stoppages: Stoppages = Stoppages()  # noqa: RUF009
    may_rejoin: tuple[int, ...] = ()  # the seats whose answers the next deal waits for
    rejoin_total: int = 0  # that they would come back on
    rejoins: tuple[Rejoin, ...] = ()
    split_offers: tuple[int, ...] = ()
    shares: tuple[int, ...] = ()  # by seat, if the pot was split
    played: bool = False  # some seat has made a move in its turn
    players: tuple[Player, ...] = ()
    former: tuple[Holder, ...] = ()  # those whose seats were taken over by substitutes
    round: Round = field(default_factory=Round)
    turn: Turn = Turn(0, 0, None)  # noqa: RUF009 (the latest turn; it is running only while the status is "playing")
    phase: Phase = "draw"
    drawn: Card | None = None  # the card drawn in this turn
    scored: tuple[ScoredRound, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    reissues: tuple[int | None, ...] = ()  # the seat of each token that a reissue or a substitution ended
    missed_turns: int = 0
    wrong_declarations: int = 0
    winners: tuple[int, ...] = ()
    bonuses: tuple[Bonus, ...] = ()  # those of the game's end
    aborted_for: AbortReason | None = None
    void: bool = False
    revision: int = 0  # the `seq` of the last event that changed the result

    @property
    def ended(self) -> bool:
        return self.ended_at is not None

    @property
    def in_break(self) -> bool:
        """Whether the game waits between two deals, for those who may rejoin."""
        return self.status == "waiting" and bool(self.scored)

    @property
    def hand_rules(self) -> HandRules:
        """The rules by which hands are judged in the round on the table."""
        return self.rules.hand_rules(self.options, self.round.wild_rank)

    @property
    def totals(self) -> list[int]:
        return [player.total for player in self.players]

    @property
    def remaining(self) -> list[Player]:
        """The players who can still win the game."""
        return [player for player in self.players if not player.gone]

    @property
    def holders(self) -> list[Holder]:
        """Everyone who holds a seat, and then everyone who used to."""
        return [*(Holder(player.seat, player.id, player.bot) for player in self.players), *self.former]

    @property
    def player_ids(self) -> list[str]:
        """Each id that has held a seat, once."""
        return list(dict.fromkeys(holder.id for holder in self.holders))

    def is_last_in_round(self, player: Player) -> bool:
        """Says whether everyone else is out of the round, and none of them by going out."""
        return self.round.first_out is None and not any(each.in_round for each in self.players if each is not player)

    def clockwise_from(self, seat: int) -> tuple[Player, ...]:
        """Returns every player, starting on the left of `seat` and ending with it."""
        return self.players[seat + 1 :] + self.players[: seat + 1]

    def copy(self) -> "State":
        copy = State(*_state_values(self))
        copy.round = Round(*_round_values(self.round))
        copy.players = tuple([Player(*_player_values(player)) for player in self.players])
        return copy


# Each move copies the state, and `copy.copy` takes several times as long.
_state_values, _round_values, _player_values = (
    attrgetter(*[each.name for each in fields(kind)]) for kind in (State, Round, Player)
)
