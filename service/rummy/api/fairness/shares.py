"""How a process divides its requests, its processor time and its memory among apps and their credentials."""

import math
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from contextlib import ExitStack
from typing import NamedTuple

from cachetools import LRUCache

from rummy.pacing import SLICE_SECONDS
from rummy.referee import Referee
from rummy.rules.table.refusal import Refusal

MAX_HEAVY_READS, MAX_HEAVY_READS_FOR_APP, MAX_WAITING = 4, 2, 32

_BURST_SECONDS = 2
_MAX_CREDENTIALS = 100_000
_MAX_DEBT_SECONDS = 0.05
_MAX_RESTS = 4


class Account(NamedTuple):
    """Who is charged for a read."""

    app: str
    credential: str


class RateLimit:
    """Limits each credential's requests a second. Each process counts its own, so that it needs no trip to Redis."""

    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def spend(self, credential: str) -> None:
        if not self._per_second:
            return
        now = time.monotonic()
        full_at = max(self._full_at.get(credential, now), now) + 1 / self._per_second
        if (early := full_at - now - _BURST_SECONDS) > 0:
            detail = f"A credential may make {self._per_second} requests a second. Wait, then retry."
            raise Refusal("rate_limited", detail, retry_after=math.ceil(early))
        self._full_at[credential] = full_at
        self._full_at.move_to_end(credential)
        if len(self._full_at) > _MAX_CREDENTIALS:
            self._full_at.popitem(last=False)


class TokenBucket:
    """A bucket of processor time for each name, which refills at `share` seconds a second."""

    def __init__(self, share: float, burst_seconds: float) -> None:
        self._share, self._burst_seconds = share, burst_seconds
        self._full_at: LRUCache[Hashable, float] = LRUCache(10_000)

    def charge(self, name: Hashable, seconds: float) -> None:
        now = time.monotonic()
        full_at = max(self._full_at.get(name, now), now) + seconds / self._share
        self._full_at[name] = min(full_at, now + _MAX_DEBT_SECONDS)

    def is_empty(self, name: Hashable) -> bool:
        return self._full_at.get(name, 0) > time.monotonic() + self._burst_seconds


class RoundRobin:
    """Gives turns to the apps that have reads waiting, and each app's turns to its credentials.

    The process rests between turns, and that is when moves run. No lock is held during a turn, so a read that waits
    for Redis delays no other.
    """

    def __init__(self, count_appends: Callable[[], int]) -> None:
        self._count_appends, self._appends = count_appends, count_appends()
        self._lock = threading.Lock()
        self._waiting: dict[str, dict[str, deque[threading.Event]]] = {}
        self._is_anyone_next = False
        self._worked_since_rest = 0.0
        self._of_credential, self._of_app = TokenBucket(0.25, 0.01), TokenBucket(0.5, 0.025)

    def charge(self, account: Account, seconds: float) -> None:
        with self._lock:
            self._worked_since_rest = min(max(self._worked_since_rest + seconds, -SLICE_SECONDS), _MAX_DEBT_SECONDS)
            self._of_credential.charge(account, seconds)
            self._of_app.charge(account.app, seconds)

    def may_skip(self, account: Account) -> bool:
        """Returns whether the account has read so little lately that a new read can start at once."""
        with self._lock:
            is_waiting = account.credential in self._waiting.get(account.app, ())
            return not (is_waiting or self._of_credential.is_empty(account) or self._of_app.is_empty(account.app))

    def ask(self, account: Account) -> threading.Event:
        """Queues a read. The event is set once that read is next, and it must then call `begin`."""
        with self._lock:
            is_next = threading.Event()
            self._waiting.setdefault(account.app, {}).setdefault(account.credential, deque()).append(is_next)
            if not self._is_anyone_next:
                self._call_next()
        return is_next

    def begin(self) -> None:
        """Starts a turn, after resting for about as long as reads have worked."""
        try:
            # A sleep is rounded up to a whole millisecond, so this asks for a little less.
            if (rest := self._worked_since_rest - SLICE_SECONDS / 2) > 0:
                self._worked_since_rest = 0
                self._rest(rest)
        finally:
            with self._lock:
                self._call_next()

    def _rest(self, seconds: float) -> None:
        """Sleeps, and sleeps again while moves keep being stored, so that reads take less of a busy process."""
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


class Semaphore:
    """Limits the heavy reads that run at once, since each holds a whole log in memory. A credential may run one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: list[Account] = []
        self._waiting: list[tuple[Account, threading.Event]] = []

    def is_crowded(self, account: Account) -> bool:
        with self._lock:
            return sum(each == account for each, _ in self._waiting) >= MAX_WAITING

    def ask(self, account: Account) -> threading.Event:
        """Queues a read. The event is set once that read may run, and it must call `release` when it is done."""
        with self._lock:
            self._waiting.append((account, granted := threading.Event()))
            self._grant()
        return granted

    def release(self, account: Account) -> None:
        with self._lock:
            self._running.remove(account)
            self._grant()

    def _grant(self) -> None:
        """Starts reads while there is room: first of the app that runs the fewest, and then the longest waiting."""
        while len(self._running) < MAX_HEAVY_READS:
            apps = [each.app for each in self._running]
            eligible = [
                (account, granted)
                for account, granted in self._waiting
                if account not in self._running and apps.count(account.app) < MAX_HEAVY_READS_FOR_APP
            ]
            if not eligible:
                return
            account, granted = min(eligible, key=lambda waiter: apps.count(waiter[0].app))
            self._waiting.remove((account, granted))
            self._running.append(account)
            granted.set()


class Shares:
    """What all the reads of a process share."""

    def __init__(self, referee: Referee) -> None:
        self.round_robin, self.heavy_reads = RoundRobin(lambda: referee.appends), Semaphore()
        self._loading: dict[tuple[Account, str], threading.Event] = {}

    def let_one_load(self, account: Account, game: str, held: ExitStack) -> bool:
        """Returns True to an account's first request for an uncached game. The rest wait until its `held` closes."""
        mine, key = threading.Event(), (account, game)
        if (first := self._loading.setdefault(key, mine)) is mine:
            held.callback(mine.set)
            held.callback(self._loading.pop, key)
        else:
            first.wait()
        return first is mine
