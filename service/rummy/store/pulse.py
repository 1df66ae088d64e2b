"""How a worker shows that it is running."""

from rummy.store import keyspace
from rummy.store.connection import Store

_PULSE_MS = 3000


def send_pulse(store: Store, queue: str) -> None:
    store.call("SET", keyspace.worker_pulse(queue), 1, "PX", _PULSE_MS)


def has_pulse(store: Store, queue: str) -> bool:
    # The second command changes nothing. It fails on a Redis that takes no writes, where a worker can leave no pulse.
    key = keyspace.worker_pulse(queue)
    return bool(store.call("EXISTS", key) or store.call("SET", key, 1, "XX", "KEEPTTL"))
