"""Our rq queues, the jobs on them, and the rq workers that run those jobs.

A worker is a thread. It does not fork, so jobs share the referee's cache and connections.
"""

import logging
import math
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from secrets import token_hex
from typing import Any

from redis.exceptions import RedisError
from rq import Queue, SimpleWorker
from rq.exceptions import DeserializationError
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.timeouts import JobTimeoutException, TimerDeathPenalty

from rummy import metrics
from rummy.referee import Referee
from rummy.settings import Settings
from rummy.store import due
from rummy.store.due import Lease
from rummy.store.keyspace import digest
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.topology import queue_client
from rummy_worker.jobs import JOBS, JobKind
from rummy_worker.jobs.due_game import GameGone

logger = logging.getLogger(__name__)

# rq's keys are shared by every program on the database.
_PREFIX = "rummy-"
# The fields of a stored job that are read. The others can name callbacks and URLs.
_SAFE_FIELDS = {
    *(b"data", b"description", b"origin", b"status"),
    *(b"created_at", b"enqueued_at", b"started_at", b"ended_at"),
    *(b"timeout", b"result_ttl", b"failure_ttl"),
}


def open_queue(settings: Settings, name: str) -> Queue:
    setting = "RUMMY_QUEUE_URL" if settings.queue_url else "RUMMY_REDIS_URL"
    client = queue_client(settings.queue_url or settings.redis_url, setting)
    return Queue(_PREFIX + name, connection=client, serializer=JSONSerializer, job_class=AllowListedJob)


def enqueue(queue: Queue, kind: JobKind, claimed: Sequence[Lease]) -> None:
    """Puts one job for these leases on the queue. If it expires there, its work is leased again."""
    queue.enqueue_call(
        kind.func_name,
        tuple(map(list, claimed)),
        timeout=kind.timeout_seconds,
        ttl=60,
        result_ttl=0,
        failure_ttl=600,
        job_id=f"{job_group(kind, claimed[0].app)}-{token_hex(8)}",
        description=f"{kind.due_set}: {', '.join(lease.name for lease in claimed)}",
    )


def job_group(kind: JobKind, app: str) -> str:
    """Returns the start of a job's id, so that a look at a queue shows whose work is waiting in it."""
    return f"{kind.due_set}-{digest(app)[:12]}"


def waiting_groups(queue: Queue) -> set[str]:
    return {id.rpartition("-")[0] for id in queue.get_job_ids()}


def waiting_leases(queue: Queue) -> list[Lease]:
    return [lease for job in queue.get_jobs() if isinstance(job, AllowListedJob) for lease in job.stored_leases()]


class JobNotAllowed(Exception):
    """A stored job names a function that `JOBS` does not list for its queue."""


class AllowListedJob(Job):
    """A job that can run only the functions in `JOBS`. rq's own would call any function, callback or URL.

    The worker holds the secret and Redis does not, so whoever can write to Redis must not choose what runs here.
    """

    def restore(self, raw_data: dict[bytes, Any]) -> None:
        super().restore({field: value for field, value in raw_data.items() if field in _SAFE_FIELDS})

    def stored_leases(self) -> list[Lease]:
        """Returns the job's arguments as leases, or nothing if no dispatcher made the job."""
        try:
            return [Lease(*map(str, each)) for each in self.args]
        except (DeserializationError, TypeError):
            return []

    def perform(self) -> None:
        worker = threading.current_thread()
        assert isinstance(worker, WorkerThread)
        worker.run_job(self)


class WorkerThread(threading.Thread):
    """Runs an rq worker, and tells the dispatcher what work it has in hand."""

    def __init__(self, referee: Referee, queue: Queue, stop: threading.Event, on_job_taken: Callable[[], None]) -> None:
        super().__init__(name=f"worker-{queue.name}", daemon=True)
        self._referee, self._queue, self._stopping, self._on_job_taken = referee, queue, stop, on_job_taken
        self._unfinished: Sequence[Lease] = ()  # the first is the one in hand
        self._job_deadline = math.inf

    @property
    def is_busy(self) -> bool:
        return bool(self._unfinished)

    @property
    def is_stuck(self) -> bool:
        """Whether a job has outlived its timeout, which interrupts Python code but not a system call."""
        return time.monotonic() > self._job_deadline

    @property
    def leases(self) -> Sequence[Lease]:
        """The leases to renew. A stuck worker keeps only the one that it is stuck in, which would stop the next too."""
        return self._unfinished[:1] if self.is_stuck else self._unfinished

    def run(self) -> None:
        queue = self._queue
        # An rq worker quits when Redis goes away at the wrong moment, so another takes its place.
        while not self._stopping.is_set():
            try:
                # With this TTL rq asks for a job every 2 s, and soon notices a dead connection.
                worker = _Worker(
                    [queue],
                    connection=queue.connection,
                    serializer=JSONSerializer,
                    job_class=AllowListedJob,
                    worker_ttl=17,
                )
                worker.work(logging_level="CRITICAL")  # rq's own log would quote exceptions
            except RedisError as error:
                logger.warning("The queue is unavailable", extra={"fields": {"cause": str(error)}})
            self._stopping.wait(0.5)

    def run_job(self, job: AllowListedJob) -> None:
        """Calls the job's function for each of its leases. One that fails does not stop the others, but fails the job.

        If the job's time is up, the leases that are left go into another job.
        """
        kind, failure = self._allowed_kind(job), None
        try:
            self._unfinished = job.stored_leases()
            self._job_deadline = time.monotonic() + (job.timeout or kind.timeout_seconds)
            self._on_job_taken()
            while self._unfinished:
                if isinstance(failure, JobTimeoutException):
                    enqueue(self._queue, kind, self._unfinished)
                    break
                failure = _do_work(self._referee, kind, self._unfinished[0]) or failure
                self._unfinished = self._unfinished[1:]
        finally:
            self._unfinished, self._job_deadline = (), math.inf
        if failure:
            raise failure

    def _allowed_kind(self, job: Job) -> JobKind:
        for kind in JOBS:
            if (kind.func_name, _PREFIX + kind.queue) == (job.func_name, self._queue.name):
                return kind
        metrics.count("job_failures", "unknown")
        logger.error("A job names a function that is not allowed", extra={"fields": {"queue": self._queue.name}})
        raise JobNotAllowed


class _Worker(SimpleWorker):
    death_penalty_class = TimerDeathPenalty  # the default needs a signal
    max_connection_wait_time = 1.0

    def handle_job_failure(self, job: Job, *args: Any, **kwargs: Any) -> None:
        """Gives rq only an exception's type and where it was raised, since its message may quote a card."""
        if error := sys.exception():
            kwargs["exc_string"] = "".join([*traceback.format_tb(error.__traceback__), type(error).__name__])
        super().handle_job_failure(job, *args, **kwargs)

    def check_for_suspension(self, burst: bool) -> None:
        """Ignores `rq suspend`. It is one switch for the whole database, and another program's must not stop games."""

    def subscribe(self) -> None:
        """Takes no commands through Redis."""

    def _install_signal_handlers(self) -> None:
        """Leaves signals to the main thread."""


def _do_work(referee: Referee, kind: JobKind, lease: Lease) -> Exception | None:
    """Calls the function for one lease, and returns the exception if it fails."""
    began, fields = time.monotonic(), {"work": kind.due_set, "name": lease.name}
    try:
        kind.function(referee, lease.name)
    except GameGone:
        due.drop(referee.store, lease)
    except StoreUnavailable as error:
        logger.warning("A job must wait for the store", extra={"fields": {**fields, "cause": str(error)}})
        with suppress(StoreUnavailable):  # Redis may well be up, if it is the archive or a replica that is away
            due.count_as_failing(referee.store, lease, referee.clock())
        return error
    except Exception as error:
        metrics.count("job_failures", kind.due_set)
        logger.error("A job failed", exc_info=error, extra={"fields": fields})
        with suppress(StoreUnavailable):
            due.retry_later(referee.store, lease, referee.clock(), int((time.monotonic() - began) * 1000))
        return error
    return None
