"""Counts what this process does, until `store.metrics` adds it to the totals of all processes."""

from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 60.0)

# The workers' queues and due sets, which the API reports on.
QUEUES = ("games", "bots", "tallies", "webhooks")
WORK = ("play", "bots", "tallies", "ledger", "webhooks", "deliveries", "archive", "purges")


class Metric(NamedTuple):
    meaning: str
    label: str | None = None  # its values come from the code, never from a request


COUNTERS = {
    "moves": Metric("Moves added to a log, by players and bots.", "type"),
    "refusals": Metric("Requests, and moves in batches, that were answered with a problem.", "code"),
    "webhook_failures": Metric("Attempts to deliver a webhook that failed."),
    "job_failures": Metric("Times that due work failed or met a damaged log, and was put off.", "work"),
    "damaged_logs": Metric("Times that a log was read, and failed its own check or lacked what the ledger shows."),
    "log_rollbacks": Metric("Times that a log no longer held what a process had seen in it."),
}
HISTOGRAMS = {
    "request_seconds": Metric("Time taken to answer a request, or to open a stream.", "operation"),
    "scoring_lag_seconds": Metric("Time from a round's end to its score."),
    "webhook_lag_seconds": Metric("Time from an event to the first attempt to deliver its webhook."),
}

# By metric, label value, and part: "total" for a counter, and a bucket's number or "sum" for a histogram.
pending: defaultdict[tuple[str, str, int | str], float] = defaultdict(float)


def count(name: str, label: str = "") -> None:
    pending[name, label, "total"] += 1


def observe(name: str, seconds: float, label: str = "") -> None:
    pending[name, label, bisect_left(BUCKETS, seconds)] += 1
    pending[name, label, "sum"] += seconds
