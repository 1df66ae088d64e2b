"""Commands: everything that can be asked of a game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypeAlias, TypedDict, get_args

from rummy.rules.cards.notation import Card

# A game plays, replays and verifies under the version that it was created with. To change a rule, raise this number and
# keep the old behaviour in a branch on `state.rules_version`. A new option takes the raised number as its `since`.
RULES_VERSION = 3


def is_known_version(version: object) -> bool:
    """Whether this release can play a game of that version."""
    return type(version) is int and 1 <= version <= RULES_VERSION


MoveType: TypeAlias = Literal[
    "draw_stock",
    "draw_discard",
    "discard",
    "declare",
    "drop",
    "pass",
    "knock",
    "leave",
    "ready",
    "reveal",
    "rejoin",
    "offer_split",
]
RulingKind: TypeAlias = Literal["note", "adjust", "remove", "abort", "void", "pause", "resume", "extend", "substitute"]
BotLevel: TypeAlias = Literal["easy", "hard"]

MOVE_TYPES: tuple[MoveType, ...] = get_args(MoveType)
RULING_KINDS: tuple[RulingKind, ...] = get_args(RulingKind)
BOT_LEVELS: tuple[BotLevel, ...] = get_args(BotLevel)


class NewPlayer(TypedDict):
    id: str
    bot: NotRequired[BotLevel | None]


class StackedRound(TypedDict, total=False):
    """The cards chosen for one deal. Whatever is left out comes from the shuffle."""

    hands: list[list[Card] | None] | None
    cut: Card | None
    discard: Card | None
    stock: list[Card] | None


@dataclass(frozen=True)
class CreateGame:
    app: str
    variant: str
    players: Sequence[NewPlayer]
    seed: str = field(repr=False)
    options: Mapping[str, object] = field(default_factory=dict)  # the variant checks them
    reference: str | None = None
    stacked_rounds: Sequence[StackedRound] = field(default=(), repr=False)
    rules_version: int = RULES_VERSION  # an older one lets the verifier create an old game again
    key_id: str = "default"  # of the API key that asks for the game


@dataclass(slots=True)
class Move:
    seat: int
    type: MoveType
    card: Card | None = field(default=None, repr=False)
    melds: Sequence[Sequence[Card]] | None = field(default=None, repr=False)
    entropy: str | None = None
    expected_turn: int | None = None
    commitment: str | None = None


@dataclass(frozen=True)
class CallTime:
    """Ends a turn, a wait for players or an idle pause, whose time is up."""


@dataclass(frozen=True)
class NoteOutage:
    """Gives a turn, or the wait for players, more time for an outage. The times are in milliseconds."""

    since: int
    until: int


@dataclass(frozen=True)
class ScoreRound:
    """Scores the round that has ended, then deals on or finishes the game."""


@dataclass(frozen=True)
class MakeRuling:
    kind: RulingKind
    reason: str
    key_id: str
    seat: int | None = None
    amount: int | None = None
    from_seat: int | None = None
    seconds: int | None = None
    player: NewPlayer | None = None


@dataclass(frozen=True)
class ReissueToken:
    """Replaces a seat's token, or the spectator's if `seat` is None."""

    seat: int | None
    key_id: str


Command: TypeAlias = Move | CallTime | NoteOutage | ScoreRound | MakeRuling | ReissueToken
