"""A process's connection to the archive.

Each shard of Redis holds the archive's id from the first time that a game is copied. After that, a process that lacks
the database, or has another, fails where it would have said that a game does not exist.
"""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rummy.archive.copies import Copy, game_is_ours
from rummy.ledger.comparison import LedgerComparison
from rummy.proofs.keyring import Keyring
from rummy.store import keyspace
from rummy.store.log import EventLog, LogPage
from rummy.store.redis.connection import Store, StoreUnavailable
from rummy.store.redis.scripts import even_if_full

if TYPE_CHECKING:
    from rummy.archive.database import Database

_SQLITE = "sqlite:///"
# Added to the archive's id in Redis while `rummy archive --restore` runs, so that no game leaves Redis meanwhile.
RESTORING = " restoring"


class ArchiveUnavailable(StoreUnavailable):
    """The database failed, or is not the one that Redis names."""


class WrittenMeanwhile(Exception):
    """Another process has just archived games of this shard, perhaps from later logs."""


def id_key(shard: str) -> str:
    return keyspace.in_shard(shard, "archive:id")


def returns_key(shard: str) -> str:
    """Names a counter that rises when a game comes back to Redis, or an archived game's refused moves change."""
    return keyspace.in_shard(shard, "archive:returns")


def sqlite_url(path: Path) -> str:
    return f"{_SQLITE}{path}"


class Archive:
    def __init__(self, store: Store, url: str, keyring: Keyring) -> None:
        self._store, self._url, self._keyring = store, url, keyring
        self.is_configured = bool(url)
        self.file = Path(url.removeprefix(_SQLITE)).expanduser().absolute() if url.startswith(_SQLITE) else None

    @cached_property
    def database(self) -> "Database":
        # Imported only now: SQLAlchemy takes longer to load than the rest of the store.
        from rummy.archive.database import Database
        from rummy.archive.engines import Postgres, Sqlite

        return Database(Sqlite(self.file) if self.file else Postgres(self._url))

    def id_in_redis(self, shard: str = "0") -> str | None:
        stored: bytes | None = self._store.call("GET", id_key(shard))
        return stored.decode(errors="replace").removesuffix(RESTORING) if stored else None

    def id_in_database(self) -> str | None:
        """Brings the database's tables up to date, and returns its id. None if it has no tables."""
        if not self.is_configured or (self.file and not self.file.exists()):
            return None
        return self.database.upgrade(create=False)

    def in_use(self, shard: str = "0") -> "Database | None":
        """Returns the database if it has tables, even if Redis is new or from before it was first used."""
        if (database := self._named_in_redis(shard)) is None and (id := self.id_in_database()):
            database, self.database.id = self.database, id
        return database

    def start_using(self, shard: str) -> "Database":
        """Makes the tables and names the archive in Redis, unless Redis names one already."""
        while (database := self._named_in_redis(shard)) is None:
            id = self.database.upgrade(create=True)
            assert id
            # Of two archives that are started at once, the first shard settles which one stands.
            id = self._store.call(*even_if_full("SET", id_key("0"), id, "NX", "GET")) or id
            self._store.batch([even_if_full("SET", id_key(each), id, "NX") for each in keyspace.SHARDS])
        return database

    def read(self, game: str) -> Copy | None:
        database = self.in_use(game[0])
        return database.read([game]).get(game) if database else None

    def page(self, game: str, after: int, limit: int | None) -> LogPage | None:
        copy = self.read(game)
        return copy.page(after, limit)._replace(fault=self.fault_in(copy)) if copy else None

    def attempts(self, game: str) -> list[bytes]:
        copy = self.read(game)
        return copy.attempts if copy else []

    def fault_in(self, copy: Copy) -> str | None:
        if copy.is_ours(self._keyring) and copy.ends_at_head:
            return None
        return "The archive's rows for this game were changed after they were written."

    def app_of(self, game: str) -> str | None:
        """Returns a damaged game's app, if its row of `games` is sound."""
        copy = self.read(game)
        return copy.game["app"] if copy and game_is_ours(copy.game, self._keyring) else None

    def close(self) -> None:
        if "database" in vars(self):
            self.database.engine.close()

    def _named_in_redis(self, shard: str) -> "Database | None":
        if (id := self.id_in_redis(shard)) is None:
            return None
        if not self.is_configured:
            raise StoreUnavailable("This Redis has an archive, and this process lacks RUMMY_ARCHIVE_URL")
        self.database.id = id
        return self.database


class ArchivedLog(EventLog):
    """The event log of a whole service: with the archive behind it, and the ledger to check it."""

    archive: Archive
    ledger: LedgerComparison

    def __init__(self, store: Store, archive_url: str, keyring: Keyring) -> None:
        super().__init__(store, Archive(store, archive_url, keyring), LedgerComparison(store, keyring))
