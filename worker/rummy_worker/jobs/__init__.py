"""The kinds of due work, and the queue that each runs on. Every job is safe to run twice."""

from rummy.store import due
from rummy_worker.jobs import webhooks
from rummy_worker.jobs.play import play
from rummy_worker.jobs.tally import tally
from rummy_worker.jobs.work import QueuePlan, Work

# Slow work has queues of its own, so that it cannot hold up a table.
QUEUES = {
    "games": QueuePlan({due.PLAY: Work(play)}),
    "tallies": QueuePlan({due.TALLIES: Work(tally)}),
    "webhooks": webhooks.PLAN,
}
