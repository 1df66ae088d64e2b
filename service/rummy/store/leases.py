"""What becomes of claimed work that its job has not settled: it is held for longer, put off, or dropped."""

from collections.abc import Iterable
from typing import NamedTuple

from rummy.store import due, keyspace
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Script

# Long enough to outlast a renewal that comes late. One that ends too soon costs only a job that finds nothing to do.
LEASE_MS = 3000
MIN_DELAY_MS, MAX_DELAY_MS = 5000, 300_000
# Work that hangs waits this many times as long as it ran, so that the worker's time goes to the rest.
_DELAY_FOR_EACH_MS_SPENT = 10

_RENEW = Script("lease_renew")
_PUT_OFF = Script("lease_put_off")


class Lease(NamedTuple):
    kind: str
    shard: str
    app: str  # empty for a due set that all apps share
    name: str

    @property
    def due_key(self) -> str:
        return due.due_key(self.kind, self.shard, self.app)


def renew(store: Store, leases: Iterable[Lease], now: int) -> None:
    store.try_batch([_RENEW([lease.due_key], [lease.name, due.lease_end(now + LEASE_MS)]) for lease in leases])


def put_off(store: Store, lease: Lease, now: int, spent_ms: int) -> None:
    failures = keyspace.in_shard(lease.shard, f"failures:{lease.kind}:{keyspace.digest(lease.name)}")
    first_delay = max(MIN_DELAY_MS, _DELAY_FOR_EACH_MS_SPENT * spent_ms)
    keys = [lease.due_key, failures, _failing_key(lease.kind, lease.shard)]
    store.call(*_PUT_OFF(keys, [lease.name, now, first_delay, MAX_DELAY_MS, spent_ms + MIN_DELAY_MS]))


def note_held_up(store: Store, lease: Lease, now: int) -> None:
    """Counts the work as failing, with no delay: an outage is not its fault, so it comes back when its lease ends."""
    key, until = _failing_key(lease.kind, lease.shard), now + LEASE_MS + MIN_DELAY_MS
    store.batch([("ZADD", key, "GT", until, lease.name), ("ZREMRANGEBYSCORE", key, "-inf", now)])
    store.call("PEXPIRE", key, 2 * MAX_DELAY_MS)


def drop(store: Store, lease: Lease) -> None:
    store.call("ZREM", lease.due_key, lease.name)


def count_failing(store: Store, kind: str, now: int) -> int:
    """The work that failed when it was last tried, and has not had time to be tried again."""
    return sum(store.batch([("ZCOUNT", _failing_key(kind, shard), now, "+inf") for shard in keyspace.SHARDS]))


def _failing_key(kind: str, shard: str) -> str:
    return keyspace.in_shard(shard, f"failing:{kind}")
