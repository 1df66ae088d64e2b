"""The streams, long polls and sockets of a process: their places, and waking them from one subscription."""

import math
import socket
import threading
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

import gevent

from rummy.api.auth.callers import Caller
from rummy.api.live.feed import Feed
from rummy.api.live.waiting import GreenletWaiter, ThreadWaiter, Waiter, uses_gevent
from rummy.referee import Referee
from rummy.rules.table.refusal import Refusal
from rummy.store.keyspace import APPENDED_CHANNEL
from rummy.store.redis.subscription import listen

MAX_FOR_A_SEAT = 200

_WOKEN_AT_ONCE = 32
_MAX_READING = 32


class Topic:
    """Those who wait for one thing to grow: a game's log, named by its id, or an app's ledger, which needs no feed."""

    def __init__(self, name: str, feed: Feed) -> None:
        self.name, self.feed = name, feed
        self.watches: set[Watch] = set()
        self.moves_under_way: list[None] = []  # a count that threads can share with no lock
        self.has_news = False  # that the watches have not been woken for
        self._to_wake: OrderedDict[Watch, None] = OrderedDict()

    def wake(self) -> None:
        self.has_news = False
        if len(self.watches) <= _WOKEN_AT_ONCE or not uses_gevent():
            for watch in list(self.watches):
                watch.waiter.wake()
            return
        if not self._to_wake:
            gevent.get_hub().loop.run_callback(self._wake_some)
        self._to_wake.update(dict.fromkeys(self.watches))

    def _wake_some(self) -> None:
        """A crowd is woken a few at a time, so that other tables need not queue behind all of it."""
        for _ in range(min(_WOKEN_AT_ONCE, len(self._to_wake))):
            self._to_wake.popitem(last=False)[0].waiter.wake()
        if self._to_wake:
            gevent.get_hub().loop.run_callback(self._wake_some)


class Watchers:
    def __init__(self, referee: Referee) -> None:
        self._referee, self._max_watches = referee, referee.settings.max_streams
        self._lock = threading.Lock()
        self._topics: dict[str, Topic] = {}
        self._held: Counter[str] = Counter()
        self._listening = False
        # After an outage every feed reads at once. They take turns, so that moves still find a connection to Redis.
        self._turn_to_read = threading.Semaphore(_MAX_READING)
        self.count = 0
        self.closing = False

    def watch(self, name: str, caller: Caller, client: socket.socket | None) -> "Watch":
        """Takes a place until the watch is closed. Read after this, so that no append falls between."""
        with self._lock:
            self._require_room(caller)
            if name not in self._topics:
                self._topics[name] = Topic(name, Feed(self._referee.games, name, self._turn_to_read))
            watch = Watch(self, self._topics[name], caller.id, client)
            watch.topic.watches.add(watch)
            self._held[caller.id] += 1
            self.count += 1
            was_listening, self._listening = self._listening, True
        if not was_listening:
            listen(self._referee.store, APPENDED_CHANNEL, self._hear)
        return watch

    def release(self, watch: "Watch") -> None:
        with self._lock:
            self.count -= 1
            self._held[watch.holder] -= 1
            if not self._held[watch.holder]:
                del self._held[watch.holder]
            watch.topic.watches.remove(watch)
            if not watch.topic.watches:
                del self._topics[watch.topic.name]

    @contextmanager
    def moving(self, game: str) -> Iterator[None]:
        """Surrounds a move. Its notice can outrun Redis's reply, and would send the feed to read what we wrote."""
        topic = self._topics.get(game)
        if topic is None:
            yield
            return
        topic.moves_under_way.append(None)
        try:
            yield
        finally:
            topic.moves_under_way.pop()
            cached = self._referee.games.cached(game)
            if topic.feed.announce(cached.state.version if cached else math.inf) or topic.has_news:
                topic.wake()

    def close(self) -> None:
        self.closing = True
        for topic in list(self._topics.values()):
            topic.wake()

    def _require_room(self, caller: Caller) -> None:
        if self.count >= self._max_watches:
            raise Refusal("too_many_streams", "This process has all the streams it can hold. Retry, or poll /events.")
        # A spectator token serves a whole audience, and a key a whole app. Either must still leave room for others.
        limit = self._max_watches - self._max_watches // 10 if caller.seat is None else MAX_FOR_A_SEAT
        if self._held[caller.id] >= limit:
            detail = f"This credential may hold {limit} streams, sockets and long polls at once. Close one, then retry."
            raise Refusal("too_many_streams", detail)

    def _hear(self, notice: str | None) -> None:
        """A notice is a topic's name, then the log's new seq if it is a game. None says that some were missed."""
        name, _, seq = (notice or "").partition(" ")
        reached = float(seq) if seq.isdecimal() else math.inf
        for topic in list(self._topics.values()) if notice is None else [self._topics.get(name)]:
            if topic and topic.feed.announce(reached):
                topic.has_news = True
                if not topic.moves_under_way:
                    topic.wake()


class Watch:
    """One client's place, and its wait for one topic."""

    __slots__ = ("_has_left", "_has_sent", "_watchers", "client", "holder", "topic", "waiter")

    def __init__(self, watchers: Watchers, topic: Topic, holder: str, client: socket.socket | None) -> None:
        self._watchers, self.topic, self.holder, self.client = watchers, topic, holder, client
        self.waiter: Waiter = GreenletWaiter(client) if client and uses_gevent() else ThreadWaiter(client)
        self._has_left = self._has_sent = False

    @property
    def is_over(self) -> bool:
        return self._has_left or self._watchers.closing

    def wait(self, until: float) -> None:
        """Returns at that monotonic time, or once the topic may have grown since the last wait or the watch is over."""
        # A write shows that a client has hung up only a heartbeat or two later. Its socket shows it at once.
        if self.waiter.wait(until, for_client=not self._has_sent) and self.client:
            self._has_left, self._has_sent = _is_closed(self.client), True
        self.waiter.clear()

    def close(self) -> None:
        self.waiter.close()
        self._watchers.release(self)


def _is_closed(readable: socket.socket) -> bool:
    """The other cause of something to read is a client that has sent its next request early."""
    try:
        return not readable.recv(1, socket.MSG_PEEK)
    except OSError:
        return True
