"""The threads that wait for receivers, so that no rq worker does."""

import resource
import threading
from collections.abc import Callable

from rummy.webhooks.outbox import STARTABLE

MAX_THREADS = 400
_FILES_PER_THREAD = 2
_OTHER_FILES = 128  # mostly connections to Redis
# Enough for about 250 messages a second, at 250 ms each.
_PER_HEALTHY_ENDPOINT = 64
_THREAD_NAME = "webhook-delivery"


def start(task: Callable[[], None]) -> None:
    """A `ThreadPoolExecutor` would keep a stopping process waiting for slow receivers."""
    threading.Thread(target=task, name=_THREAD_NAME, daemon=True).start()


def threads() -> list[threading.Thread]:
    return [thread for thread in threading.enumerate() if thread.name == _THREAD_NAME]


def endpoint_limit(*, just_succeeded: bool = False) -> int:
    """How many threads one endpoint may have now. The fuller the pool, the fewer, so that slow ones starve none."""
    share_in_use = len(threads()) / _size()
    if just_succeeded and share_in_use < 3 / 4:
        return _PER_HEALTHY_ENDPOINT
    if share_in_use < 1 / 2:
        return STARTABLE
    return 1 if share_in_use < 1 else 0


def _size() -> int:
    open_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if open_files == resource.RLIM_INFINITY:
        return MAX_THREADS
    return min(MAX_THREADS, max((open_files - _OTHER_FILES) // _FILES_PER_THREAD, STARTABLE))
