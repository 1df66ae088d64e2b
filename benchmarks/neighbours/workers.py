"""One app's scores and misses, while another app has far more due work than the workers can do.

The first app ends 10 rounds a second and lets 10 turns a second run out, as in `benchmarks.due_work`. Each delay runs
from the declaration or the deadline until a long poll delivers the worker's event. It is measured with no other load,
then while the second app works off 5,000 overdue clocks, and then while it runs 500 tables of six hard bots with no
delay. The second app's games are made while the worker is stopped. A run is void if its backlog does not last.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from benchmarks.due_work import scores_and_misses
from benchmarks.machine import SERVER_CORE, on_cores
from benchmarks.rig import Rig, referee_on, service
from benchmarks.rounds import Figures, Result, expect, judged, percentile
from rummy.referee import Referee
from rummy.rules.table.commands import CreateGame
from rummy.store import due
from rummy.store.due import DueSet
from rummy.store.keyspace import SHARDS, worker_heartbeat
from rummy.store.outages import is_served
from tests.support.service import Worker
from tests.support.waiting import wait_until

_APP = "busy"
_DELAYS = {"score_client": "scores", "miss_client": "misses"}
_PERCENTILES = {"median": 0.5, "p95": 0.95}


class _Load(NamedTuple):
    title: str
    games: int
    due_set: str
    players: list[Any]
    options: dict[str, object]


_HUMANS = [{"id": f"p{seat}"} for seat in range(6)]
_BOTS = [human | {"bot": "hard"} for human in _HUMANS]
_LOADS = (
    _Load("overdue clocks", 5000, due.PLAY, _HUMANS, {"turn_seconds": 1, "round_break_seconds": 0}),
    _Load("tables of hard bots", 500, due.BOTS, _BOTS, {"bot_delay_ms": 0}),
)


def measure(quick: bool) -> Result:
    seconds, rows = 3 if quick else 5, []
    with service(workers=False, sandbox=True) as rig:
        referee = referee_on(rig.redis.url)
        with _worker(rig, referee):
            seen = {"unloaded": _delays(rig, seconds)}
        for load in _LOADS:
            games = load.games // 2 if quick else load.games
            _create(referee, load, games)
            with _worker(rig, referee):
                seen[load.title] = _delays(rig, seconds)
                backlog = _count_due(referee, load)
            expect(backlog > games / 4, f"only {backlog} {load.title} were still due at the end")
            referee.store.batch([("DEL", key) for key in referee.store.scan(DueSet("*", "?", _APP).key)])
            for name, unloaded in seen["unloaded"].items():
                loaded = seen[load.title][name]
                title, note = f"Beside {games:,} {load.title}: {name}", f"{loaded:.1f} against {unloaded:.1f} ms"
                rows.append(judged(title, loaded / unloaded, "at most", 10, note=note))
    return Result(rows, seen)


@contextmanager
def _worker(rig: Rig, referee: Referee) -> Iterator[None]:
    referee.store.call("DEL", worker_heartbeat("games"))
    with on_cores(SERVER_CORE):
        worker = Worker(rig.redis.url, "--queue", "games").start()
    try:
        wait_until(lambda: is_served(referee.store, "games"), what="the worker")
        yield
    finally:
        worker.close()


def _create(referee: Referee, load: _Load, games: int) -> None:
    def create(_: int) -> None:
        referee.create(CreateGame(_APP, "pool", load.players, os.urandom(32).hex(), load.options))

    with ThreadPoolExecutor(16) as threads:  # so that they share Redis's syncs
        list(threads.map(create, range(games)))


def _count_due(referee: Referee, load: _Load) -> int:
    now = referee.clock()
    return sum(referee.store.batch([("ZCOUNT", DueSet(load.due_set, shard, _APP).key, 0, now) for shard in SHARDS]))


def _delays(rig: Rig, seconds: int) -> Figures:
    delays: dict[str, list[float]] = defaultdict(list)
    rig.load.run(scores_and_misses(rig, seconds, delays))
    return {
        f"{name}, {label}": percentile(delays[key], share)
        for key, name in _DELAYS.items()
        for label, share in _PERCENTILES.items()
    }
