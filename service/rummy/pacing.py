"""Lets long work give way to other requests. Outside an API request, nothing here has any effect.

Any loop that grows with a log or a list goes through `paced`, or calls `give_way`.
"""

import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

SLICE_SECONDS = 0.001
# Under gevent, sleep(0) runs only what is ready already. A real sleep also looks at the sockets.
_REST_SECONDS = 0.0002
_FEW = 32


class Pace:
    """Rests after each slice of work."""

    def __init__(self) -> None:
        self.slice_ends = time.monotonic() + SLICE_SECONDS

    def rest(self) -> None:
        time.sleep(_REST_SECONDS)


current_pace: ContextVar[Pace | None] = ContextVar("current_pace", default=None)


@contextmanager
def without_queueing() -> Iterator[None]:
    """Makes a request rest but wait for no turn. It is for work under a lock, which the reads ahead may need."""
    token = current_pace.set(current_pace.get() and Pace())
    try:
        yield
    finally:
        current_pace.reset(token)


def give_way() -> None:
    """Lets other requests run, if this one has used up its slice of time."""
    if (pace := current_pace.get()) and time.monotonic() >= pace.slice_ends:
        pace.rest()
        pace.slice_ends = time.monotonic() + SLICE_SECONDS


def paced(items: Iterable[Item]) -> Iterable[Item]:
    """Returns the same items, giving way between them. A short list, such as one move's events, never waits."""
    if current_pace.get() is None or (isinstance(items, Sized) and len(items) < _FEW):
        return items
    return _giving_way(items)


def _giving_way(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        give_way()
        yield item
