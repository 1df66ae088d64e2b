"""The archive's bytes for a game against Redis's, and the speed of archiving against that of play.

Seeded games of each variant are played to the end and tallied, as for `memory`, and entered in the ledger. They are
then archived by the code that a worker uses, on the server's core, with every write synced. Redis's bytes are the
memory that this frees. The archive's are the growth of its tables and indexes, free space included, after a first lot
that fills their first pages.

The speed of play is one API core's single moves a second, as for `moves`, over the moves in these games. That flatters
it, since it leaves out creating and scoring them.
"""

from statistics import median

from benchmarks.archive.stores import DATABASES, archive_all, archive_bytes, new_archive, play_short_games, referee_with
from benchmarks.machine import SERVER_CORE, on_cores
from benchmarks.memory import ONLY_DATA, play_out, used_memory
from benchmarks.rig import redis_on_disk, service
from benchmarks.rounds import Figures, Result, judged
from benchmarks.tables import single_round
from rummy.ledger.enter_game import enter_game

_GAMES = {"points": 320, "deals": 128, "pool": 32, "three_thirteen": 32}


def measure(quick: bool) -> Result:
    with service(workers=False) as rig:
        moves_a_second = median(single_round(rig, 0.5)["per_second"] for _ in range(1 if quick else 5))
    seen, rows = {database: _move(database, quick) for database in DATABASES}, []
    for database, variants in seen.items():
        for variant, each in variants.items():
            games, stored, freed = each["games"], each["archive_bytes"], each["redis_bytes"]
            note = f"{stored / games:,.0f} against {freed / games:,.0f} bytes a game"
            rows.append(judged(f"{database}'s bytes to Redis's, {variant}", stored / freed, "under", 0.5, note=note))
        for variant, each in variants.items():
            ratio = each["moves"] / moves_a_second / each["seconds"]
            note = f"{each['games'] / each['seconds']:,.0f} games a second"
            rows.append(judged(f"Archiving to {database}, to playing, {variant}", ratio, "at least", 1, note=note))
    return Result(rows, {"moves_a_second": moves_a_second, **seen})


def _move(database: str, quick: bool) -> dict[str, Figures]:
    seen = {}
    with redis_on_disk(*ONLY_DATA) as redis, new_archive(database) as url, on_cores(SERVER_CORE):
        referee = referee_with(redis.url, url)
        play_short_games(referee, [()] * 100)
        archive_all(referee)
        for variant, full in _GAMES.items():
            games = full // 4 if quick else full
            moves = play_out(referee, variant, games)
            for id in referee.log.game_ids():
                enter_game(referee.log, referee.keyring, referee.games.load_whole(id), replicas=0)
            in_redis, in_archive = used_memory(redis, referee.store), archive_bytes(referee)
            referee.store.call("CONFIG", "SET", "appendfsync", "always", "appendonly", "yes")
            seconds = archive_all(referee)
            referee.store.call("CONFIG", "SET", "appendonly", "no")
            seen[variant] = {
                "games": games,
                "moves": moves,
                "seconds": seconds,
                "redis_bytes": in_redis - used_memory(redis, referee.store),
                "archive_bytes": archive_bytes(referee) - in_archive,
            }
        referee.log.archive.close()
    return seen
