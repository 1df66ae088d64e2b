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


def has_heartbeat(store: Store, queue: str) -> bool:
    # The second command changes nothing. It fails on a Redis that takes no writes, and so no heartbeat.
    return is_served(store, queue) or bool(store.call("SET", keyspace.worker_heartbeat(queue), 1, "XX", "KEEPTTL"))


def worker_problem(store: Store) -> str | None:
    """Why rounds are not being scored, or None if they are."""
    if has_heartbeat(store, "games"):
        return None
    if has_heartbeat(store, "games:stuck"):
        return "The worker is stuck in a job that is past its timeout, so rounds wait to be scored. Restart it."
    return "No worker is running, so rounds wait to be scored. Start rummy-worker."


def note_ledger_sweep(store: Store, now: int) -> None:
    store.call(*even_if_full("SET", _SWEPT, now))


def ledger_swept_at(store: Store) -> int:
    """When a worker last finished its search for games that the ledger lacks, or 0 if none has."""
    return int(store.call("GET", _SWEPT) or 0)
