"""Transactions on SQLite and PostgreSQL. Under gevent, neither holds up the process's other requests."""

import sqlite3
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TypeVar

import gevent
from gevent.monkey import is_module_patched
from gevent.threadpool import ThreadPool
from sqlalchemy import Connection, QueuePool, create_engine, event, make_url
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.exc import ArgumentError

from rummy.settings import SetupError

T = TypeVar("T")

_CONNECTIONS = 8
_WAIT_SECONDS = 5  # for a connection, or for SQLite's lock
_STATEMENT_SECONDS = 10
_POOL = {"pool_size": _CONNECTIONS, "max_overflow": 0, "pool_timeout": _WAIT_SECONDS, "hide_parameters": True}
_MIGRATION_LOCK = int.from_bytes(b"rummy")


class Sqlite:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=QueuePool, **_POOL)
        # sqlite3 knows nothing of gevent, so it runs in real threads. The hub's own are left for name lookups.
        self._threads = ThreadPool(_CONNECTIONS) if is_module_patched("threading") else None

    def run(self, work: Callable[[Connection], T], *, writes: bool) -> T:
        def transaction() -> T:
            with connection.begin():
                if writes:
                    connection.exec_driver_sql("PRAGMA synchronous = FULL")
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                return work(connection)

        def outcome() -> T | Exception:
            # gevent would print the traceback of whatever its thread raises.
            try:
                return transaction()
            except Exception as error:
                return error

        with self._engine.connect() as connection:
            self._require_same_file(connection)
            result: T | Exception = self._threads.apply(outcome) if self._threads is not None else outcome()
        if isinstance(result, Exception):
            raise result
        return result

    def run_alone(self, work: Callable[[Connection], T]) -> T:
        """For migrations. It makes the file if there is none."""
        if not self._path.exists():
            self._path.touch(mode=0o600)
        with self._engine.connect() as connection:
            # Large pages waste less round a packed log, and with a write-ahead log no reader waits for a writer.
            connection.exec_driver_sql("PRAGMA page_size = 16384")
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        return self.run(work, writes=True)

    def close(self) -> None:
        self._engine.dispose()

    def _require_same_file(self, connection: Connection) -> None:
        """SQLite would go on writing to a file that was deleted or replaced, and those games would be lost."""
        inode = self._path.stat().st_ino
        if connection.info.setdefault("inode", inode) != inode:
            raise OSError("Its file was replaced while it was open. Restart the service")

    def _connect(self) -> sqlite3.Connection:
        # A file that has gone must not come back as an empty one.
        uri = f"{self._path.as_uri()}?mode=rw"
        connection = sqlite3.connect(uri, _WAIT_SECONDS, uri=True, isolation_level=None, check_same_thread=False)
        connection.text_factory = lambda stored: stored.decode(errors="replace")
        return connection


class Postgres:
    """psycopg waits through gevent by itself, if it is imported after gevent's patch."""

    def __init__(self, url: str) -> None:
        try:
            address = make_url(url).set(drivername="postgresql+psycopg")
        except (ArgumentError, ValueError):
            raise SetupError("RUMMY_ARCHIVE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/NAME.") from None
        address = address.set(query={"connect_timeout": "3", "client_encoding": "utf8", **address.query})
        self._engine = create_engine(address, pool_pre_ping=True, **_POOL)
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")
        event.listen(self._engine, "connect", _limit_statements)

    def run(self, work: Callable[[Connection], T], *, writes: bool) -> T:
        # A server that has frozen enforces no timeout of its own.
        silence = TimeoutError("The server has stopped answering")
        with (
            gevent.Timeout(_STATEMENT_SECONDS + 2, silence) if is_module_patched("threading") else nullcontext(),
            (self._engine if writes else self._snapshots).begin() as connection,
        ):
            return work(connection)

    def run_alone(self, work: Callable[[Connection], T]) -> T:
        """For migrations."""
        with self._engine.begin() as connection:
            connection.exec_driver_sql("SET LOCAL statement_timeout = 0")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            return work(connection)

    def close(self) -> None:
        self._engine.dispose()


def _limit_statements(connection: DBAPIConnection, _: object) -> None:
    connection.cursor().execute(f"SET statement_timeout = '{_STATEMENT_SECONDS}s'")
    connection.commit()
