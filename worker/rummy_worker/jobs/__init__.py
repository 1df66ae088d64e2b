"""Every kind of job. To add one, write a function that is safe to run twice, and list it in `JOBS`."""

from collections.abc import Callable
from typing import NamedTuple

from rummy.ledger.enter_game import LEDGER
from rummy.ledger.purges import PURGES
from rummy.referee import Referee
from rummy.store import due
from rummy.webhooks.outbox import DELIVERIES
from rummy_worker.jobs.archive import archive
from rummy_worker.jobs.ledger import enter_in_ledger
from rummy_worker.jobs.play import move_bots, play
from rummy_worker.jobs.purge import remove_purged
from rummy_worker.jobs.tally import tally
from rummy_worker.jobs.webhooks import fill_outboxes, start_deliveries


class JobKind(NamedTuple):
    function: Callable[[Referee, str], None]  # given an id from the due set
    due_set: str
    queue: str
    timeout_seconds: int
    # rq spends far longer on a job than most work takes, so one job carries several. Other apps wait while it runs.
    ids_per_job: int = 8

    @property
    def func_name(self) -> str:
        """The function, as rq names it in a stored job."""
        return f"{self.function.__module__}.{self.function.__qualname__}"


# Each queue, and the rq workers that a process runs for it. Slow work is kept apart, so that it holds up no table.
QUEUES = {"games": 1, "bots": 1, "tallies": 1, "webhooks": 2, "archive": 1, "purges": 1}

# Also the allow-list: a worker runs no other function.
JOBS = [
    JobKind(play, due.PLAY, queue="games", timeout_seconds=10, ids_per_job=4),
    JobKind(move_bots, due.BOTS, queue="bots", timeout_seconds=10),
    JobKind(tally, due.TALLIES, queue="tallies", timeout_seconds=300, ids_per_job=4),
    JobKind(enter_in_ledger, LEDGER, queue="tallies", timeout_seconds=60, ids_per_job=32),
    JobKind(fill_outboxes, due.WEBHOOKS, queue="webhooks", timeout_seconds=60),
    JobKind(start_deliveries, DELIVERIES, queue="webhooks", timeout_seconds=60),
    JobKind(archive, due.ARCHIVE, queue="archive", timeout_seconds=300),
    JobKind(remove_purged, PURGES, queue="purges", timeout_seconds=3600, ids_per_job=4),
]
