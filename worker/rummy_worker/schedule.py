"""What a dispatcher knows of one kind of due work: which apps have some, in which shards, and from when."""

import math
import time

from rummy.store import due
from rummy.store.due import LEASE_MS, DueSet, Lease
from rummy.store.keyspace import SHARDS
from rummy.store.redis.connection import Store
from rummy_worker.jobs import JobKind

POLL_SECONDS = due.NOTICE_MS / 2000


class Schedule:
    """What a dispatcher knows of one kind of work: which apps have some due, in which shards, and from when.

    It looks at every shard on a timer, and at one when an append publishes a notice.
    """

    def __init__(self, store: Store, kind: JobKind) -> None:
        self.kind, self._store = kind, store
        self._shard_of = {DueSet(kind.due_set, shard).notice: shard for shard in SHARDS}
        self._due: dict[str, dict[str, int]] = {shard: {} for shard in SHARDS}  # by shard, then by app
        self._noticed: set[str] = set()
        self._polled_at = -math.inf

    @property
    def times(self) -> list[int]:
        return [when for apps in self._due.values() for when in apps.values()]

    def take_notice(self, notice: str | None) -> bool:
        """Notes which shard to look at, and returns whether the notice was for this kind of work."""
        if notice not in self._shard_of:
            return False
        self._noticed.add(self._shard_of[notice])
        return True

    def apps_with_work(self, now: int) -> set[str]:
        if not 0 <= time.monotonic() - self._polled_at < POLL_SECONDS:
            self._polled_at = time.monotonic()
            self._noticed.update(SHARDS)
        shards = [self._noticed.pop() for _ in range(len(self._noticed))]
        found = due.due_apps(self._store, self.kind.due_set, shards, now + 2 * due.NOTICE_MS)
        self._due |= {shard: found.get(shard, {}) for shard in shards}
        return {app for apps in self._due.values() for app, when in apps.items() if when <= now}

    def claim(self, app: str, now: int) -> list[Lease]:
        """Leases one job's worth of the app's work, from the shards where it has waited longest."""
        due_set, most = self.kind.due_set, self.kind.ids_per_job
        oldest = sorted((apps[app], shard) for shard, apps in self._due.items() if apps.get(app, math.inf) <= now)
        shards = [shard for _, shard in oldest[:most]]
        claimed = []
        claims = due.claim(self._store, due_set, shards, now, LEASE_MS, most // len(shards), app)
        for shard, claim in zip(shards, claims, strict=True):
            del self._due[shard][app]
            if claim and claim.next_due is not None:
                self._due[shard][app] = claim.next_due
                claimed += [Lease(due_set, shard, app, name) for name in claim.names]
        return claimed
