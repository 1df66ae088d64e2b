"""How a worker shows that it is running."""

from rummy.store import keyspace
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import even_if_full

_HEARTBEAT_MS = 3000
_SWEPT = keyspace.worker_heartbeat("ledger:swept")


def send_heartbeat(store: Store, queue: str, *, is_stuck: bool) -> None:
    """A stuck worker has a key of its own, so that it does not hide one that is well."""
    store.call("SET", keyspace.worker_heartbeat(f"{queue}:stuck" if is_stuck else queue), 1, "PX", _HEARTBEAT_MS)


def is_served(store: Store, queue: str) -> bool:
    return bool(store.call("EXISTS", keyspace.worker_heartbeat(queue)))


def note_ledger_sweep(store: Store, now: int) -> None:
    store.call(*even_if_full("SET", _SWEPT, now))


def ledger_swept_at(store: Store) -> int:
    """When a worker last finished its search for games that the ledger lacks, or 0 if none has."""
    return int(store.call("GET", _SWEPT) or 0)
