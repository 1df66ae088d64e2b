"""How a process divides its time, and its few places for heavy reads, among apps and their credentials."""

import threading
import time
from typing import NamedTuple

_READS_SHARE = 0.5  # of the process's time, for all reads together
_BURST_SECONDS = 0.01
PLACES, PLACES_FOR_APP, MAX_WAITING = 4, 2, 16


class Account(NamedTuple):
    app: str
    credential: str


class TimeShares:
    """The apps that are reading get equal parts, and each app's part is split equally among its credentials."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._paid_off_at: dict[Account, float] = {}

    def charge(self, account: Account, seconds: float) -> float:
        """Charges for that much work, or refunds it if negative. Returns how long the account must now wait."""
        with self._lock:
            now = time.monotonic()
            owing = self._paid_off_at = {each: at for each, at in self._paid_off_at.items() if at > now}
            owing.setdefault(account, now)
            apps = [each.app for each in owing]
            owing[account] += seconds * len(set(apps)) * apps.count(account.app) / _READS_SHARE
            return max(owing[account] - now - _BURST_SECONDS, 0)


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
