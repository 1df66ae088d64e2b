"""Turns due work into rq jobs. The due sets remember the work, so a job that rq loses is simply enqueued again."""

import logging
import threading
from collections.abc import Sequence

from redis.exceptions import RedisError
from rq import Queue

from rummy.referee import Referee
from rummy.store import due
from rummy.store.heartbeat import send_heartbeat
from rummy.store.keyspace import DUE_CHANNEL, SHARDS
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.subscription import listen
from rummy_worker.jobs import JOBS, JobKind
from rummy_worker.queues import enqueue
from rummy_worker.worker import WorkerThread

logger = logging.getLogger(__name__)

_POLL_MS = due.NOTICE_MS // 2
_HEARTBEAT_MS = 1000
_BACKLOG_PAUSE_SECONDS = 0.005
_MAX_CLAIMS_PER_SHARD = 2
# rq spends far longer on a job than most work takes, so one job carries several ids.
_MAX_IDS_PER_JOB = 8


class Dispatcher(threading.Thread):
    """Feeds one queue. It polls each shard of each due set, and sooner when an append publishes a notice."""

    def __init__(
        self, referee: Referee, name: str, queue: Queue, workers: Sequence[WorkerThread], stop: threading.Event
    ) -> None:
        super().__init__(name=f"dispatcher-{name}", daemon=True)
        self._store, self._clock = referee.store, referee.clock
        self._queue_name, self._queue, self._workers, self._stopping = name, queue, workers, stop
        self._kinds = [kind for kind in JOBS if kind.queue == name]
        self._next_poll = {due.notice(kind.due_set, shard): 0 for kind in self._kinds for shard in SHARDS}
        self._last_heartbeat = 0
        self._woken = threading.Event()

    def run(self) -> None:
        listen(self._store, DUE_CHANNEL, self._on_notice)
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                self._dispatch()
            except RedisError as error:
                logger.warning("The queue is unavailable", extra={"fields": {"cause": str(error)}})
                self._stopping.wait(0.5)
            self._woken.wait(min(min(self._next_poll.values()) - self._clock(), _POLL_MS) / 1000)

    def _on_notice(self, notice: str | None) -> None:
        if notice in self._next_poll:
            self._next_poll[notice] = 0
            self._woken.set()

    def _dispatch(self) -> None:
        # Asked first, so that a worker that cannot reach its queue sends no heartbeat.
        waiting_jobs = self._queue.count
        self._send_heartbeat()
        if waiting_jobs > len(self._workers):
            # Ids that sat in a long queue would outlive their leases and be enqueued again.
            self._stopping.wait(_BACKLOG_PAUSE_SECONDS)
            return
        for kind in self._kinds:
            ids = self._claim(kind)
            for start in range(0, len(ids), _MAX_IDS_PER_JOB):
                enqueue(self._queue, kind, ids[start : start + _MAX_IDS_PER_JOB])

    def _send_heartbeat(self) -> None:
        if abs(self._clock() - self._last_heartbeat) < _HEARTBEAT_MS:
            return
        self._last_heartbeat = self._clock()
        try:
            send_heartbeat(self._store, self._queue_name, is_stuck=all(worker.is_stuck for worker in self._workers))
        except StoreUnavailable as error:
            # On a Cluster, the other nodes' games go on.
            logger.warning("The store is unavailable", extra={"fields": {"cause": str(error)}})

    def _claim(self, kind: JobKind) -> list[str]:
        """Leases what is due in the shards whose time to be polled has come."""
        now = self._clock()
        shards = []
        for shard in SHARDS:
            notice = due.notice(kind.due_set, shard)
            # A poll that is too far ahead means that the clock was set back.
            if not now < self._next_poll[notice] <= now + _POLL_MS:
                self._next_poll[notice] = now + _POLL_MS
                shards.append(shard)
        ids: list[str] = []
        claims = due.claim(self._store, kind.due_set, shards, now, kind.lease_ms, _MAX_CLAIMS_PER_SHARD)
        for shard, claim in zip(shards, claims, strict=True):
            if claim and claim.next_due is not None:
                ids += claim.names
                notice = due.notice(kind.due_set, shard)
                self._next_poll[notice] = min(self._next_poll[notice], claim.next_due)
        return ids
