"""The time and memory that `rummy reseal` takes for 100,000 games, against 10,000, on SQLite.

The games are the short archived ones of `archive/filling.py`. A longer log takes longer to verify. Redis syncs nothing.

Each run is a new process. Its time is the processor time of that process and of Redis, from the start of the command,
with the elapsed time beside it, and its memory is that process's peak. A quick run has 500 games and 5,000.
"""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.archive.filling import fill_archive
from benchmarks.archive.stores import new_archive, referee_with
from benchmarks.machine import LOAD_CORE, SERVER_CORE, on_cores, processor_seconds
from benchmarks.rig import redis_on_disk
from benchmarks.rounds import Figures, Result, at_two_sizes, expect
from rummy.startup import open_stores
from tests.support.commands import invoke
from tests.support.service import SECRET


def measure(quick: bool) -> Result:
    return at_two_sizes("Resealing", _measure, quick)


def _measure(games: int) -> Figures:
    with redis_on_disk("--appendonly", "no") as redis, new_archive("SQLite") as url, on_cores(SERVER_CORE, LOAD_CORE):
        referee = open_stores(referee_with(redis.url, url).settings, print, must_be_durable=False)
        with closing(referee.log.archive):
            fill_archive(referee, games)
        secrets = {"RUMMY_SECRET": f"after {SECRET}", "RUMMY_RETIRED_SECRETS": SECRET}
        env = {"RUMMY_REDIS_URL": redis.url, "RUMMY_ARCHIVE_URL": url, **secrets}
        in_redis = processor_seconds(redis.pid)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            seconds, spent, peak_kb = pool.submit(_reseal, env, games).result()
        spent += processor_seconds(redis.pid) - in_redis
    return {"games": games, "seconds": seconds, "ms_a_game": 1000 * spent / games, "peak_mb": peak_kb / 1024}


def _reseal(env: dict[str, str], games: int) -> tuple[float, float, int]:
    began, spent = time.perf_counter(), time.process_time()
    result = invoke("reseal", env=env)
    # It exits with 0 only after it has found nothing left under the old secret.
    expect(result.exit_code == 0 and f"resealed {games:,} games" in result.stdout, result.output)
    peak_kb = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    return time.perf_counter() - began, time.process_time() - spent, peak_kb
