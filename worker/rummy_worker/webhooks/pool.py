"""The threads that wait for receivers, so that no rq worker does."""

import threading
from collections.abc import Callable

# Each holds two file descriptors, and a process often has only 1,024.
MAX_THREADS = 400
_MAX_PER_ENDPOINT = 8
_THREAD_NAME = "webhook-delivery"


def start(task: Callable[[], None]) -> None:
    """A `ThreadPoolExecutor` would keep a stopping process waiting for slow receivers."""
    threading.Thread(target=task, name=_THREAD_NAME, daemon=True).start()


def threads() -> list[threading.Thread]:
    return [thread for thread in threading.enumerate() if thread.name == _THREAD_NAME]


def endpoint_limit() -> int:
    """How many threads one endpoint may have now. Half the pool goes one to an endpoint, so slow ones starve none."""
    busy = len(threads())
    if busy < MAX_THREADS // 2:
        return _MAX_PER_ENDPOINT
    return 1 if busy < MAX_THREADS else 0
