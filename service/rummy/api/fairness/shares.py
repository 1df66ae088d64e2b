"""How a process divides its time, and its few places for heavy reads, among apps and their credentials."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from contextlib import ExitStack
from typing import NamedTuple

from cachetools import LRUCache

from rummy.pacing import SLICE_SECONDS
from rummy.referee import Referee

_MAX_DEBT_SECONDS = 0.05
_MAX_RESTS = 4
PLACES, PLACES_FOR_APP, MAX_WAITING = 4, 2, 32


class Account(NamedTuple):
    app: str
    credential: str


class Allowance:
    """A share of the process's time that each name may use without taking turns."""

    def __init__(self, share: float, burst_seconds: float) -> None:
        self._share, self._burst_seconds = share, burst_seconds
        self._paid_off_at: LRUCache[Hashable, float] = LRUCache(10_000)

    def charge(self, name: Hashable, seconds: float) -> None:
        now = time.monotonic()
        paid_off_at = max(self._paid_off_at.get(name, now), now) + seconds / self._share
        self._paid_off_at[name] = min(paid_off_at, now + _MAX_DEBT_SECONDS)

    def is_spent(self, name: Hashable) -> bool:
        return self._paid_off_at.get(name, 0) > time.monotonic() + self._burst_seconds


class Turns:
    """Turns go round the apps that are waiting, and each app's go round its credentials.

    The process rests between turns, and that is when moves run. Nothing is held during a turn, so a read that waits
    for Redis delays no other.
    """

    def __init__(self, count_appends: Callable[[], int]) -> None:
        self._count_appends, self._appends = count_appends, count_appends()
        self._lock = threading.Lock()
        self._waiting: dict[str, dict[str, deque[threading.Event]]] = {}
        self._is_anyone_next = False
        self._unrested = 0.0
        self._of_credential, self._of_app = Allowance(0.25, 0.01), Allowance(0.5, 0.025)

    def charge(self, account: Account, seconds: float) -> None:
        with self._lock:
            self._unrested = min(self._unrested + seconds, _MAX_DEBT_SECONDS)
            self._of_credential.charge(account, seconds)
            self._of_app.charge(account.app, seconds)

    def may_skip(self, account: Account) -> bool:
        """Whether the account has read so little lately that a new read can start at once."""
        with self._lock:
            is_waiting = account.credential in self._waiting.get(account.app, ())
            return not (is_waiting or self._of_credential.is_spent(account) or self._of_app.is_spent(account.app))

    def ask(self, account: Account) -> threading.Event:
        """The event is set once the account is next. It must then call `begin`."""
        with self._lock:
            is_next = threading.Event()
            self._waiting.setdefault(account.app, {}).setdefault(account.credential, deque()).append(is_next)
            if not self._is_anyone_next:
                self._call_next()
        return is_next

    def begin(self) -> None:
        # About as long as reads have worked. A sleep is rounded up to a whole millisecond, so it asks for less.
        if (rest := self._unrested - SLICE_SECONDS / 2) > 0:
            self._unrested = 0
            self._rest(rest)
        with self._lock:
            self._call_next()

    def _rest(self, seconds: float) -> None:
        """It goes on while moves keep being stored, so reads take less of a process that is busy with them."""
        for _ in range(_MAX_RESTS):
            time.sleep(seconds)
            before, self._appends = self._appends, self._count_appends()
            if self._appends == before:
                return

    def _call_next(self) -> None:
        self._is_anyone_next = bool(self._waiting)
        if self._waiting:
            # Whoever is taken from the front of a dict goes back in at its end.
            credentials = self._waiting.pop(app := next(iter(self._waiting)))
            reads = credentials.pop(credential := next(iter(credentials)))
            reads.popleft().set()
            if reads:
                credentials[credential] = reads
            if credentials:
                self._waiting[app] = credentials


class Places:
    """A heavy read holds a whole log in memory, so only a few run at once, and only one for a credential."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: list[Account] = []
        self._waiting: list[tuple[Account, threading.Event]] = []

    def is_crowded(self, account: Account) -> bool:
        with self._lock:
            return sum(each == account for each, _ in self._waiting) >= MAX_WAITING

    def ask(self, account: Account) -> threading.Event:
        """The event is set once the account has a place, which it must then `leave`."""
        with self._lock:
            self._waiting.append((account, granted := threading.Event()))
            self._grant()
        return granted

    def leave(self, account: Account) -> None:
        with self._lock:
            self._running.remove(account)
            self._grant()

    def _grant(self) -> None:
        """To the app that has the fewest places, and within that to whoever has waited longest."""
        while len(self._running) < PLACES:
            apps = [each.app for each in self._running]
            eligible = [
                (account, granted)
                for account, granted in self._waiting
                if account not in self._running and apps.count(account.app) < PLACES_FOR_APP
            ]
            if not eligible:
                return
            account, granted = min(eligible, key=lambda waiter: apps.count(waiter[0].app))
            self._waiting.remove((account, granted))
            self._running.append(account)
            granted.set()


class Shares:
    def __init__(self, referee: Referee) -> None:
        self.turns, self.places = Turns(lambda: referee.appends), Places()
        self._loading: dict[tuple[Account, str], threading.Event] = {}

    def let_one_load(self, key: tuple[Account, str], held: ExitStack) -> bool:
        """True for an account's first request to find a game not cached. The rest wait until its `held` is closed."""
        mine = threading.Event()
        if (first := self._loading.setdefault(key, mine)) is mine:
            held.callback(mine.set)
            held.callback(self._loading.pop, key)
        else:
            first.wait()
        return first is mine
