"""A game's state: what its events add up to.

Every field holds an immutable value, or one that is replaced whole, so a copy is shallow and cheap.
"""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import NamedTuple

from rummy.rules.cards import Card
from rummy.rules.events import Json

STATUSES = ("waiting", "playing", "scoring", "finished", "aborted")
OUTCOMES = ("declared", "last_left", "shown", "dropped", "wrong_declaration", "removed")
PLAYER_STATES = ("playing", "declared", "dropped", "wrong_declaration", "sitting_out", "removed", "eliminated")


@dataclass(repr=False, slots=True)
class Player:
    seat: int
    id: str
    bot: str | None
    total: int
    ready: bool
    entropy: str | None = None
    misses: int = 0
    gone: str | None = None  # "removed" or "eliminated"

    # The rest belongs to the round on the table.
    hand: tuple[Card, ...] = ()
    taken: tuple[Card, ...] = ()  # from the discards and still held, so everyone knows them
    turns: int = 0
    outcome: str | None = None  # how the player's round ended, if it ended before the round did
    declared_melds: tuple[Json, ...] = ()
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


class ScoredRound(NamedTuple):
    seq: int
    data: Json  # of the `round_scored` event
    wild_rank: str | None
    hands: tuple[tuple[Card, ...], ...]


@dataclass(repr=False, slots=True)
class State:
    version: int = 0
    at: str = ""
    created_at: str = ""
    ended_at: str | None = None
    app: str = ""
    variant: str = ""
    options: Json = field(default_factory=dict)
    reference: str | None = None
    stacked: bool = False
    seed: str = ""
    stacked_rounds: tuple[Json, ...] = ()
    status: str = "waiting"
    players: tuple[Player, ...] = ()
    round: Round = field(default_factory=Round)
    turn: Turn = Turn(0, 0, None)  # noqa: RUF009 (the latest turn; it is running only while the status is "playing")
    drawn: Card | None = None  # the card drawn in this turn
    scored: tuple[ScoredRound, ...] = ()
    rulings: tuple[Json, ...] = ()
    reissues: tuple[int | None, ...] = ()  # the seat of each reissued token
    winners: tuple[int, ...] = ()

    @property
    def ended(self) -> bool:
        return self.ended_at is not None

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
        twin = State(*_state_values(self))
        twin.round = Round(*_round_values(self.round))
        twin.players = tuple([Player(*_player_values(player)) for player in self.players])
        return twin


# Each move copies the state, and `copy.copy` takes several times as long.
_state_values, _round_values, _player_values = (
    attrgetter(*[each.name for each in fields(kind)]) for kind in (State, Round, Player)
)
