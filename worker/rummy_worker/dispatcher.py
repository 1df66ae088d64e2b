"""Turns due work into rq jobs. The due sets are the memory, so a job that rq loses is simply claimed again."""

import logging
import threading

from redis.exceptions import RedisError
from rq import Queue

from rummy.referee import Referee
from rummy.store import due
from rummy.store.heartbeat import send_heartbeat
from rummy.store.keyspace import DUE_CHANNEL, SHARDS
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.subscription import listen
from rummy_worker.executor import enqueue
from rummy_worker.jobs import QUEUES

logger = logging.getLogger(__name__)

_LOOK_EVERY_MS = due.NOTICE_MS // 2
_HEARTBEAT_EVERY_MS = 1000
_CLAIMS_FROM_A_SHARD = 2
_BACKLOG_PAUSE_SECONDS = 0.005


class Dispatcher(threading.Thread):
    def __init__(self, referee: Referee, queue: Queue, stop: threading.Event) -> None:
        super().__init__(name=f"dispatcher-{queue.name}", daemon=True)
        self._referee, self._queue, self._stopping = referee, queue, stop
        self._plan = QUEUES[queue.name]
        self._next_look = {due.notice(kind, shard): 0 for kind in self._plan.work for shard in SHARDS}
        self._last_heartbeat = 0
        self._woken = threading.Event()

    def run(self) -> None:
        listen(self._referee.store, DUE_CHANNEL, self._hear)
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                self._dispatch()
            except RedisError as error:
                logger.warning("The queue is unavailable", extra={"fields": {"cause": str(error)}})
                self._stopping.wait(0.5)
            wait_ms = min([*self._next_look.values(), self._referee.clock() + _LOOK_EVERY_MS]) - self._referee.clock()
            self._woken.wait(wait_ms / 1000)

    def _hear(self, notice: str | None) -> None:
        if notice in self._next_look:
            self._next_look[notice] = 0
            self._woken.set()

    def _dispatch(self) -> None:
        # Claims that sat in a long queue would outlive their leases and be queued again.
        is_backlogged = self._queue.count > self._plan.threads
        now = self._referee.clock()
        if abs(now - self._last_heartbeat) >= _HEARTBEAT_EVERY_MS:
            self._last_heartbeat = now
            self._send_heartbeat()
        if is_backlogged:
            self._stopping.wait(_BACKLOG_PAUSE_SECONDS)
            return
        for kind, work in self._plan.work.items():
            names = self._claim(kind, work.lease_ms, now)
            for start in range(0, len(names), work.names_in_a_job):
                enqueue(self._queue, kind, names[start : start + work.names_in_a_job])

    def _send_heartbeat(self) -> None:
        """Its failure stops nothing: on a Cluster, the other nodes' games go on."""
        try:
            send_heartbeat(self._referee.store, self._queue.name)
        except StoreUnavailable as error:
            logger.warning("The store is unavailable", extra={"fields": {"cause": str(error)}})

    def _claim(self, kind: str, lease_ms: int, now: int) -> list[str]:
        # A look that is planned too far ahead means that the clock was set back.
        looks = {shard: due.notice(kind, shard) for shard in SHARDS}
        shards = [shard for shard, look in looks.items() if not now < self._next_look[look] <= now + _LOOK_EVERY_MS]
        for shard in shards:
            self._next_look[looks[shard]] = now + _LOOK_EVERY_MS
        names: list[str] = []
        claims = due.claim(self._referee.store, kind, shards, now, lease_ms, _CLAIMS_FROM_A_SHARD)
        for shard, claim in zip(shards, claims, strict=True):
            if claim and claim.next_due is not None:
                names += claim.names
                self._next_look[looks[shard]] = min(self._next_look[looks[shard]], claim.next_due)
        return names
