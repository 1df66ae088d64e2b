"""The Redis memory that is left for each archived game, over 20,000 games among 200 players.

Each game is between two players drawn at random, and ends with a drop: what is left does not depend on a game's length.
It is counted, entered in the ledger and archived by the code that a worker uses. The figure is the growth of Redis's
`used_memory`, so it holds everything. Leads keep counts for each pair of players who have met, which grow with the
pairs and not with the games. The second figure is what remains once those are deleted.
"""

import random

from benchmarks.archive.stores import archive_all, new_archive, play_short_games, referee_with
from benchmarks.memory import ONLY_DATA, used_memory
from benchmarks.rig import redis_on_disk
from benchmarks.rounds import Result, expect, judged
from rummy.store import keyspace

_PLAYERS = [f"player-{number}" for number in range(200)]
_LOT = 1000


def measure(quick: bool) -> Result:
    games, dice = 2000 if quick else 20_000, random.Random(0)
    with redis_on_disk(*ONLY_DATA, "--lazyfree-lazy-user-del", "no") as redis, new_archive("SQLite") as url:
        referee = referee_with(redis.url, url)
        store, before = referee.store, used_memory(redis, referee.store)
        for _ in range(games // _LOT):
            play_short_games(referee, [dice.sample(_PLAYERS, 2) for _ in range(_LOT)])
            archive_all(referee)
        expect(referee.log.archive.start_using("0").count() == games, "some games are not in the archive")
        left = (used_memory(redis, store) - before) / games
        store.batch([("DEL", key) for key in store.scan(keyspace.of_app("default", "leads:*"))])
        without_leads = (used_memory(redis, store) - before) / games
    rows = [
        judged(f"Redis memory left for each of {games:,} archived games", left, "under", 200, "bytes"),
        judged("  without the leads' counts for each pair of players", without_leads, "under", 200, "bytes"),
    ]
    return Result(rows, {"games": games, "bytes": round(left), "bytes_without_leads": round(without_leads)})
