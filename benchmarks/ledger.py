"""The cost of adding an entry, signing and proving, with 1,000,000 entries in a ledger against 100,000.

Two ledgers of made-up games, two entries each, stand in one Redis that syncs nothing. They are filled through the code
that a worker uses, 10,000 entries at a time. Each operation then starts from nothing but the stored ledger, and makes
every check that the service makes. Adding first asks whether the game has been entered, and proving looks a game up and
proves both of its entries. Cost is the processor time of this process and Redis. Figures are medians of interleaved
rounds. Memory is what Redis reports for the ledger's key, with every field counted.
"""

import itertools
import random
import time
from collections.abc import Callable
from functools import partial

from benchmarks.rig import redis_on_disk, referee_on
from benchmarks.rounds import Figures, Result, cost_row, expect, interleave, judged
from rummy.ledger.stored import Ledger, ledger_key
from rummy.referee import Referee
from tests.support.ledgers import add_leaves, made_up_leaf

_LOT = 10_000
_NEW_GAMES = itertools.count(10**7, 2)


def measure(quick: bool) -> Result:
    small, rounds, count = (1000, 2, 20) if quick else (100_000, 7, 200)
    sizes, work = (
        (small, 10 * small),
        {"Signing a checkpoint": _sign, "Proving a game": _prove, "Adding an entry": _add},
    )
    with redis_on_disk("--appendonly", "no") as redis:
        referee = referee_on(redis.url)
        for size in sizes:
            for start in range(0, size, _LOT):
                add_leaves(referee.store, referee.keyring, _app(size), range(start, min(start + _LOT, size)))
        per_game = {size: _memory(referee, size) / (size / 2) for size in sizes}
        seen = {
            name: interleave({str(size): partial(_round, referee, act, size, count) for size in sizes}, rounds)
            for name, act in work.items()
        }
    rows = [
        cost_row(f"{name}, {sizes[1]:,} entries to {small:,}", costs[str(sizes[1])], costs[str(small)], 1.5)
        for name, costs in seen.items()
    ]
    rows += [
        judged(f"Redis memory a game, {size:,} entries", per_game[size], "at most", 160, "bytes") for size in sizes
    ]
    return Result(rows, {**seen, "bytes_per_game": {str(size): bytes for size, bytes in per_game.items()}})


def _app(size: int) -> str:
    return f"app-{size}"


def _sign(referee: Referee, size: int) -> None:
    Ledger(referee.store, referee.keyring, _app(size)).checkpoint()


def _prove(referee: Referee, size: int) -> None:
    game = made_up_leaf(random.randrange(size))["game"]
    ledger = Ledger(referee.store, referee.keyring, _app(size), [game])
    expect(len([ledger.proof(entry["position"]) for entry in ledger.entries_of(game)]) == 2, "an entry is missing")


def _add(referee: Referee, size: int) -> None:
    leaf = made_up_leaf(next(_NEW_GAMES))
    ledger = Ledger(referee.store, referee.keyring, _app(size), [leaf["game"]])
    expect(not ledger.entries_of(leaf["game"]) and ledger.append([leaf]), "an entry was not added")


def _round(referee: Referee, act: Callable[[Referee, int], None], size: int, count: int) -> Figures:
    spent, began = _processor_seconds(referee), time.perf_counter()
    for _ in range(count):
        act(referee, size)
    elapsed = time.perf_counter() - began
    return {"cost_us": (_processor_seconds(referee) - spent) / count * 1e6, "per_second": count / elapsed}


def _processor_seconds(referee: Referee) -> float:
    [info] = referee.store.on_each_primary("INFO", "cpu")
    used = dict(line.split(":") for line in info.decode().splitlines() if ":" in line)
    return time.process_time() + float(used["used_cpu_sys"]) + float(used["used_cpu_user"])


def _memory(referee: Referee, size: int) -> int:
    [used] = referee.store.on_each_primary("MEMORY", "USAGE", ledger_key(_app(size)), "SAMPLES", 0)
    return int(used)
