"""Waiting for a wake-up or for a client, whichever comes first. Our own server uses gevent, and most others threads."""

import select
import socket
import threading
import time
from typing import Protocol

import gevent
import gevent.event
import gevent.monkey

_READABLE = 1
_THREAD_POLL_SECONDS = 0.02


class Waiter(Protocol):
    woken: threading.Event

    def wait(self, seconds: float, *, for_client: bool) -> bool:
        """Returns whether the client has sent something or hung up."""

    def close(self) -> None: ...


def uses_gevent() -> bool:
    return bool(gevent.monkey.is_module_patched("threading"))


class GreenletWaiter:
    __slots__ = ("_is_readable", "_reader", "woken")

    def __init__(self, client: socket.socket) -> None:
        self.woken = gevent.event.Event()
        self._reader = gevent.get_hub().loop.io(client.fileno(), _READABLE)
        self._is_readable = False

    def wait(self, seconds: float, *, for_client: bool) -> bool:
        self._is_readable = False
        if for_client:
            self._reader.start(self._notice_client)
        self.woken.wait(seconds)
        self._reader.stop()
        return self._is_readable

    def close(self) -> None:
        self._reader.close()

    def _notice_client(self) -> None:
        self._is_readable = True
        self.woken.set()


class ThreadWaiter:
    """A thread cannot wait for both at once, so it looks at its client between short waits."""

    def __init__(self, client: socket.socket | None) -> None:
        self.woken, self._client = threading.Event(), client

    def wait(self, seconds: float, *, for_client: bool) -> bool:
        if self._client is None or not for_client:
            self.woken.wait(seconds)
            return False
        poll, give_up = select.poll(), time.monotonic() + seconds
        poll.register(self._client, select.POLLIN)
        while not poll.poll(0):
            if self.woken.wait(_THREAD_POLL_SECONDS) or time.monotonic() >= give_up:
                return False
        return True

    def close(self) -> None:
        pass
