"""One game as this process last saw it. However many follow the game, each append is read once."""

import math
import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from rummy.store.game import Game
from rummy.store.games import Games
from rummy.store.redis.connection import StoreUnavailable

RETRY_SECONDS = 1
# A notice can be lost, as when a log is restored, so a snapshot is trusted for only this long.
_MAX_AGE_SECONDS = 10


class Message(NamedTuple):
    """What to send a follower, and the seq of the last event that it will then have."""

    data: bytes
    through: int


@dataclass(slots=True, repr=False)
class Snapshot:
    """The game at one version, and the work that its followers share until the next."""

    game: Game
    expires: float
    messages: dict[Hashable, Message] = field(default_factory=dict)
    current_keys: set[str] = field(default_factory=set)  # the ids of keys that were found not to be revoked


class Feed:
    def __init__(self, games: Games, id: str, turn_to_read: threading.Semaphore) -> None:
        self._games, self._id, self._turn_to_read = games, id, turn_to_read
        self._reading = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._wanted = math.inf  # a seq that the log is said to have reached; infinite if only Redis can tell
        self._announced = 0.0
        self._failed_at = -math.inf
        # Held for a read of older events or of a key, so that the others who want it find it done.
        self.sharing = threading.Lock()

    def expect(self, seq: float) -> None:
        """Notes that the log has reached that seq, so that only Redis can now give an earlier game."""
        self._wanted = max(self._wanted, seq)

    def announce(self, seq: float) -> bool:
        """As `expect`. Returns whether that is news, for which the followers must be woken."""
        self.expect(seq)
        if seq <= self._announced:
            return False
        self._announced = seq if seq < math.inf else 0
        return True

    def current(self) -> Snapshot:
        """No older than anything that was expected before the call."""
        if not self._reading.locked() and (snapshot := self._at_hand()):
            return snapshot
        with self._reading:
            self._snapshot = self._at_hand() or Snapshot(self._read(), time.monotonic() + _MAX_AGE_SECONDS)
            return self._snapshot

    def _at_hand(self) -> Snapshot | None:
        snapshot, wanted = self._snapshot, self._wanted
        if snapshot is None or time.monotonic() >= snapshot.expires:
            return None
        if snapshot.game.state.version >= wanted:
            return snapshot
        # The cache holds what this process has appended or read, so those events need no read.
        game = self._games.cached(self._id)
        if game is None or game.state.version < wanted:
            return None
        self._snapshot = snapshot = Snapshot(game, snapshot.expires)
        return snapshot

    def _read(self) -> Game:
        if time.monotonic() < self._failed_at + RETRY_SECONDS:
            raise StoreUnavailable("This game could not be read a moment ago")
        self._wanted = 0
        try:
            with self._turn_to_read:
                game = self._games.load(self._id)
        except Exception as failure:
            self._wanted = math.inf
            if isinstance(failure, StoreUnavailable):
                self._failed_at = time.monotonic()
            raise
        self._announced = min(self._announced, game.state.version)  # After a rollback, seqs come again.
        # The cached copy has the last few events, for followers that are behind, and never a whole log.
        return self._games.cached(self._id) or game
