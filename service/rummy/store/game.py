"""A game as it was read from the store."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rummy.proofs.signatures import Head
from rummy.rules.events import Event
from rummy.rules.state import State


class Damage(NamedTuple):
    first_bad_seq: int
    reason: str
    ending_is_signed: bool  # the game is provably over, so its secrets may still be opened

    def as_json(self) -> dict[str, int | str]:
        return {"first_bad_seq": self.first_bad_seq, "reason": self.reason}


@dataclass(slots=True, repr=False)
class Game:
    """Shared between requests, so never changed. A damaged game has whatever could be read, none of it trusted."""

    id: str
    state: State
    head: Head | None
    stored_head: bytes
    events: Sequence[Event]  # the latest ones, or all of them after a full read
    damage: Damage | None = None

    def events_after(self, seq: int) -> Sequence[Event] | None:
        """None if some of them are not at hand."""
        skipped = seq + 1 - self.events[0]["seq"] if self.events else 0
        return self.events[skipped:] if skipped >= 0 else None


def empty_game(id: str) -> Game:
    """A game before its first event."""
    return Game(id, State(), None, b"", ())
