"""Metrics are added up in Redis, the one thing that every process shares."""

import atexit
import threading
import time

from rummy import metrics
from rummy.store import due
from rummy.store.keyspace import METRICS, SHARDS
from rummy.store.redis.connection import Store, StoreUnavailable, in_pairs
from rummy.store.redis.scripts import even_if_full

_FLUSH_SECONDS = 1
_OVERDUE_MS = 1000


def start_flushing(store: Store) -> None:
    threading.Thread(target=_keep_flushing, args=(store,), name="metrics", daemon=True).start()
    atexit.register(flush, store)


def _keep_flushing(store: Store) -> None:
    while True:
        time.sleep(_FLUSH_SECONDS)
        flush(store)


def flush(store: Store) -> None:
    """What cannot be written now is kept for the next time."""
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


def count_overdue(store: Store, kind: str, now: int) -> int:
    return sum(store.batch([("ZCOUNT", due.due_key(kind, shard), "-inf", now - _OVERDUE_MS) for shard in SHARDS]))
