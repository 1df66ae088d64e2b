"""A token bucket for each credential, kept by each process so that it costs no trip to Redis."""

import math
import time
from collections import OrderedDict

from rummy.rules.table.refusal import Refusal

_BURST_SECONDS = 2
_MAX_BUCKETS = 100_000


class RateLimit:
    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def spend(self, credential: str) -> None:
        if not self._per_second:
            return
        now = time.monotonic()
        full_at = max(self._full_at.get(credential, now), now) + 1 / self._per_second
        if (early := full_at - now - _BURST_SECONDS) > 0:
            detail = f"A credential may make {self._per_second} requests a second. Wait, then retry."
            raise Refusal("rate_limited", detail, retry_after=math.ceil(early))
        self._full_at[credential] = full_at
        self._full_at.move_to_end(credential)
        if len(self._full_at) > _MAX_BUCKETS:
            self._full_at.popitem(last=False)
