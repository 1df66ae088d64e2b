"""Turns due work into rq jobs. The due sets remember the work, so a job that rq loses is simply enqueued again."""

import logging
import math
import threading
import time

from redis.exceptions import RedisError
from rq import Queue

from rummy.referee import Referee
from rummy.store import due
from rummy.store.due import LEASE_MS, DueSet, Lease
from rummy.store.keyspace import DUE_CHANNEL, SHARDS
from rummy.store.outages import send_worker_heartbeat
from rummy.store.redis.connection import Store, StoreUnavailable
from rummy.store.redis.subscription import listen
from rummy_worker.jobs import JOBS, QUEUES, JobKind
from rummy_worker.queues import WorkerThread, enqueue, job_group, waiting_groups, waiting_leases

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


logger = logging.getLogger(__name__)

_HEARTBEAT_SECONDS = 1
# A worker of this process wakes the dispatcher as it takes a job, but one of another process cannot.
_BACKLOG_SECONDS = 0.05
_RETRY_SECONDS = 0.25


class Dispatcher(threading.Thread):
    """Feeds the workers of one queue, and renews the leases of the work that they have in hand.

    An app has at most one job of each kind waiting. rq takes jobs in order, so apps take turns however much is due.
    """

    def __init__(self, referee: Referee, name: str, queue: Queue, stop: threading.Event) -> None:
        super().__init__(name=f"dispatcher-{name}", daemon=True)
        self._store, self._clock = referee.store, referee.clock
        self._queue_name, self._queue, self._stopping = name, queue, stop
        self._schedules = [Schedule(referee.store, kind) for kind in JOBS if kind.queue == name]
        self._last_heartbeat, self._has_backlog = -math.inf, False
        self._woken = threading.Event()
        self.workers = [WorkerThread(referee, queue, stop, self._on_job_taken) for _ in range(QUEUES[name])]

    def run(self) -> None:
        listen(self._store, DUE_CHANNEL, self._on_notice)
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                self._woken.wait(self._dispatch())
            except (RedisError, StoreUnavailable) as error:
                what = "queue" if isinstance(error, RedisError) else "store"
                logger.warning("The %s is unavailable", what, extra={"fields": {"cause": str(error)}})
                self._stopping.wait(_RETRY_SECONDS)

    def _on_notice(self, notice: str | None) -> None:
        for schedule in self._schedules:
            if schedule.take_notice(notice):
                self._woken.set()

    def _on_job_taken(self) -> None:
        if self._has_backlog:
            self._woken.set()

    def _dispatch(self) -> float:
        """Enqueues the work that is due, and returns the seconds until there may be more to do."""
        is_stuck = all(worker.is_stuck for worker in self.workers)
        if not 0 <= time.monotonic() - self._last_heartbeat < _HEARTBEAT_SECONDS:
            self._keep_alive(is_stuck=is_stuck)
        if is_stuck:
            return POLL_SECONDS

        now = self._clock()
        ready = [(schedule, app) for schedule in self._schedules for app in schedule.apps_with_work(now)]
        self._has_backlog = bool(ready)  # set early, so that a job that is taken from here on is noticed
        waiting = waiting_groups(self._queue) if ready else set()
        for schedule, app in ready:
            if job_group(schedule.kind, app) not in waiting and (claimed := schedule.claim(app, now)):
                enqueue(self._queue, schedule.kind, claimed)

        times = [when for schedule in self._schedules for when in schedule.times]
        self._has_backlog = any(when <= now for when in times)
        next_due = min((when for when in times if when > now), default=math.inf)
        return min((next_due - self._clock()) / 1000, _BACKLOG_SECONDS if self._has_backlog else POLL_SECONDS)

    def _keep_alive(self, *, is_stuck: bool) -> None:
        # The queue is asked first, so that a worker that cannot reach its queue sends no heartbeat.
        waiting = waiting_leases(self._queue)
        self._last_heartbeat = time.monotonic()
        running = [lease for worker in self.workers for lease in worker.leases]
        due.renew(self._store, running if is_stuck else running + waiting, self._clock())
        try:
            send_worker_heartbeat(self._store, self._queue_name, is_stuck=is_stuck)
        except StoreUnavailable as error:
            # On a Cluster, the other nodes' games go on.
            logger.warning("The store is unavailable", extra={"fields": {"cause": str(error)}})
