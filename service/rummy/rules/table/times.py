"""Times, as milliseconds since 1970 and as the RFC 3339 text in events, which sorts in time order."""

import time
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def write_time(ms: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(ms // 1000)) + f".{ms % 1000:03}Z"


def read_time(text: str) -> int:
    return (datetime.fromisoformat(text) - _EPOCH) // _MILLISECOND


def seconds_after(text: str, seconds: int) -> str:
    return write_time(read_time(text) + 1000 * seconds)
