"""Wakes the streams and long polls of a process when their game's log grows, from one subscription."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rummy.rules.refusal import Refusal
from rummy.store.connection import Store
from rummy.store.keyspace import APPENDED_CHANNEL
from rummy.store.subscription import listen


class Watchers:
    def __init__(self, store: Store, most: int) -> None:
        self._store, self._most = store, most
        self._by_game: dict[str, set[threading.Event]] = {}
        self._listening = False
        self.count = 0
        self.closing = False

    @contextmanager
    def watching(self, game: str) -> Iterator[threading.Event]:
        """An event that is set whenever the log may have grown. Clear it before each read."""
        if self.count >= self._most:
            raise Refusal("too_many_streams", "This process has all the streams it can hold. Retry, or poll /events.")
        if not self._listening:
            self._listening = True
            listen(self._store, APPENDED_CHANNEL, self._wake)
        woken = threading.Event()
        self._by_game.setdefault(game, set()).add(woken)
        self.count += 1
        try:
            yield woken
        finally:
            self.count -= 1
            self._by_game[game].discard(woken)
            if not self._by_game[game]:
                del self._by_game[game]

    def close(self) -> None:
        self.closing = True
        self._wake(None)

    def _wake(self, game: str | None) -> None:
        for each in list(self._by_game) if game is None else [game]:
            for woken in list(self._by_game.get(each, ())):
                woken.set()
