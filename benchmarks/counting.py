"""Whether one worker keeps one app's tallies and leads up with the games that one API core can serve.

An app's ledger is counted in order, so more workers do not count it sooner. The games are played out as the easy bot
would, among 200 people, so each is searched for signs. They are entered in the ledger, and the worker's job is then run
in this process until it has counted them all. Redis is on a disk and syncs every write.

The API's rate is that of single moves over HTTP, as in `moves`, with no worker beside it. Both rates are moves for each
second of the process's own processor time, which other work on the machine disturbs less than it does elapsed time.
"""

import random
import time

from benchmarks.machine import SERVER_CORE, on_cores
from benchmarks.rig import redis_on_disk, referee_on, service
from benchmarks.rounds import Figures, Result, Row, expect, judged, medians
from benchmarks.tables import single_round
from rummy.ledger.enter_game import enter_game
from rummy.stats.counter import LedgerCounter
from rummy.stats.tallies import leaderboard
from rummy_worker.jobs.tally import tally
from tests.support.backups import Site
from tests.support.table import Table

_TABLES = {"points": (2, 300), "deals": (2, 150), "pool": (6, 20), "three_thirteen": (4, 20)}  # seats and games
_PLAYERS = [f"player-{number}" for number in range(200)]


def measure(quick: bool) -> Result:
    with service(workers=False) as rig:
        api = medians([single_round(rig, 0.2 if quick else 1) for _ in range(4)][1:])
    served = 1e6 / api["server_us"]
    rows, seen = [Row("One API core", f"{served:,.0f} moves/s")], {"api": api}
    for variant, (seats, games) in _TABLES.items():
        seen[variant] = found = _count(variant, seats, games // 10 if quick else games)
        note = f"{found['games_per_second']:.0f} games/s of {found['moves_a_game']:.0f} moves"
        name = f"Counting {variant} for {seats}, against one API core"
        rows.append(judged(name, found["games_per_second"] * found["moves_a_game"] / served, "at least", 1, note=note))
    return Result(rows, seen)


def _count(variant: str, seats: int, games: int) -> Figures:
    dice, moves = random.Random(variant), 0
    with redis_on_disk() as redis:
        site, referee = Site(redis.url), referee_on(redis.url)
        for seed in range(games):
            table = Table(variant, [{"id": id} for id in dice.sample(_PLAYERS, seats)], seed=seed).play_out()
            moves += sum(event["actor"] == "player" for event in table.events)
            site.put(table)
            enter_game(site.log, site.keyring, site.game(table.id), replicas=0)
        counter = LedgerCounter.of_app(site.log, site.keyring, "default")
        with on_cores(SERVER_CORE):
            began, spent = time.perf_counter(), time.process_time()
            while counter.has_work(referee.clock()):
                tally(referee, "default")
            elapsed, spent = time.perf_counter() - began, time.process_time() - spent
        board = leaderboard(site.store, "default", None, len(_PLAYERS))
        expect(sum(row["games"] for row in board) == seats * games, "the tallies lack some games")
    return {
        "games_per_second": games / spent,
        "elapsed_seconds": elapsed,
        "moves_a_game": moves / games,
    }
