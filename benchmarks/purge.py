"""The time and memory that a purge of 100,000 games takes, against 10,000, on SQLite, and what it does to other moves.

The games are the short archived ones of `archive/filling.py`, and have been tallied. A longer log takes longer to take
out of the leads. `rummy purge` and a worker run on the server's core, and Redis syncs every write.

The time runs from the start of the command until nothing is left to remove. It is the processor time of the command,
the worker and Redis, with the elapsed time beside it. The memory is each process's peak.

For one second in every five, another app makes 300 moves at random. They are set against the same moves before and
after the purge. Redis's time includes theirs. A quick run has 500 games and 5,000.
"""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.archive.filling import fill_archive
from benchmarks.archive.stores import new_archive, referee_with
from benchmarks.machine import LOAD_CORE, SERVER_CORE, on_cores, processor_seconds
from benchmarks.rig import Rig, redis_on_disk, service
from benchmarks.rounds import Figures, Result, Row, expect, judged, percentile
from benchmarks.tables import at_random, new_tables, singly
from rummy.purging import removal
from rummy.referee import Referee
from rummy.rules.table.times import write_time
from rummy.startup import open_stores
from rummy.stats.counter import LedgerCounter
from rummy.stats.tallies import leaderboard
from rummy.store.outages import is_served
from tests.support.commands import invoke
from tests.support.service import SECRET, Worker
from tests.support.waiting import wait_until

_APP = "purged"
_TABLES, _MOVES_A_SECOND, _REST_SECONDS = 10, 300, 4


def measure(quick: bool) -> Result:
    small = 500 if quick else 10_000
    return _compare(_measure(small), _measure(10 * small))


def _compare(few: Figures, many: Figures) -> Result:
    rows = [Row(f"Purging {each['games']:,} games", f"{each['seconds']:.0f} s elapsed") for each in (few, many)]
    sizes = f"{many['games']:,} games to {few['games']:,}"
    for title, name, unit in (
        ("Time for each game", "ms_a_game", "ms"),
        ("The command's peak memory", "command_mb", "MB"),
        ("The worker's peak memory", "worker_mb", "MB"),
    ):
        note = f"{many[name]:.1f} against {few[name]:.1f} {unit}"
        rows.append(judged(f"{title}, {sizes}", many[name] / few[name], "at most", 1.2, note=note))
    for name in ("median", "p99"):
        loaded, unloaded = many[f"{name}_ms"], many[f"unloaded_{name}_ms"]
        note = f"{loaded:.1f} against {unloaded:.1f} ms"
        rows.append(judged(f"Another app's moves meanwhile: {name}", loaded / unloaded, "at most", 5, note=note))
    return Result(rows, {"few": few, "many": many})


def _measure(games: int) -> Figures:
    with redis_on_disk() as redis, new_archive("SQLite") as url:
        referee = open_stores(referee_with(redis.url, url).settings, print, must_be_durable=False)
        env = {"RUMMY_REDIS_URL": redis.url, "RUMMY_ARCHIVE_URL": url, "RUMMY_SECRET": SECRET}
        with on_cores(SERVER_CORE, LOAD_CORE):
            fill_archive(referee, games, _APP)
            counter = LedgerCounter.of_app(referee.log, referee.keyring, _APP)
            while counter.count_page(referee.clock()):
                pass
        with on_cores(SERVER_CORE):
            worker = Worker(redis.url, "--queue", "tallies", env=env).start()
        with closing(worker), closing(referee.log.archive), service(redis, workers=False, archive_url=url) as rig:
            wait_until(lambda: is_served(referee.store, "purges"), what="the worker")
            figures = _purge_during_moves(rig, referee, worker.pid, env, games)
            expect(referee.log.archive.database.count() == 0, "the archive still has games")
            expect(leaderboard(referee.store, _APP, None, 1) == [], "the tallies still have players")
    return figures


def _purge_during_moves(rig: Rig, referee: Referee, worker: int, env: dict[str, str], games: int) -> Figures:
    counter = LedgerCounter.of_app(referee.log, referee.keyring, _APP)
    unloaded, loaded = _moves(rig, 3), []
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        with on_cores(SERVER_CORE, LOAD_CORE):
            pool.submit(_purge, env, write_time(0), 0).result()  # so that imports are not timed
        began, spent = time.perf_counter(), -processor_seconds(worker) - processor_seconds(rig.redis.pid)
        command, moved_at = pool.submit(_purge, env, write_time(referee.clock()), games), 0.0
        while not command.done() or counter.position() < 3 * games or removal.has_work(referee.store, _APP):
            if command.done():
                command.result()
            if time.perf_counter() > moved_at + _REST_SECONDS:
                loaded, moved_at = loaded + _moves(rig, 1), time.perf_counter()
            time.sleep(0.2)
        seconds, (in_command, command_mb) = time.perf_counter() - began, command.result()
    spent += in_command + processor_seconds(worker) + processor_seconds(rig.redis.pid)
    unloaded += _moves(rig, 3)
    return {
        "games": games,
        "seconds": seconds,
        "ms_a_game": 1000 * spent / games,
        "command_mb": command_mb,
        "worker_mb": _peak_mb(worker),
        "median_ms": 1000 * median(loaded),
        "unloaded_median_ms": 1000 * median(unloaded),
        "p99_ms": 1000 * percentile(loaded, 0.99),
        "unloaded_p99_ms": 1000 * percentile(unloaded, 0.99),
    }


def _purge(env: dict[str, str], before: str, games: int) -> tuple[float, float]:
    with on_cores(SERVER_CORE):
        spent, result = time.process_time(), invoke("purge", "--app", _APP, "--before", before, "--yes", env=env)
    expect(result.exit_code == 0 and f"Purged {games:,} games" in result.stdout, result.output)
    return time.process_time() - spent, _peak_mb("self")


def _moves(rig: Rig, seconds: int) -> list[float]:
    tables, waits = new_tables(rig, _TABLES), []
    rig.load.run(
        [singly(tables, place, at_random(_MOVES_A_SECOND / _TABLES, seconds), waits) for place in range(_TABLES)]
    )
    return waits


def _peak_mb(process: int | str) -> float:
    return int(Path(f"/proc/{process}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
