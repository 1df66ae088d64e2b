"""Metrics are added up in Redis, the one thing that every process shares."""

import atexit
import threading
import time
from typing import NamedTuple

from rummy import metrics
from rummy.store import due
from rummy.store.due import DueSet
from rummy.store.keyspace import METRICS, SHARDS
from rummy.store.redis.connection import Store, StoreUnavailable, in_pairs
from rummy.store.redis.scripts import even_if_full

_FLUSH_SECONDS = 1
_OVERDUE_MS = 1000


class Overdue(NamedTuple):
    names: int
    longest_seconds: float


def start_flushing(store: Store) -> None:
    threading.Thread(target=_keep_flushing, args=(store,), name="metrics", daemon=True).start()
    atexit.register(flush, store)


def _keep_flushing(store: Store) -> None:
    while True:
        time.sleep(_FLUSH_SECONDS)
        flush(store)


def flush(store: Store) -> None:
    """Adds this process's counts to the totals in Redis. Any that cannot be written are kept for the next call."""
    amounts = {part: metrics.pending.pop(part, 0) for part in list(metrics.pending)}
    writes = [
        even_if_full("HINCRBYFLOAT", METRICS, " ".join(map(str, part)), repr(amount))
        for part, amount in amounts.items()
    ]
    for (part, amount), reply in zip(amounts.items(), store.try_batch(writes), strict=True):
        if isinstance(reply, StoreUnavailable):
            metrics.pending[part] += amount


def read_totals(store: Store) -> dict[tuple[str, ...], float]:
    stored = store.call("HGETALL", METRICS)
    return {tuple(part.decode().split(" ")): float(total) for part, total in in_pairs(stored)}


def overdue(store: Store, kind: str, now: int) -> Overdue:
    """The work of one kind that has been due for over a second, and that no worker has in hand."""
    by = now - _OVERDUE_MS
    keys = [
        DueSet(kind, shard, app).key for shard, apps in due.due_apps(store, kind, SHARDS, by).items() for app in apps
    ]
    counts = store.batch([("ZCOUNT", key, "-inf", by) for key in keys])
    firsts = store.batch([("ZRANGEBYSCORE", key, "-inf", by, "WITHSCORES", "LIMIT", 0, 1) for key in keys])
    oldest = min((float(first[1]) for first in firsts if first), default=now)
    return Overdue(sum(counts), (now - oldest) / 1000)
