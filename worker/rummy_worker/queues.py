"""Our rq queues, and the jobs on them."""

import logging
from collections.abc import Sequence
from typing import Any

from rq import Queue
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.timeouts import JobTimeoutException

from rummy import metrics
from rummy.referee import Referee
from rummy.settings import Settings
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.topology import queue_client
from rummy_worker.jobs import JOBS, JobKind

logger = logging.getLogger(__name__)

# rq's keys are shared by every program on the database.
_PREFIX = "rummy-"
_SAFE_FIELDS = {
    *(b"data", b"description", b"origin", b"status"),
    *(b"created_at", b"enqueued_at", b"started_at", b"ended_at"),
    *(b"timeout", b"result_ttl", b"failure_ttl"),
}


def open_queue(settings: Settings, name: str) -> Queue:
    setting = "RUMMY_QUEUE_URL" if settings.queue_url else "RUMMY_REDIS_URL"
    client = queue_client(settings.queue_url or settings.redis_url, setting)
    return Queue(_PREFIX + name, connection=client, serializer=JSONSerializer, job_class=AllowListedJob)


def enqueue(queue: Queue, kind: JobKind, ids: Sequence[str]) -> None:
    """A job that waits too long may expire, since its ids will be leased again."""
    queue.enqueue(kind.function, *ids, job_timeout=kind.timeout_seconds, ttl=60, result_ttl=0, failure_ttl=600)


class JobNotAllowed(Exception):
    """A stored job names a function that `JOBS` does not list for its queue."""


class AllowListedJob(Job):
    """rq would call any function, callback or URL that a stored job names.

    The worker holds the secret and Redis does not, so whoever can write to Redis must not choose what runs here.
    """

    # Set by the worker that takes the job.
    referee: Referee
    queue: Queue

    def restore(self, raw_data: dict[bytes, Any]) -> None:
        super().restore({field: value for field, value in raw_data.items() if field in _SAFE_FIELDS})

    def perform(self) -> None:
        """Calls the function for each id. One that fails does not stop the others, but it fails the job."""
        kind, ids = self._allowed_kind(), [str(id) for id in self.args]
        failure = None
        while ids:
            id = ids.pop(0)
            try:
                kind.function(self.referee, id)
            except Exception as error:
                _report(kind, id, error)
                failure = error
                if isinstance(error, JobTimeoutException):
                    break
        if ids:
            # This job's time is up, so the rest need another.
            enqueue(self.queue, kind, ids)
        if failure:
            raise failure

    def _allowed_kind(self) -> JobKind:
        for kind in JOBS:
            if (kind.func_name, _PREFIX + kind.queue) == (self.func_name, self.queue.name):
                return kind
        metrics.count("job_failures", "unknown")
        logger.error("A job names a function that is not allowed", extra={"fields": {"queue": self.queue.name}})
        raise JobNotAllowed


def _report(kind: JobKind, id: str, error: Exception) -> None:
    fields = {"work": kind.due_set, "name": id}
    if isinstance(error, StoreUnavailable):
        logger.warning("A job must wait for the store", extra={"fields": {**fields, "cause": str(error)}})
    else:
        metrics.count("job_failures", kind.due_set)
        logger.error("A job failed", exc_info=error, extra={"fields": fields})
