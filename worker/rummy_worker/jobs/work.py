"""How a kind of due work is run."""

from collections.abc import Callable
from typing import NamedTuple

from rummy.referee import Referee


class Work(NamedTuple):
    do: Callable[[Referee, str], None]
    lease_ms: int = 5000
    names_in_a_job: int = 8  # rq spends far longer on a job than most work takes


class QueuePlan(NamedTuple):
    work: dict[str, Work]
    threads: int = 1
