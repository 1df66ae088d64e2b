"""Wakes the streams and long polls of a process when their game's log grows, from one subscription."""

import socket
import threading
from typing import Any

import gevent
import gevent.event
import gevent.lock
import gevent.monkey

from rummy.rules.refusal import Refusal
from rummy.store.keyspace import APPENDED_CHANNEL
from rummy.store.redis.connection import Store
from rummy.store.redis.subscription import listen

_READABLE = 1
_MAX_READING = 8


class Watchers:
    def __init__(self, store: Store, max_watches: int) -> None:
        self._store, self._max_watches = store, max_watches
        # Our own server runs each request in a greenlet. Most others use threads.
        self.uses_gevent: bool = gevent.monkey.is_module_patched("threading")
        self._lock = threading.Lock()
        self._by_game: dict[str, set[Watch]] = {}
        self._listening = False
        self.count = 0
        self.closing = False
        # Thousands can wake at once. They take turns to read, so that moves still find a connection to Redis.
        self.turn_to_read = (gevent.lock.Semaphore if self.uses_gevent else threading.Semaphore)(_MAX_READING)

    def watch(self, game: str, client: socket.socket | None) -> "Watch":
        """Takes a place until the watch is closed. Read the log after this, so that no append falls between."""
        watch = Watch(self, game, client if self.uses_gevent else None)
        with self._lock:
            if self.count >= self._max_watches:
                detail = "This process has all the streams it can hold. Retry, or poll /events."
                raise Refusal("too_many_streams", detail)
            self._by_game.setdefault(game, set()).add(watch)
            self.count += 1
            was_listening, self._listening = self._listening, True
        if not was_listening:
            listen(self._store, APPENDED_CHANNEL, self._wake)
        return watch

    def release(self, watch: "Watch") -> None:
        with self._lock:
            self.count -= 1
            self._by_game[watch.game].remove(watch)
            if not self._by_game[watch.game]:
                del self._by_game[watch.game]

    def close(self) -> None:
        self.closing = True
        self._wake(None)

    def _wake(self, game: str | None) -> None:
        for each in list(self._by_game) if game is None else [game]:
            for watch in list(self._by_game.get(each, ())):
                watch.woken.set()


class Watch:
    """One client's wait for one game."""

    __slots__ = ("_client", "_has_left", "_is_readable", "_watchers", "game", "woken")

    def __init__(self, watchers: Watchers, game: str, client: socket.socket | None) -> None:
        self._watchers, self.game, self._client = watchers, game, client
        self._has_left = self._is_readable = False
        self.woken = gevent.event.Event() if watchers.uses_gevent else threading.Event()

    @property
    def is_over(self) -> bool:
        return self._has_left or self._watchers.closing

    def wait(self, seconds: float) -> None:
        """Returns as soon as the log may have grown since the last wait, or the watch is over."""
        if self._client is None:
            self.woken.wait(seconds)
        else:
            # A write shows that a client has hung up only a heartbeat or two later. Its socket shows it at once.
            with gevent.get_hub().loop.io(self._client.fileno(), _READABLE) as reader:
                reader.start(self._notice_client, reader)
                self.woken.wait(seconds)
                reader.stop()
            if self._is_readable:
                self._has_left, self._client = _is_closed(self._client), None
        self.woken.clear()

    def close(self) -> None:
        self._watchers.release(self)

    def _notice_client(self, reader: Any) -> None:
        reader.stop()
        self._is_readable = True
        self.woken.set()


def _is_closed(readable: socket.socket) -> bool:
    """The other cause of something to read is a client that has sent its next request early."""
    try:
        return not readable.recv(1, socket.MSG_PEEK)
    except OSError:
        return True
