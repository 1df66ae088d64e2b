"""An rq worker that runs in a thread. It does not fork, so jobs share the referee's cache and connections."""

import logging
import math
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from redis.client import Pipeline
from redis.exceptions import RedisError
from rq import Queue, SimpleWorker
from rq.job import Job
from rq.timeouts import TimerDeathPenalty

from rummy.referee import Referee
from rummy.store.due import Lease
from rummy_worker.queues import AllowListedJob

logger = logging.getLogger(__name__)

# A job that is not full shows that there is no backlog. Yet a steady trickle of such jobs can take all of a busy
# worker's time, most of it in rq. So after this many, one job of low priority goes first, and does all of its work.
_MAX_SMALL_JOBS_IN_A_ROW = 3


class WorkerThread(threading.Thread):
    def __init__(
        self, referee: Referee, queues: Sequence[Queue], stop: threading.Event, on_job_taken: Callable[[], None]
    ) -> None:
        super().__init__(name=f"worker-{queues[0].name}", daemon=True)
        self._referee, self._queues, self._stopping, self._on_job_taken = referee, queues, stop, on_job_taken
        self._job: AllowListedJob | None = None
        self._job_deadline = math.inf
        self._small_jobs_in_a_row = 0

    @property
    def queues_in_order(self) -> list[Queue]:
        return list(self._queues[::-1] if self._small_jobs_in_a_row >= _MAX_SMALL_JOBS_IN_A_ROW else self._queues)

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    @property
    def is_stuck(self) -> bool:
        """A timeout interrupts Python code, but not a system call that never returns."""
        return time.monotonic() > self._job_deadline

    @property
    def leases(self) -> Sequence[Lease]:
        """A stuck worker keeps only the work that it is stuck in, which would stop the next worker too."""
        unfinished = job.unfinished if (job := self._job) else ()
        return unfinished[:1] if self.is_stuck else unfinished

    @contextmanager
    def running(self, job: AllowListedJob, queue: Queue) -> Iterator[None]:
        job.referee, job.queue = self._referee, queue
        is_low_priority = queue != self._queues[0]
        job.queues_ahead = self._queues[:1] if is_low_priority and queue != self.queues_in_order[0] else []
        self._job, self._job_deadline = job, time.monotonic() + (job.timeout or queue.DEFAULT_TIMEOUT)
        self._on_job_taken()
        try:
            yield
        finally:
            self._job, self._job_deadline = None, math.inf
            self._small_jobs_in_a_row = 0 if is_low_priority else self._small_jobs_in_a_row + (not job.is_full)

    def run(self) -> None:
        # An rq worker quits when Redis goes away at the wrong moment, so another takes its place.
        while not self._stopping.is_set():
            try:
                # rq's own log would quote exceptions.
                _Worker(self._queues, self).work(logging_level="CRITICAL")
            except RedisError as error:
                logger.warning("The queue is unavailable", extra={"fields": {"cause": str(error)}})
            self._stopping.wait(0.5)


class _Worker(SimpleWorker):
    death_penalty_class = TimerDeathPenalty  # the default needs a signal
    max_connection_wait_time = 1.0

    def __init__(self, queues: Sequence[Queue], thread: WorkerThread) -> None:
        super().__init__(
            queues,
            connection=queues[0].connection,
            serializer=queues[0].serializer,
            job_class=AllowListedJob,
            worker_ttl=17,  # rq then asks for a job every 2 s, and soon notices a dead connection
        )
        self._thread, self._heartbeat_at = thread, -math.inf

    def execute_job(self, job: Job, queue: Queue) -> None:
        assert isinstance(job, AllowListedJob)
        with self._thread.running(job, queue):
            super().execute_job(job, queue)
        self._ordered_queues = self._thread.queues_in_order

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        """rq would spend six round trips on this for each job, beside the heartbeat that it sends as the job starts."""
        if pipeline is not None or not 0 <= time.monotonic() - self._heartbeat_at < 1:
            self._heartbeat_at = time.monotonic()
            super().heartbeat(timeout, pipeline)

    def handle_job_failure(self, job: Job, *args: Any, **kwargs: Any) -> None:
        """An exception's message may quote a card, so rq is given only its type and where it was raised."""
        if error := sys.exception():
            kwargs["exc_string"] = "".join([*traceback.format_tb(error.__traceback__), type(error).__name__])
        super().handle_job_failure(job, *args, **kwargs)

    def check_for_suspension(self, burst: bool) -> None:
        """`rq suspend` is one switch for the whole database, and another program's pause must not stop games."""

    def subscribe(self) -> None:
        """Takes no commands through Redis."""

    def _install_signal_handlers(self) -> None:
        """Signals belong to the main thread."""
