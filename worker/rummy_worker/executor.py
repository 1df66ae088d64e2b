"""Runs jobs on rq."""

import logging
import threading
from typing import Any

from redis.exceptions import RedisError
from rq import Queue, SimpleWorker
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.timeouts import TimerDeathPenalty

from rummy import metrics
from rummy.referee import Referee
from rummy.settings import Settings
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.topology import queue_client
from rummy_worker.jobs import QUEUES

logger = logging.getLogger(__name__)

_TRUSTED_FIELDS = frozenset((b"data", b"origin", b"status", b"created_at", b"enqueued_at", b"started_at"))


class _OurJob(Job):
    """rq would call any function, callback or URL that a job names. The worker holds the secret, and Redis does not."""

    def restore(self, raw_data: Any) -> None:
        super().restore({name: value for name, value in raw_data.items() if name in _TRUSTED_FIELDS})
        self.timeout, self.result_ttl, self.failure_ttl = -1, 0, 60

    def perform(self) -> None:
        executor = threading.current_thread()
        if isinstance(executor, Executor):
            executor.perform(self.func_name, self.args)


class _ThreadWorker(SimpleWorker):
    death_penalty_class = TimerDeathPenalty
    max_connection_wait_time = 1.0

    def _install_signal_handlers(self) -> None:
        """Signals belong to the main thread."""

    def subscribe(self) -> None:
        """Takes no remote commands."""


def open_queue(settings: Settings, name: str) -> Queue:
    url, setting = settings.queue_url, "RUMMY_QUEUE_URL"
    client = queue_client(url, setting) if url else queue_client(settings.redis_url, "RUMMY_REDIS_URL")
    return Queue(name, connection=client, serializer=JSONSerializer, job_class=_OurJob)


def enqueue(queue: Queue, kind: str, names: list[str]) -> None:
    # A job that nobody takes expires, since its names will be claimed again.
    queue.enqueue_call(kind, args=names, result_ttl=0, ttl=60, description=kind)


class Executor(threading.Thread):
    def __init__(self, referee: Referee, queue: Queue, stop: threading.Event) -> None:
        super().__init__(name=f"executor-{queue.name}", daemon=True)
        self._referee, self._queue, self._stopping = referee, queue, stop
        self.is_busy = False

    def run(self) -> None:
        # An rq worker quits when Redis goes away at the wrong moment, so another takes its place.
        while not self._stopping.is_set():
            try:
                _ThreadWorker(
                    [self._queue],
                    connection=self._queue.connection,
                    serializer=JSONSerializer,
                    job_class=_OurJob,
                    worker_ttl=17,  # rq then asks for a job every 2 s, and soon notices a dead connection
                ).work(logging_level="CRITICAL")
            except RedisError as error:
                logger.warning("The queue is unavailable", extra={"fields": {"cause": str(error)}})
            self._stopping.wait(0.5)

    def perform(self, kind: str | None, names: Any) -> None:
        self.is_busy = True
        try:
            for name in names:
                self._perform_one(str(kind), str(name))
        finally:
            self.is_busy = False

    def _perform_one(self, kind: str, name: str) -> None:
        """A failure is only logged: the name is still due, and comes back when its lease ends."""
        facts = {"work": kind, "name": name}
        try:
            QUEUES[self._queue.name].work[kind].do(self._referee, name)
        except StoreUnavailable as error:
            logger.warning("A job must wait for the store", extra={"fields": {**facts, "cause": str(error)}})
        except Exception:
            metrics.count("job_failures", kind if kind in QUEUES[self._queue.name].work else "unknown")
            logger.exception("A job failed", extra={"fields": facts})
