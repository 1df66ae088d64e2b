"""The Redis memory that is left for each archived game, when games are played to their end.

Unlike a drop, play gives the leads something to count for each pair of players who meet. `archive.left` has 20,000
games among 200 players, which is one game for each possible pair. To play so many takes too long, so this keeps that
ratio at a smaller size: 2,000 games of Points among 64 players, who choose as the easy bot does.

The figure is the growth of Redis's `used_memory`. Its parts are sums of `MEMORY USAGE`, which leaves out Redis's own
tables. What is kept for each player is shared among fewer games here than it would be at the larger size.
The easy bot shows few signs, so the events that leads cite take less here than they would with people.
"""

import multiprocessing
import random
from collections import Counter

from benchmarks.archive.stores import archive_all, new_archive, referee_with
from benchmarks.direct import create
from benchmarks.memory import ONLY_DATA, play_to_the_end, used_memory
from benchmarks.rig import redis_on_disk
from benchmarks.rounds import Result, Row, expect, judged
from rummy.store.redis.connection import Store

_LOT = 100
_PARTS = {
    ":ledger": "the ledger",
    ":tally:": "tallies",
    ":leads:pair:": "leads: each pair's counts",
    ":leads:ranking": "leads: rankings",
    ":leads:events:": "leads: cited events",
    ":leads:": "leads: each player's counts",
    "": "other keys",
}


def measure(quick: bool) -> Result:
    games, players = (200, 20) if quick else (2000, 64)
    with redis_on_disk(*ONLY_DATA) as redis, new_archive("SQLite") as url:
        referee = referee_with(redis.url, url)
        before = used_memory(redis, referee.store)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            pool.starmap(_play, [(redis.url, url, players, lot) for lot in range(games // _LOT)])
        archive_all(referee)
        expect(referee.log.archive.start_using("0").count() == games, "some games are not in the archive")
        left = (used_memory(redis, referee.store) - before) / games
        parts = {name: round(size / games) for name, size in _sizes(referee.store).most_common()}
    name = f"Redis memory left for each of {games:,} played games among {players} players"
    rows = [judged(name, left, "under", 200, "bytes")]
    rows += [Row(f"  {part}", f"{size:,} bytes") for part, size in parts.items()]
    return Result(rows, {"games": games, "players": players, "bytes": round(left), "parts": parts})


def _play(redis_url: str, archive_url: str, players: int, lot: int) -> None:
    dice, referee = random.Random(lot), referee_with(redis_url, archive_url)
    tables = ([f"player-{number}" for number in dice.sample(range(players), 2)] for _ in range(_LOT))
    play_to_the_end(referee, [create(referee, "points", table, dice.randbytes(32).hex()) for table in tables])


def _sizes(store: Store) -> Counter[str]:
    keys, sizes = list(set(store.scan("*"))), Counter[str]()
    for key, size in zip(keys, store.batch([("MEMORY", "USAGE", key, "SAMPLES", 0) for key in keys]), strict=True):
        sizes[next(name for mark, name in _PARTS.items() if mark in key)] += size or 0
    return sizes
