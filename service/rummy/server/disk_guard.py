"""Stops the private Redis from filling its disk."""

import logging
import time
from contextlib import suppress

from redis import Redis, RedisError

from rummy.disk import disk_problem, spare_bytes
from rummy.server.data_dir import DataDir
from rummy.server.private_redis import client_for

logger = logging.getLogger(__name__)

_REFRESH_SECONDS = 1
# Over its maxmemory, Redis answers reads and refuses whatever would make it grow.
_REFUSE_WRITES = "1"


class DiskGuard:
    """Stops the private Redis from filling its disk."""

    def __init__(self, data_dir: DataDir) -> None:
        self._data_dir, self._redis = data_dir, client_for(data_dir.socket)
        self._problem: str | None = None
        self._refresh_at = 0.0

    @property
    def is_refusing_writes(self) -> bool:
        return self._problem is not None

    def check(self) -> None:
        """Has Redis refuse writes while the disk is nearly full. It repeats the order, which a restart would undo."""
        problem = disk_problem(self._data_dir.path)
        if problem != self._problem:
            logger.warning(problem or "The disk has room again.", extra={"fields": {"path": self._data_dir.path}})
        elif time.monotonic() < self._refresh_at:
            return
        self._problem, self._refresh_at = problem, time.monotonic() + _REFRESH_SECONDS
        with suppress(RedisError):
            self._configure(self._redis)

    def _configure(self, redis: Redis) -> None:
        memory = redis.info("memory")
        if self._problem:
            redis.config_set("maxmemory", _REFUSE_WRITES)
        elif str(memory["maxmemory"]) == _REFUSE_WRITES:
            redis.config_set("maxmemory", "0")
        # A rewrite of the append-only file takes room for a second copy of the data.
        may_compact = spare_bytes(self._data_dir.redis) > memory["used_memory"]
        redis.config_set("auto-aof-rewrite-percentage", "100" if may_compact else "0")
