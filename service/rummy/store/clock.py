"""Redis's clock, which is the one that every process shares."""

import math
import time
from contextlib import suppress

from rummy.store import keyspace
from rummy.store.redis.connection import Store, StoreUnavailable
from rummy.store.redis.exchange import is_silent
from rummy.store.redis.scripts import Script

_TIME = Script("clock")
_MAX_AGE_MS = 2000


class RedisClock:
    """Gives Redis's time, in milliseconds since 1970. Between readings it counts on with the monotonic clock."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._offset = time.time() * 1000 - _monotonic_ms()  # a guess, until the first reading
        self._read_at = -math.inf

    def __call__(self) -> int:
        self.refresh(_MAX_AGE_MS)
        return int(_monotonic_ms() + self._offset)

    def refresh(self, max_age_ms: int = _MAX_AGE_MS // 2) -> None:
        """Asks Redis if the last reading is old. An API process does so in the background, so that no move has to."""
        if 0 <= _monotonic_ms() - self._read_at < max_age_ms:
            return
        # On a Cluster any node will do, so each is tried but those that are known to hang.
        keys = [keyspace.in_shard(shard, "clock") for shard in keyspace.SHARDS]
        nodes = {self._store.topology.pool_for(key.encode()): key for key in reversed(keys)}
        *others, last = sorted(key for node, key in nodes.items() if not is_silent(node)) or keys[:1]
        for key in others:
            with suppress(StoreUnavailable):
                self._read(key)
                return
        self._read(last)

    def _read(self, key: str) -> None:
        asked = _monotonic_ms()
        redis_time: int = self._store.call(*_TIME([key]))
        answered = _monotonic_ms()
        # Redis read its clock at some moment between the two, so a slow reply corrects only what is surely wrong.
        self._offset = min(max(self._offset, redis_time - answered), redis_time + 1 - asked)
        self._read_at = answered


def _monotonic_ms() -> float:
    return time.monotonic() * 1000
