"""What the archive's measures share."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import text

from benchmarks.direct import create, step
from benchmarks.rig import disk_folder
from benchmarks.rounds import expect
from rummy.archive.archive_game import BATCH, ArchiveOutcome, archive_games
from rummy.referee import Referee
from rummy.rules.table.commands import Move, ScoreRound
from rummy.settings import Settings
from rummy.store import keyspace
from rummy.store.due import ARCHIVE, DueSet, games_in
from tests.support.postgres import PostgresServer
from tests.support.service import SECRET

DATABASES = ("SQLite", "PostgreSQL")


@contextmanager
def new_archive(database: str, *postgres_args: str) -> Iterator[str]:
    """Gives its URL."""
    if database == "SQLite":
        with disk_folder() as folder:
            yield f"sqlite:///{folder}/archive.sqlite3"
    else:
        with PostgresServer(*postgres_args) as server:
            yield server.new_database()


def referee_with(redis_url: str, archive_url: str) -> Referee:
    return Referee.from_settings(Settings(redis_url=redis_url, archive_url=archive_url, secret=SECRET))


def play_short_games(referee: Referee, tables: Sequence[Sequence[str]]) -> list[str]:
    """Games of Points between two, which end with a drop."""
    games = [create(referee, "points", players) for players in tables]
    games = step(referee, games, lambda game: Move(game.state.turn.seat, "drop"))
    return [game.id for game in step(referee, games, lambda _: ScoreRound())]


def archive_all(referee: Referee, shards: str = keyspace.SHARDS) -> float:
    """Every ended game, in the batches that a worker uses. Gives the seconds that it took."""
    began, now = time.perf_counter(), 2**53
    for shard in shards:
        while ids := games_in(referee.store, DueSet(ARCHIVE, shard), now, BATCH):
            outcomes = set(archive_games(referee.log, referee.keyring, ids, now, keep_ms=0, replicas=0).values())
            expect(outcomes == {ArchiveOutcome.ARCHIVED}, outcomes)
    return time.perf_counter() - began


def archive_bytes(referee: Referee) -> int:
    """Of every table and index, with their free space."""
    archive = referee.log.archive
    if archive.file:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    else:
        query = "SELECT sum(pg_total_relation_size(name)) FROM unnest(ARRAY['games', 'seats', 'logs']) AS name"
    return int(archive.start_using("0").rows(text(query))[0][0])
