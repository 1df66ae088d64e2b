"""Waiting for a wake-up or for a client, whichever comes first. Our own server uses gevent, and most others threads."""

import select
import socket
import threading
import time
from typing import Any, Protocol

import gevent
import gevent.hub
import gevent.monkey

_READABLE = 1
_THREAD_POLL_SECONDS = 0.02


class Waiter(Protocol):
    def wait(self, until: float, *, for_client: bool) -> bool:
        """`until` is a monotonic time. Returns whether the client has sent something or hung up."""

    def wake(self) -> None:
        """Ends the wait, and every later one until `clear`."""

    def clear(self) -> None: ...

    def close(self) -> None: ...


def uses_gevent() -> bool:
    return bool(gevent.monkey.is_module_patched("threading"))


class GreenletWaiter:
    """Every move takes two waits, so it keeps its timer from one to the next, where an `Event` would make a new one."""

    __slots__ = ("_is_woken", "_loop", "_reader", "_sleeper", "_timer", "_until")

    def __init__(self, client: socket.socket) -> None:
        self._loop = gevent.get_hub().loop
        self._reader, self._timer = self._loop.io(client.fileno(), _READABLE), self._loop.timer(0)
        self._sleeper: Any = None
        self._is_woken, self._until = False, 0.0

    def wait(self, until: float, *, for_client: bool) -> bool:
        if self._is_woken:
            return False
        if until != self._until or not self._timer.active:
            self._timer.close()
            self._timer, self._until = self._loop.timer(max(0, until - time.monotonic())), until
            self._timer.start(self.wake)
        self._sleeper = sleeper = gevent.hub.Waiter()
        if for_client:
            self._reader.start(sleeper.switch, True)
        try:
            return bool(sleeper.get())
        finally:
            self._sleeper = None
            self._reader.stop()

    def wake(self) -> None:
        if self._sleeper and not self._is_woken:
            self._loop.run_callback(self._sleeper.switch, False)
        self._is_woken = True

    def clear(self) -> None:
        self._is_woken = False

    def close(self) -> None:
        self._reader.close()
        self._timer.close()


class ThreadWaiter:
    """A thread cannot wait for both at once, so it looks at its client between short waits."""

    def __init__(self, client: socket.socket | None) -> None:
        self._woken, self._client = threading.Event(), client

    def wait(self, until: float, *, for_client: bool) -> bool:
        if self._client is None or not for_client:
            self._woken.wait(max(0, until - time.monotonic()))
            return False
        poll = select.poll()
        poll.register(self._client, select.POLLIN)
        while not poll.poll(0):
            if self._woken.wait(_THREAD_POLL_SECONDS) or time.monotonic() >= until:
                return False
        return True

    def wake(self) -> None:
        self._woken.set()

    def clear(self) -> None:
        self._woken.clear()

    def close(self) -> None:
        pass
