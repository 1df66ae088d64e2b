"""Waits for a wake-up or for a client, whichever comes first. Our server uses gevent, and most others use threads."""

import select
import socket
import threading
import time
from typing import Any

import gevent
import gevent.hub
import gevent.monkey

_READABLE = 1
_THREAD_POLL_SECONDS = 0.02


def uses_gevent() -> bool:
    return bool(gevent.monkey.is_module_patched("threading"))


def new_waiter(client: socket.socket | None) -> "GreenletWaiter | ThreadWaiter":
    return GreenletWaiter(client) if client and uses_gevent() else ThreadWaiter(client)


class GreenletWaiter:
    """Every move ends two waits, so the timer and the watch on the client are left running from one to the next."""

    __slots__ = ("_is_woken", "_loop", "_reader", "_sleeper", "_timer", "_until")

    def __init__(self, client: socket.socket) -> None:
        self._loop = gevent.get_hub().loop
        self._reader, self._timer = self._loop.io(client.fileno(), _READABLE), self._loop.timer(0)
        self._sleeper: Any = None
        self._is_woken, self._until = False, 0.0

    def wait(self, until: float, *, for_client: bool) -> bool:
        """Waits until that monotonic time at most. Returns whether the client has sent something or hung up."""
        if self._is_woken:
            return False
        if until != self._until or not self._timer.active:
            self._timer.close()
            self._timer, self._until = self._loop.timer(max(0, until - time.monotonic())), until
            self._timer.start(self.wake)
        if not for_client:
            self._reader.stop()
        elif not self._reader.active:
            self._reader.start(self._on_readable)
        self._sleeper = gevent.hub.Waiter()
        try:
            return bool(self._sleeper.get())
        finally:
            self._sleeper = None

    def wake(self) -> None:
        """Ends the wait, and every later one until `clear`."""
        if self._sleeper and not self._is_woken:
            self._loop.run_callback(self._sleeper.switch, False)
        self._is_woken = True

    def clear(self) -> None:
        self._is_woken = False

    def close(self) -> None:
        self._reader.close()
        self._timer.close()

    def _on_readable(self) -> None:
        if self._sleeper:
            self._sleeper.switch(True)
        else:
            self._reader.stop()  # Nobody will read yet, so the loop would spin. The next wait starts it again.


class ThreadWaiter:
    """The same for a thread, which cannot wait for both at once. It looks at its client between short waits."""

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
