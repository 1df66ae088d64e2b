"""The cost of opening a game, and of a page of a player's games, with 1,000,000 archived against 100,000, on SQLite.

Each archive has 200 real games of one player. The rest are copies of one short game's rows, under other ids, times and
players, whose keys lie evenly on both sides of the real ones. Opening reads a real game, and checks its log and its
rows. A page is 50 of that player's games, through both stores. Figures are medians of elapsed time in interleaved
rounds, with the files in the system's cache.
"""

import random
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from sqlalchemy import Connection, text

from benchmarks.archive.stores import archive_all, new_archive, play_short_games, referee_with
from benchmarks.rig import redis_on_disk
from benchmarks.rounds import Figures, Result, expect, interleave, judged
from rummy.archive import tables
from rummy.archive.copies import unpack_entries
from rummy.game_lists import find_games
from rummy.listing.search import Search
from rummy.referee import Referee
from rummy.store.games import read_game

_REAL, _PAGE, _PLAYER = 200, 50, "player-100-real"
# For each database: the number `n` as an id, and a table of the numbers from 1 to :count.
_SQL = {
    "sqlite": (
        "printf('%06x', n * 16 * 1000000 / :count) || '000000000000000000'",
        "(WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < :count) SELECT n FROM up)",
    ),
    "postgresql": (
        "lpad(to_hex(n * 16 * 1000000 / :count), 6, '0') || '000000000000000000'",
        "generate_series(CAST(1 AS bigint), :count) AS numbers(n)",
    ),
}


def measure(quick: bool, database: str = "SQLite") -> Result:
    small, rounds = (2000, 3) if quick else (100_000, 9)
    with ExitStack() as stack:
        filled = {size: _filled(stack, database, size) for size in (small, 10 * small)}
        seen = {
            name: interleave({str(size): partial(_timed, partial(act, *each)) for size, each in filled.items()}, rounds)
            for name, act in {"Opening a game": _open, "A page of a player's games": _page}.items()
        }
    rows = []
    for name, times in seen.items():
        fewer, more = (times[str(size)]["ms"] for size in filled)
        label, note = (
            f"{name} on {database}, {10 * small:,} archived to {small:,}",
            f"{more:.2f} against {fewer:.2f} ms",
        )
        rows.append(judged(label, more / fewer, "at most", 1.5, note=note))
    return Result(rows, seen)


def _filled(stack: ExitStack, database: str, size: int) -> tuple[Referee, list[str]]:
    redis = stack.enter_context(redis_on_disk("--appendonly", "no"))
    unsynced = ("-F", "-c", "wal_level=minimal", "-c", "max_wal_senders=0", "-c", "max_wal_size=4GB")
    referee = referee_with(redis.url, stack.enter_context(new_archive(database, *unsynced)))
    stack.callback(referee.log.archive.close)
    ids = play_short_games(referee, [(_PLAYER, f"rival-{number}") for number in range(_REAL)])
    archive_all(referee)
    archive = referee.log.archive.start_using("0")
    archive.engine.run_alone(partial(_copy, game=ids[0], count=size - _REAL))
    expect(archive.count() == size, "the archive is not of its size")
    return referee, ids


def _copy(connection: Connection, game: str, count: int) -> None:
    id, numbers = _SQL[connection.dialect.name]
    shifted = {name: f"{name} + 2 * n - :count" for name in ("created_at", "ended_at")}
    changed = {"id": id, "game": id, "player": "'player-' || ((2 * n + seat) % 200)", **shifted}
    for table, key in ((tables.games, "id"), (tables.seats, "game"), (tables.logs, "game")):
        names = [column.name for column in table.columns]
        values = ", ".join(changed.get(name, name) for name in names)
        source = f"{numbers} CROSS JOIN {table.name} WHERE {key} = :game"
        statement = f"INSERT INTO {table.name} ({', '.join(names)}) SELECT {values} FROM {source}"
        connection.execute(text(statement), {"game": game, "count": count})
    if connection.dialect.name == "postgresql":  # as its autovacuum soon would
        connection.exec_driver_sql("ANALYZE games, seats, logs")


def _open(referee: Referee, ids: list[str]) -> None:
    unpack_entries.cache_clear()
    game = read_game(referee.log, referee.keyring, random.choice(ids))
    expect(game.archived and not game.damage, "a game did not open")


def _page(referee: Referee, _: list[str]) -> None:
    rows, _ = find_games(referee.log, referee.keyring, "default", Search(player=_PLAYER), None, _PAGE)
    expect(len(rows) == _PAGE, "a page is short")


def _timed(act: Callable[[], None]) -> Figures:
    began = time.perf_counter()
    for _ in range(40):
        act()
    return {"ms": (time.perf_counter() - began) / 40 * 1000}
