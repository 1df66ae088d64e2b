"""Commands: everything that can be asked of a game."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from rummy.rules.cards import Card
from rummy.rules.events import Json

MOVE_TYPES = ("draw_stock", "draw_discard", "discard", "declare", "drop", "leave", "ready")
RULING_KINDS = ("note", "adjust", "remove", "abort")
BOT_LEVELS = ("easy", "hard")


@dataclass(frozen=True)
class CreateGame:
    app: str
    variant: str
    players: Sequence[Json]
    seed: str = field(repr=False)
    options: Json = field(default_factory=dict)
    reference: str | None = None
    stacked_rounds: Sequence[Json] = field(default=(), repr=False)


@dataclass(slots=True)
class Move:
    seat: int
    type: str
    card: Card | None = field(default=None, repr=False)
    melds: Sequence[Sequence[Card]] | None = field(default=None, repr=False)
    entropy: str | None = None
    expected_turn: int | None = None


@dataclass(frozen=True)
class CallTime:
    """Ends a turn, or the wait for players, whose deadline has passed."""


@dataclass(frozen=True)
class ScoreRound:
    """Scores the round that has ended, then deals on or finishes the game."""


@dataclass(frozen=True)
class MakeRuling:
    kind: str
    reason: str
    key_id: str
    seat: int | None = None
    amount: int | None = None
    from_seat: int | None = None


@dataclass(frozen=True)
class ReissueToken:
    """`seat` is None for the spectator's token."""

    seat: int | None
    key_id: str


Command: TypeAlias = Move | CallTime | ScoreRound | MakeRuling | ReissueToken
