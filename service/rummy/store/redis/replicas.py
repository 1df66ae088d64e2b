"""How many replicas must have a write before it is acknowledged, under Sentinel.

`SENTINEL FAILOVER` promotes one replica while the old primary and the other replicas carry on, and what they take
meanwhile is lost. So one replica's word is not enough. A write waits for every replica that has been keeping up, and
goes on without one only when the Sentinels say that they are not promoting it.
"""

import math
import re
import time
from contextlib import suppress

from redis.exceptions import RedisError
from redis.sentinel import SentinelConnectionPool

from rummy.store.redis.exchange import exchange

_RECOUNT_SECONDS = 1
# A replica reports to its primary each second.
_KEEPING_UP = re.compile(rb"state=online,offset=\d+,lag=[01]\b")


class SentinelReplicas:
    def __init__(self, pool: SentinelConnectionPool) -> None:
        self._pool, self._count, self._counted_at = pool, 0, -math.inf

    def count(self) -> int:
        """Returns how many replicas to wait for. The number rises by itself, and falls only by `go_on_with`."""
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            [info] = exchange(self._pool, [("INFO", "replication")])
            if isinstance(info, Exception):
                raise info
            self._count, self._counted_at = max(self._count, len(_KEEPING_UP.findall(info))), time.monotonic()
        return self._count

    def go_on_with(self, count: int) -> bool:
        """Lowers the number, unless a failover is under way. Only the Sentinel that leads one knows of it."""
        for sentinel in list(self._pool.sentinel_manager.sentinels):
            with suppress(RedisError, OSError):
                if "failover_in_progress" in sentinel.sentinel_master(self._pool.service_name)["flags"]:
                    return False
        self._count, self._counted_at = count, time.monotonic()
        return True
