"""Transactions on SQLite and PostgreSQL. Under gevent, neither holds up the process's other requests."""

import atexit
import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import psycopg
from gevent.monkey import is_module_patched
from gevent.threadpool import ThreadPool
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, QueuePool, create_engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DBAPIError

from rummy.archive import wal
from rummy.settings import SetupError

T = TypeVar("T")

_CONNECTIONS = 8
_WAIT_SECONDS = 5  # for a connection, or for SQLite's lock
_STATEMENT_SECONDS = 10
_SILENCE_SECONDS = _STATEMENT_SECONDS + 2  # so that a server which is alive reports its own timeout first
_POOL = {"pool_size": _CONNECTIONS, "max_overflow": 0, "pool_timeout": _WAIT_SECONDS, "hide_parameters": True}
_MIGRATION_LOCK = int.from_bytes(b"rummy")


class Sqlite:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=QueuePool, **_POOL)
        # sqlite3 knows nothing of gevent, so it runs in real threads. The hub's own are left for name lookups.
        self._threads = ThreadPool(_CONNECTIONS) if is_module_patched("threading") else None
        # The last connection to close removes the write-ahead log.
        atexit.register(self.close)

    def run(self, work: Callable[[Connection], T], *, writes: bool) -> T:
        def transaction() -> T:
            with connection.begin():
                if writes:
                    connection.exec_driver_sql("PRAGMA synchronous = FULL")
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                result = work(connection)
                if writes:
                    wal.stamp(driver)
            if writes:
                wal.checkpoint(driver)
            return result

        def outcome() -> T | Exception:
            # gevent would print the traceback of whatever its thread raises.
            try:
                return transaction()
            except Exception as error:
                return error

        with self._engine.connect() as connection:
            self._require_same_file(connection)
            driver: Any = connection.connection.driver_connection
            result: T | Exception = self._threads.apply(outcome) if self._threads is not None else outcome()
        if isinstance(result, Exception):
            raise result
        return result

    def run_alone(self, work: Callable[[Connection], T]) -> T:
        """Runs a migration, and makes the file if there is none."""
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
        """Refuses a file that was deleted or replaced. SQLite would go on writing to it, and lose those games."""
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
    """Keeps nothing in a session between transactions, since a pooler such as PgBouncer shares sessions."""

    def __init__(self, url: str) -> None:
        parameters = _parameters_of(url)
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: _connect(parameters),
            pool_pre_ping=True,
            **_POOL,
        )
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")
        event.listen(self._engine, "handle_error", _reconnect_if_read_only)

    def run(self, work: Callable[[Connection], T], *, writes: bool) -> T:
        with (self._engine if writes else self._snapshots).begin() as connection:
            # The second limit frees the locks of a transaction whose connection has gone silent.
            connection.exec_driver_sql(
                f"SET LOCAL statement_timeout = '{_STATEMENT_SECONDS}s';"
                f"SET LOCAL idle_in_transaction_session_timeout = '{_SILENCE_SECONDS}s'"
            )
            if writes:  # Redis drops a game once this commit returns, so the commit must be on the disk.
                connection.exec_driver_sql(
                    "SELECT set_config('synchronous_commit', 'on', true) "
                    "WHERE current_setting('synchronous_commit') = 'off'"
                )
            return work(connection)

    def run_alone(self, work: Callable[[Connection], T]) -> T:
        """Runs a migration, for as long as it takes."""
        try:
            with self._engine.begin() as connection:
                driver: Any = connection.connection.driver_connection
                connection.detach()  # so that the pool never lends out a connection with no timeout
                driver.timeout = None
                connection.exec_driver_sql("SET LOCAL statement_timeout = 0")
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
                return work(connection)
        except DBAPIError as error:
            if isinstance(error.orig, errors.InsufficientPrivilege | errors.InvalidSchemaName):
                raise SetupError(
                    f"The archive's tables cannot be made or upgraded: {error.orig.diag.message_primary}. "
                    "The user in RUMMY_ARCHIVE_URL needs CREATE on a schema in its search_path, and must own them."
                ) from None
            raise

    def close(self) -> None:
        self._engine.dispose()


class _TimedConnection(psycopg.Connection[Any]):
    """Gives up on a server that has gone silent. TCP's own limits miss a frozen server, or a proxy that is stuck.

    psycopg waits through gevent by itself, if it is imported after gevent's patch.
    """

    timeout: float | None = _SILENCE_SECONDS

    def wait(self, *args: Any, **options: Any) -> Any:
        options.setdefault("timeout", self.timeout)
        try:
            return super().wait(*args, **options)
        except errors._WaitTimeout:
            self.close()
            raise psycopg.OperationalError("The server has stopped answering") from None


def _connect(parameters: dict[str, Any]) -> _TimedConnection:
    # Behind a pooler, the next transaction may run in a session that lacks a statement which was prepared in this one.
    connection = _TimedConnection.connect(prepare_threshold=None, **parameters)
    # SQL_ASCII stores whatever bytes it is given.
    if (encoding := connection.info.parameter_status("server_encoding")) not in ("UTF8", "SQL_ASCII", None):
        connection.close()
        raise SetupError(
            f"The archive's database has the encoding {encoding}, which cannot hold every player's id. "
            "Give RUMMY_ARCHIVE_URL a database that was created with ENCODING 'UTF8'."
        )
    return connection


def _parameters_of(url: str) -> dict[str, Any]:
    """Reads the URL with libpq, as psql does. No error quotes it, since it may hold a password."""
    try:
        given = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError):
        raise SetupError("RUMMY_ARCHIVE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/NAME.") from None
    hosts = str(given.get("host", os.environ.get("PGHOST", ""))).split(",")
    # libpq takes part of a password that holds a bare @ or / for the host or the port, and its errors quote those.
    if str(given.get("port", "")).strip("0123456789,") or any("@" in h[1:] and h[0] != "/" for h in hosts if h):
        raise SetupError("RUMMY_ARCHIVE_URL has a wrong host or port. In a password, write @ as %40 and / as %2F.")
    defaults = {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", "3")}
    if len(hosts) > 1:
        defaults["target_session_attrs"] = "read-write"  # libpq would otherwise settle for a standby
    return defaults | given | {"client_encoding": "utf8"}


def _reconnect_if_read_only(context: ExceptionContext) -> None:
    """Drops connections that cannot write. They stay read-only after a failover, though a new one could write."""
    if isinstance(context.original_exception, errors.ReadOnlySqlTransaction):
        context.is_disconnect = True
