"""The Redis memory that is left for each archived game, over 20,000 games among 200 players.

Each game is between two players drawn at random, and ends with a drop. Two processes count the games, enter them in the
ledger and archive them, with the code that a worker uses. The figure is the growth of Redis's `used_memory`, so it
holds everything.

A drop gives the leads next to nothing to count, so this is the least that a game leaves. `archive.left_played` has
games that are played to their end. A second figure here is for such a game between two new players.
"""

import multiprocessing
import random

from benchmarks.archive.stores import archive_all, new_archive, play_short_games, referee_with
from benchmarks.memory import ONLY_DATA, play_out, used_memory
from benchmarks.rig import redis_on_disk
from benchmarks.rounds import Result, Row, expect, judged
from rummy.proofs.outcomes import outcomes
from rummy.store import keyspace
from rummy.store.projections.ledger.stored import Ledger

_PLAYERS = [f"player-{number}" for number in range(200)]
_LOT = 500


def measure(quick: bool) -> Result:
    games, pairs = (2000, 20) if quick else (20_000, 100)
    with redis_on_disk(*ONLY_DATA) as redis, new_archive("SQLite") as url:
        referee = referee_with(redis.url, url)
        store, before = referee.store, used_memory(redis, referee.store)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            pool.starmap(_play, [(redis.url, url, lot) for lot in range(games // _LOT)])
            pool.starmap(_archive, [(redis.url, url, shard) for shard in keyspace.SHARDS])
        expect(referee.log.archive.start_using("0").count() == games, "some games are not in the archive")
        expect(Ledger(store, referee.keyring, "default").size == 2 * games, "the ledger lacks some games")
        after = used_memory(redis, store)
        play_out(referee, "points", pairs)
        archive_all(referee)
        left, for_a_pair = (after - before) / games, (used_memory(redis, store) - after) / pairs
    rows = [
        judged(f"Redis memory left for each of {games:,} games that end in a drop", left, "under", 200, "bytes"),
        Row("  for a game played out between two new players", f"{for_a_pair:,.0f} bytes"),
    ]
    return Result(rows, {"games": games, "bytes": round(left), "bytes_for_a_new_pair": round(for_a_pair)})


def _play(redis_url: str, archive_url: str, lot: int) -> None:
    dice = random.Random(lot)
    referee = referee_with(redis_url, archive_url)
    ids = play_short_games(referee, [dice.sample(_PLAYERS, 2) for _ in range(_LOT)])
    # A lot at a time, which stores the same and is far quicker.
    games = map(referee.games.cached, ids)
    leaves = [leaf for game in games for leaf, _ in outcomes(game.id, game.events, game.state)]
    while not Ledger(referee.store, referee.keyring, "default", ids).append(leaves):
        continue


def _archive(redis_url: str, archive_url: str, shard: str) -> None:
    archive_all(referee_with(redis_url, archive_url), shard)
