"""How a worker shows that it is running."""

from rummy.store import keyspace
from rummy.store.redis.connection import Store

_HEARTBEAT_MS = 3000


def send_heartbeat(store: Store, queue: str) -> None:
    store.call("SET", keyspace.worker_heartbeat(queue), 1, "PX", _HEARTBEAT_MS)


def has_heartbeat(store: Store, queue: str) -> bool:
    # The second command changes nothing. It fails on a Redis that takes no writes, and so no heartbeat.
    key = keyspace.worker_heartbeat(queue)
    return bool(store.call("EXISTS", key) or store.call("SET", key, 1, "XX", "KEEPTTL"))
