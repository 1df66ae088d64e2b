"""Our rq queues, and the jobs on them."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from secrets import token_hex
from typing import Any

from rq import Queue
from rq.exceptions import DeserializationError
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.timeouts import JobTimeoutException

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
# A job that gave way any sooner would spend most of its time in rq.
_MIN_NAMES_DONE = 2
_SAFE_FIELDS = {
    *(b"data", b"description", b"origin", b"status"),
    *(b"created_at", b"enqueued_at", b"started_at", b"ended_at"),
    *(b"timeout", b"result_ttl", b"failure_ttl"),
}


def open_queues(settings: Settings, name: str) -> list[Queue]:
    """The rq queues behind one of `QUEUES`, in the order in which a worker takes from them."""
    setting = "RUMMY_QUEUE_URL" if settings.queue_url else "RUMMY_REDIS_URL"
    client = queue_client(settings.queue_url or settings.redis_url, setting)
    names = sorted({_rq_name(kind) for kind in JOBS if kind.queue == name})
    return [Queue(each, connection=client, serializer=JSONSerializer, job_class=AllowListedJob) for each in names]


def enqueue(queues: Sequence[Queue], kind: JobKind, claimed: Sequence[Lease]) -> None:
    """A job that waits too long may expire, since its work will be leased again."""
    [queue] = [queue for queue in queues if queue.name == _rq_name(kind)]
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
    """The start of a job's id, so that a look at a queue shows whose work is waiting in it."""
    return f"{kind.due_set}-{digest(app)[:12]}"


def waiting_groups(queues: Sequence[Queue]) -> set[str]:
    with queues[0].connection.pipeline(transaction=False) as pipeline:
        for queue in queues:
            pipeline.lrange(queue.key, 0, -1)
        return {id.decode(errors="replace").rpartition("-")[0] for ids in pipeline.execute() for id in ids}


def waiting_leases(queues: Sequence[Queue]) -> list[Lease]:
    jobs = [job for queue in queues for job in queue.get_jobs()]
    return [lease for job in jobs if isinstance(job, AllowListedJob) for lease in job.stored_leases()]


def _rq_name(kind: JobKind) -> str:
    return _PREFIX + kind.queue + ("-low" if kind.is_low_priority else "")


class JobNotAllowed(Exception):
    """A stored job names a function that `JOBS` does not list for its queue."""


class AllowListedJob(Job):
    """rq would call any function, callback or URL that a stored job names.

    The worker holds the secret and Redis does not, so whoever can write to Redis must not choose what runs here.
    """

    # Set by the worker that takes the job.
    referee: Referee
    queue: Queue
    queues_ahead: Sequence[Queue]  # those whose jobs this one gives way to
    unfinished: Sequence[Lease] = ()  # the first is the one in hand
    is_full = False

    def restore(self, raw_data: dict[bytes, Any]) -> None:
        super().restore({field: value for field, value in raw_data.items() if field in _SAFE_FIELDS})

    def stored_leases(self) -> list[Lease]:
        """None, if the job is not one that a dispatcher made."""
        try:
            return [Lease(*map(str, each)) for each in self.args]
        except (DeserializationError, TypeError):
            return []

    def perform(self) -> None:
        """Calls the function for each name. One that fails does not stop the others, but it fails the job.

        If the job's time is up, or more urgent work is waiting, the names that are left go into another job.
        """
        kind, failure = self._allowed_kind(), None
        self.unfinished = claimed = self.stored_leases()
        self.is_full = len(claimed) >= kind.ids_per_job
        for done, lease in enumerate(claimed):
            if isinstance(failure, JobTimeoutException) or self._must_give_way(done):
                enqueue([self.queue], kind, self.unfinished)
                break
            failure = _attempt(self.referee, kind, lease) or failure
            self.unfinished = claimed[done + 1 :]
        if failure:
            raise failure

    def _must_give_way(self, done: int) -> bool:
        return done >= _MIN_NAMES_DONE and any(queue.count for queue in self.queues_ahead)

    def _allowed_kind(self) -> JobKind:
        for kind in JOBS:
            if (kind.func_name, _rq_name(kind)) == (self.func_name, self.queue.name):
                return kind
        metrics.count("job_failures", "unknown")
        logger.error("A job names a function that is not allowed", extra={"fields": {"queue": self.queue.name}})
        raise JobNotAllowed


def _attempt(referee: Referee, kind: JobKind, lease: Lease) -> Exception | None:
    """Gives the failure, if there is one."""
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
