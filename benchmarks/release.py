"""Single and batched moves a second, against release 1.0 on the same machine.

The release's API is taken from git and run on today's libraries, with a Redis of its own. Both get the load of `moves`
and `batch`, with no workers, since that play gives them nothing to do. Figures are medians of interleaved rounds, after
one to warm up. See `rig` for what runs where.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from benchmarks.machine import CHECKOUT, SERVER_CORE, on_cores
from benchmarks.rig import Rig, redis_on_disk, service
from benchmarks.rounds import Result, interleave, judged, throughput_row
from benchmarks.tables import batch_round, single_round
from tests.support.service import Api

COMMIT = "c559e38"


def measure(quick: bool) -> Result:
    rounds, seconds = (3, 0.7) if quick else (15, 1)
    with service(workers=False) as ours, _released() as released:
        contenders = {
            "single": lambda: single_round(ours, seconds),
            "single_released": lambda: single_round(released, seconds),
            "batch": lambda: batch_round(ours, seconds),
            "batch_released": lambda: batch_round(released, seconds),
        }
        seen = interleave(contenders, rounds)
    rows = []
    for name, title, least in (("single", "Single moves", 85), ("batch", "Batched moves", 80)):
        now, then = seen[name], seen[f"{name}_released"]
        rows += [
            judged(f"{title}, to release 1.0", 100 * now["per_second"] / then["per_second"], "at least", least, "%"),
            throughput_row("  now", now),
            throughput_row("  release 1.0", then),
        ]
    return Result(rows, {"round_seconds": seconds, "commit": COMMIT, **seen})


@contextmanager
def _released() -> Iterator[Rig]:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        source = subprocess.run(["git", "archive", COMMIT, "service"], cwd=CHECKOUT, capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=source.stdout, check=True)
        # The release did not install gunicorn's C parser, which gunicorn would now pick up by itself.
        with open(os.path.join(folder, "service", "gunicorn_h1c.py"), "w") as absent:
            absent.write("raise ImportError\n")
        redis = stack.enter_context(redis_on_disk())
        env = {"PYTHONPATH": os.path.join(folder, "service"), "RUMMY_RATE_LIMIT": 1_000_000}
        with on_cores(SERVER_CORE):
            api = stack.enter_context(Api(redis.url, sandbox=False, env=env))
        yield stack.enter_context(closing(Rig(api, redis)))
