"""The games and ledgers that this process's clients follow. Each append is heard once and read at most once."""

import math
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Hashable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import gevent

from rummy.api.auth.callers import Caller
from rummy.api.live.waiter import uses_gevent
from rummy.referee import Referee
from rummy.rules.table.refusal import Refusal
from rummy.store.game import Game
from rummy.store.games import Games
from rummy.store.keyspace import APPENDED_CHANNEL
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.subscription import listen

if TYPE_CHECKING:
    from rummy.api.live.follower import Follower, Message

MAX_FOR_A_SEAT = 200
RETRY_SECONDS = 1
# In place of a seq: the log may have changed in any way, and only Redis can say how.
UNKNOWN = math.inf

# A log can change with no notice, as when it is restored, so a snapshot is trusted for only this long.
_SNAPSHOT_SECONDS = 10
_WOKEN_AT_ONCE = 32
_MAX_READS_AT_ONCE = 32


@dataclass(slots=True, repr=False)
class Snapshot:
    """A game at one version, with the work that its followers share until the next."""

    game: Game
    expires: float
    messages: dict[Hashable, "Message"] = field(default_factory=dict)
    valid_keys: set[str] = field(default_factory=set)  # the ids of API keys that were found to be still good


class Feed:
    """The followers of one game, and the game as they last saw it. A ledger's feed only wakes its followers."""

    def __init__(self, name: str, games: Games, reads: threading.Semaphore) -> None:
        self.name, self._games, self._reads = name, games, reads
        self.followers: set[Follower] = set()
        # A follower holds this while it reads older events or a key, so that the others find that work done.
        self.sharing = threading.Lock()
        self._loading = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._failed_at = -math.inf
        self._expected = UNKNOWN  # the seq that the log is known to have reached
        self._last_heard = 0.0  # the seq in the latest notice
        self._to_announce = 0.0  # the highest seq that was heard since the followers were last woken
        self._moves: list[None] = []  # counts this process's moves under way; threads need no lock to share a list
        self._crowd: OrderedDict[Follower, None] = OrderedDict()  # the followers that are still to be woken

    def hear(self, seq: float) -> None:
        """Takes a notice that the log has reached that seq, and wakes the followers that lack it."""
        if seq <= self._last_heard:
            self._last_heard, seq = seq, UNKNOWN  # Notices come in order, so the log was rolled back.
        elif seq != UNKNOWN:
            self._last_heard = seq
        self.expect(seq)
        self._to_announce = max(self._to_announce, seq)
        if not self._moves:
            self._announce()

    def __enter__(self) -> None:
        self._moves.append(None)

    def __exit__(self, *_: object) -> None:
        self._moves.pop()
        if self._to_announce:
            self._announce()

    def expect(self, seq: float) -> None:
        """Records that the log has reached that seq, so that `current` takes an earlier game only from Redis."""
        self._expected = max(self._expected, seq)

    def current(self) -> Snapshot:
        """Returns the game with every event that was expected before this call."""
        if not self._loading.locked() and (snapshot := self._without_reading()):
            return snapshot
        with self._loading:
            self._snapshot = self._without_reading() or Snapshot(self._load(), time.monotonic() + _SNAPSHOT_SECONDS)
            return self._snapshot

    def _without_reading(self) -> Snapshot | None:
        snapshot, expected = self._snapshot, self._expected
        if snapshot is None or time.monotonic() >= snapshot.expires:
            return None
        if snapshot.game.state.version >= expected:
            return snapshot
        game = self._games.cached(self.name)  # It has whatever this process has appended or read.
        if game is None or game.state.version < expected:
            return None
        self._snapshot = snapshot = Snapshot(game, snapshot.expires)
        return snapshot

    def _load(self) -> Game:
        if time.monotonic() < self._failed_at + RETRY_SECONDS:
            raise StoreUnavailable("This game could not be read a moment ago")
        self._expected = 0
        try:
            with self._reads:
                game = self._games.load(self.name)
        except Exception as failure:
            self._expected = UNKNOWN
            if isinstance(failure, StoreUnavailable):
                self._failed_at = time.monotonic()
            raise
        # The cached copy has the last few events, for followers that are behind, and never a whole log.
        return self._games.cached(self.name) or game

    def _announce(self) -> None:
        seq, self._to_announce = self._to_announce, 0
        behind = [follower for follower in list(self.followers) if follower.after < seq]
        if len(behind) <= _WOKEN_AT_ONCE or not uses_gevent():
            for follower in behind:
                follower.waiter.wake()
            return
        if not self._crowd:
            gevent.get_hub().loop.run_callback(self._wake_part_of_crowd)
        self._crowd.update(dict.fromkeys(behind))

    def _wake_part_of_crowd(self) -> None:
        """Wakes a few followers at a time, so that other tables need not queue behind a whole crowd."""
        for _ in range(min(_WOKEN_AT_ONCE, len(self._crowd))):
            self._crowd.popitem(last=False)[0].waiter.wake()
        if self._crowd:
            gevent.get_hub().loop.run_callback(self._wake_part_of_crowd)


class Feeds:
    """All the feeds of a process. It holds their one subscription, and limits how many followers they have."""

    def __init__(self, referee: Referee) -> None:
        self._referee, self._max_followers = referee, referee.settings.max_streams
        self._lock = threading.Lock()
        self._by_name: dict[str, Feed] = {}
        self._count_by_caller: Counter[str] = Counter()
        self._is_listening = False
        # After an outage every feed reads at once. This leaves some connections to Redis for moves.
        self._reads = threading.Semaphore(_MAX_READS_AT_ONCE)
        self.count = 0
        self.closing = False

    def add(self, follower: "Follower", name: str) -> Feed:
        """Adds a follower to the feed of that name, or refuses if there is no room."""
        with self._lock:
            self._require_room(follower.caller)
            if name not in self._by_name:
                self._by_name[name] = Feed(name, self._referee.games, self._reads)
            feed = self._by_name[name]
            feed.followers.add(follower)
            self._count_by_caller[follower.caller.id] += 1
            self.count += 1
            was_listening, self._is_listening = self._is_listening, True
        if not was_listening:
            listen(self._referee.store, APPENDED_CHANNEL, self._hear)
        return feed

    def remove(self, follower: "Follower") -> None:
        with self._lock:
            self.count -= 1
            self._count_by_caller[follower.caller.id] -= 1
            if not self._count_by_caller[follower.caller.id]:
                del self._count_by_caller[follower.caller.id]
            follower.feed.followers.remove(follower)
            if not follower.feed.followers:
                del self._by_name[follower.feed.name]

    def holding_notices(self, game: str) -> AbstractContextManager[None]:
        """Keeps a game's notices from its followers while this process makes a move in it.

        Redis may publish our append before it replies. A follower that was woken then would read the new events from
        Redis, though they are about to be in the cache.
        """
        return self._by_name.get(game) or nullcontext()

    def close(self) -> None:
        """Ends every socket, stream and long poll, for shutdown."""
        self.closing = True
        for feed in list(self._by_name.values()):
            for follower in list(feed.followers):
                follower.waiter.wake()

    def _require_room(self, caller: Caller) -> None:
        if self.count >= self._max_followers:
            raise Refusal("too_many_streams", "This process has all the streams it can hold. Retry, or poll /events.")
        # A spectator token serves a whole audience, and a key a whole app. Either must still leave room for others.
        limit = self._max_followers - self._max_followers // 10 if caller.seat is None else MAX_FOR_A_SEAT
        if self._count_by_caller[caller.id] >= limit:
            detail = f"This credential may hold {limit} streams, sockets and long polls at once. Close one, then retry."
            raise Refusal("too_many_streams", detail)

    def _hear(self, notice: str | None) -> None:
        """Passes on a notice: a feed's name, and for a game its new seq. None means that notices may have been lost."""
        if notice is None:
            for each in list(self._by_name.values()):
                each.hear(UNKNOWN)
            return
        name, _, seq = notice.partition(" ")
        if feed := self._by_name.get(name):
            feed.hear(float(seq) if seq.isdecimal() else UNKNOWN)
