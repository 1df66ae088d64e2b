"""How a worker shows that it is running."""

from rummy.store import keyspace
from rummy.store.redis.connection import Store

_HEARTBEAT_MS = 3000


def send_heartbeat(store: Store, queue: str, *, is_stuck: bool) -> None:
    """A stuck worker has a key of its own, so that it does not hide one that is well."""
    store.call("SET", keyspace.worker_heartbeat(f"{queue}:stuck" if is_stuck else queue), 1, "PX", _HEARTBEAT_MS)


def is_served(store: Store, queue: str) -> bool:
    return bool(store.call("EXISTS", keyspace.worker_heartbeat(queue)))
