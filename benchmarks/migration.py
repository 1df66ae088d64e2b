"""The time and memory that it takes to migrate a store of 100,000 games, against one of 10,000.

The stores are laid out as release 1.0 left them, which is the most work: every game is in Redis, none is in a ledger,
and each has its mark in the tallies. The games are of Points between two of 200 players, and end with a drop. A longer
log takes longer to check. Redis syncs nothing, so allow more time on a slow disk.

Each migration runs in a new process. Its time is the processor time of that process and of Redis, with the elapsed time
beside it, and its memory is that process's peak. A quick run has 500 games and 5,000.
"""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import orjson

from benchmarks.machine import LOAD_CORE, SERVER_CORE, on_cores, processor_seconds
from benchmarks.rig import redis_on_disk, referee_on
from benchmarks.rounds import Figures, Result, at_two_sizes, expect
from rummy.ledger.stored import Ledger
from rummy.listing.index import index_writes
from rummy.migrations import migrate
from rummy.stats.counter import count_skipped
from rummy.stats.generations import Generation
from rummy.stats.tallies import change_writes, leaderboard, seat_counts
from rummy.store import keyspace
from rummy.store.entries import pack_head
from rummy.store.game import Game, empty_game
from rummy.store.log import Append
from tests.support.table import Table

_LOT = 250
_PLAYERS = 200


def measure(quick: bool) -> Result:
    return at_two_sizes("Migrating", _measure, quick)


def _measure(games: int) -> Figures:
    with redis_on_disk("--appendonly", "no") as redis:
        with on_cores(SERVER_CORE, LOAD_CORE), ProcessPoolExecutor(2) as pool:
            list(pool.map(partial(_add_lot, redis.url), range(games // _LOT)))
        in_redis = processor_seconds(redis.pid)
        with on_cores(SERVER_CORE, LOAD_CORE), ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            seconds, spent, peak_kb = pool.submit(_migrate, redis.url).result()
        spent += processor_seconds(redis.pid) - in_redis
        referee = referee_on(redis.url)
        board = leaderboard(referee.store, "default", None, _PLAYERS)
        expect(Ledger(referee.store, referee.keyring, "default").size == 2 * games, "the ledger lacks some games")
        expect(sum(row["games"] for row in board) == 2 * games and not count_skipped(referee.store), "wrong tallies")
    return {"games": games, "seconds": seconds, "ms_a_game": 1000 * spent / games, "peak_mb": peak_kb / 1024}


def _migrate(url: str) -> tuple[float, float, int]:
    began, spent = time.perf_counter(), time.process_time()
    migrate(referee_on(url))
    # Not getrusage, whose peak starts at the parent's.
    peak_kb = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    return time.perf_counter() - began, time.process_time() - spent, peak_kb


def _add_lot(url: str, lot: int) -> None:
    referee, states, commands = referee_on(url), [], []
    with referee.log.appending() as appends:
        for number in range(lot * _LOT, (lot + 1) * _LOT):
            table = Table("points", [{"id": f"player-{(number + seat) % _PLAYERS}"} for seat in (0, 1)], seed=number)
            table.move("drop")
            table.score()
            state = table.state
            head = referee.keyring.sign_head(table.id, state.version, table.events[-1]["hash"])
            game = Game(table.id, state, head, pack_head(head, referee.keyring), table.events)
            appends.append(Append(empty_game(game.id), game, index_writes(game)))
            mark = {"version": state.version, "counts": [seat_counts(state, player) for player in state.players]}
            commands.append(("HSET", keyspace.of_app("default", "tally:games"), game.id, orjson.dumps(mark)))
            commands.append(("SADD", keyspace.of_app("default", "leads:games"), game.id))
            states.append((state, 1))
        appends.results()
    for name, [key], args in change_writes(Generation("default", "none"), states):
        commands.append((name, key.replace("stats:none:", ""), *args))
    referee.store.batch(commands)
