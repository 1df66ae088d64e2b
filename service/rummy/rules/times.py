"""Times, as milliseconds since 1970 and as the RFC 3339 text in events, which sorts in time order."""

import time
from datetime import UTC, datetime, timedelta
from functools import lru_cache

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def write_time(ms: int) -> str:
    return f"{_write_second(ms // 1000)}.{ms % 1000:03}Z"


@lru_cache(maxsize=64)
def _write_second(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))


def read_time(text: str) -> int:
    return (datetime.fromisoformat(text) - _EPOCH) // _MILLISECOND
