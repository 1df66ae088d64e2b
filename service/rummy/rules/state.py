"""A game's state: what its events add up to.

Every field holds an immutable value, or one that is replaced whole, so a copy is shallow and cheap.
"""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Literal, NamedTuple, TypeAlias, get_args

from rummy.rules.cards import Card
from rummy.rules.commands import BotLevel, StackedRound
from rummy.rules.events.data import Outcome, Phase, RoundScored, RulingMade
from rummy.rules.hands import ShownMeld
from rummy.rules.options import Options

Status: TypeAlias = Literal["waiting", "playing", "scoring", "finished", "aborted"]
PlayerState: TypeAlias = Literal[
    "playing", "declared", "dropped", "wrong_declaration", "sitting_out", "removed", "eliminated"
]

STATUSES: tuple[Status, ...] = get_args(Status)
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
PLAYER_STATES: tuple[PlayerState, ...] = get_args(PlayerState)


@dataclass(repr=False, slots=True)
class Player:
    seat: int
    id: str
    bot: BotLevel | None
    total: int
    ready: bool
    entropy: str | None = None
    misses: int = 0
    gone: Literal["removed", "eliminated"] | None = None

    # The rest belongs to the round on the table.
    hand: tuple[Card, ...] = ()
    taken: tuple[Card, ...] = ()  # from the discards and still held, so everyone knows them
    turns: int = 0
    # How the player's round ended, if it ended before the round did.
    outcome: Literal["declared", "dropped", "wrong_declaration", "removed"] | None = None
    declared_melds: tuple[ShownMeld, ...] = ()
    shown: bool = False

    @property
    def in_round(self) -> bool:
        return bool(self.hand) and self.outcome is None


@dataclass(repr=False, slots=True)
class Round:
    number: int = 0  # 0 until the cards are all dealt
    dealer: int = 0
    wild_rank: str | None = None
    cut_card: Card | None = None
    stock: tuple[Card, ...] = ()  # top card first
    discards: tuple[Card, ...] = ()  # top card last
    top_was_dealt: bool = True
    turns: int = 0
    reshuffles: int = 0
    first_out: int | None = None


class Turn(NamedTuple):
    number: int
    seat: int
    deadline: str | None


class Ruling(RulingMade):
    seq: int
    at: str


class ScoredRound(NamedTuple):
    seq: int
    data: RoundScored
    wild_rank: str | None
    hands: tuple[tuple[Card, ...], ...]


@dataclass(repr=False, slots=True)
class State:
    version: int = 0  # the `seq` of the last event
    rules_version: int = 0
    at: str = ""
    created_at: str = ""
    ended_at: str | None = None
    app: str = ""
    variant: str = ""
    options: Options = field(default_factory=Options)
    reference: str | None = None
    stacked: bool = False
    seed: str = ""
    stacked_rounds: tuple[StackedRound, ...] = ()
    status: Status = "waiting"
    players: tuple[Player, ...] = ()
    round: Round = field(default_factory=Round)
    turn: Turn = Turn(0, 0, None)  # noqa: RUF009 (the latest turn; it is running only while the status is "playing")
    drawn: Card | None = None  # the card drawn in this turn
    scored: tuple[ScoredRound, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    reissues: tuple[int | None, ...] = ()  # the seat of each reissued token
    winners: tuple[int, ...] = ()

    @property
    def ended(self) -> bool:
        return self.ended_at is not None

    @property
    def phase(self) -> Phase:
        return "discard" if self.drawn else "draw"

    @property
    def totals(self) -> list[int]:
        return [player.total for player in self.players]

    @property
    def remaining(self) -> list[Player]:
        """The players who can still win the game."""
        return [player for player in self.players if not player.gone]

    def clockwise_from(self, seat: int) -> tuple[Player, ...]:
        """Every player, starting on the left of `seat` and ending with it."""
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
