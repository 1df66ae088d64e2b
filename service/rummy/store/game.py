"""A game as it was read from the store."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rummy.proofs.chain import Head
from rummy.rules.table.events import Event
from rummy.rules.table.state import State
from rummy.store.entries import HASH_BYTES


class Damage(NamedTuple):
    first_bad_seq: int
    reason: str
    ending_is_signed: bool  # the game is provably over, so its secrets may still be opened
    contradicts_ledger: bool = False  # the log would pass for sound, so not even a key is shown it

    def as_json(self) -> dict[str, int | str]:
        return {"first_bad_seq": self.first_bad_seq, "reason": self.reason}


# A purged game is read as an empty one with this damage, so that whatever refuses a lost game refuses it too.
PURGED = Damage(1, "The game was purged.", ending_is_signed=False, contradicts_ledger=True)

BOOKMARK_EVERY = 32
_SNAPSHOTS_KEPT = 2


class Bookmarks(NamedTuple):
    """Hashes and states from a log that has been checked, so that a part of it can be read again without the rest."""

    hashes: bytes = b""  # of every 32nd event
    snapshots: tuple[State, ...] = ()  # a few recent states, oldest first

    def extended(self, events: Sequence[Event], snapshots: Sequence[State]) -> "Bookmarks":
        """Adds checked events, which follow those that are covered already."""
        added = "".join(event["hash"] for event in events if event["seq"] % BOOKMARK_EVERY == 0)
        if not added:
            return self
        return Bookmarks(self.hashes + bytes.fromhex(added), (*self.snapshots, *snapshots)[-_SNAPSHOTS_KEPT:])

    def first_from(self, seq: int) -> tuple[int, str] | None:
        """Returns the seq and hash of the first bookmark at or after that event."""
        number = -(-seq // BOOKMARK_EVERY)
        hash = self.hashes[(number - 1) * HASH_BYTES : number * HASH_BYTES]
        return (number * BOOKMARK_EVERY, hash.hex()) if hash else None

    def state_before(self, seq: int) -> State:
        """Returns the latest known state before that event. It is shared, so copy it before changing it."""
        return next((state for state in reversed(self.snapshots) if state.version < seq), State())


@dataclass(slots=True, repr=False)
class Game:
    """A game as read, which requests share and never change. A damaged one has whatever could be read, untrusted."""

    id: str
    state: State
    head: Head | None
    stored_head: bytes
    events: Sequence[Event]  # the latest ones, or all of them after a full read
    damage: Damage | None = None
    bookmarks: Bookmarks = Bookmarks()  # noqa: RUF009
    archived: bool = False  # it was read from the archive, since Redis does not have it

    @property
    def purged(self) -> bool:
        return self.damage is PURGED

    def events_after(self, seq: int) -> Sequence[Event] | None:
        """Returns the events after that seq, or None if some are not at hand."""
        skipped = seq + 1 - self.events[0]["seq"] if self.events else 0
        return self.events[skipped:] if skipped >= 0 else None


def empty_game(id: str) -> Game:
    """Returns a game before its first event."""
    return Game(id, State(), None, b"", ())
