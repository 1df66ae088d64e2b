"""The archive's queries. A database that fails, or is not the one that Redis names, raises `ArchiveUnavailable`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from sqlalchemy import (
    BindParameter,
    Connection,
    Executable,
    Row,
    bindparam,
    delete,
    func,
    insert,
    inspect,
    select,
    text,
    union,
    update,
)
from sqlalchemy.exc import DBAPIError, IntegrityError, SQLAlchemyError

from rummy.archive import migrations
from rummy.archive.archive import ArchiveUnavailable, WrittenMeanwhile
from rummy.archive.copies import Columns, Copy
from rummy.archive.engines import Postgres, Sqlite
from rummy.archive.tables import copies, games, identity, logs, seats, secrets

T = TypeVar("T")

_IDS: BindParameter[Sequence[str]] = bindparam("ids", expanding=True)
_IDENTITY = select(identity.c.id)
_GAMES = select(games).where(games.c.id.in_(_IDS))
_SEATS = select(seats).where(seats.c.game.in_(_IDS))
_LOGS = select(logs).where(logs.c.game.in_(_IDS))
_REWRITE_LOG = update(logs).where(logs.c.game == bindparam("id"), logs.c.revision == bindparam("seen"))
_LAST_NUMBER = select(func.coalesce(func.max(copies.c.number), 0)).where(copies.c.shard == bindparam("shard"))
_IDS_A_QUERY = 1000


class Database:
    def __init__(self, engine: Sqlite | Postgres) -> None:
        self.engine = engine
        self.id = ""  # the one that every transaction must find

    def upgrade(self, *, create: bool) -> str | None:
        """Brings the tables up to date, and gives the archive's id. None if there are none, unless it makes them."""
        with _as_outage():
            if create:
                return self.engine.run_alone(migrations.upgrade)
            revision = self.engine.run(migrations.stored_revision, writes=False)
            if revision == migrations.LATEST:
                return str(self.engine.run(lambda connection: connection.scalar(_IDENTITY), writes=False))
            return self.engine.run_alone(migrations.upgrade) if revision else None

    def rows(self, statement: Executable) -> Sequence[Row[Any]]:
        return self._run(lambda connection: connection.execute(statement).all())

    def read(self, ids: Sequence[str]) -> dict[str, Copy]:
        """Returns the copies of those games that are in the archive, all as they stood at one moment."""

        def read(connection: Connection) -> list[Sequence[Columns]]:
            return [connection.execute(query, {"ids": ids}).mappings().all() for query in (_GAMES, _SEATS, _LOGS)]

        game_rows, seat_rows, log_rows = self._run(read)
        game_of, log_of = {row["id"]: row for row in game_rows}, {row["game"]: row for row in log_rows}
        seats_of = defaultdict(list)
        for row in seat_rows:
            seats_of[row["game"]].append(row)
        return {id: Copy(id, game_of.get(id, {}), seats_of[id], log_of.get(id, {})) for id in game_of | log_of}

    def write(self, new: Sequence[Copy], seen: dict[str, Copy]) -> None:
        """Writes all or none of one shard's copies, and only over those that `read` gave."""

        def write(connection: Connection) -> None:
            ids = [copy.id for copy in new]
            for id in ids:
                if id in seen and (old := seen[id].log):
                    connection.execute(delete(logs).where(logs.c.game == id, logs.c.revision == old["revision"]))
            with _unless_written_meanwhile():
                _number(connection, ids)
                connection.execute(insert(logs), [copy.log for copy in new])
            _replace_games_and_seats(connection, new)

        self._run(write, writes=True)

    def rewrite(self, new: Sequence[Copy], seen: dict[str, Copy]) -> None:
        """Writes other rows for the same logs. A game that was written or deleted since `read` gave it is left so."""

        def rewrite(connection: Connection) -> None:
            kept = []
            for copy in new:
                values = {name: copy.log[name] for name in ("revision", "head", "mac", "attempts")}
                where = {"id": copy.id, "seen": seen[copy.id].log["revision"]}
                if connection.execute(_REWRITE_LOG, values | where).rowcount:
                    kept.append(copy)
            if kept:
                _replace_games_and_seats(connection, kept)

        self._run(rewrite, writes=True)

    def delete(self, ids: Sequence[str]) -> None:
        """Deletes the games' rows. Each shard that loses any takes a number, so that Redis can tell if they return."""

        def delete_rows(connection: Connection) -> None:
            deleted: dict[str, str] = {}  # a game of each shard
            for column in (logs.c.game, games.c.id, seats.c.game):
                deleted |= {id[0]: id for id in connection.scalars(select(column).where(column.in_(ids)))}
                connection.execute(delete(column.table).where(column.in_(ids)))
            with _unless_written_meanwhile():
                for id in sorted(deleted.values()):
                    _number(connection, [id])

        self._run(delete_rows, writes=True)

    def game_copied_as(self, shard: str, number: int) -> str | None:
        query = select(copies.c.game).where(copies.c.shard == shard, copies.c.number == number)
        return next((game for (game,) in self.rows(query)), None)

    def copied_after(self, shard: str, number: int) -> list[tuple[int, str, str, bytes]]:
        """Returns the next copies in order, each as its number, and its game's id, app and present head.

        The last two are None for a game that has been deleted.
        """
        query = select(copies.c.number, copies.c.game, games.c.app, logs.c.head)
        query = query.outerjoin(games, games.c.id == copies.c.game).outerjoin(logs, logs.c.game == copies.c.game)
        query = query.where(copies.c.shard == shard, copies.c.number > number)
        return [tuple(row) for row in self.rows(query.order_by(copies.c.number).limit(200))]

    def game_ids(self) -> Iterator[list[str]]:
        """Yields the id of every archived game, in order and in batches."""
        after = ""
        while True:
            pages = (
                select(id.label("id")).where(id > after).order_by(id).limit(_IDS_A_QUERY).subquery().select()
                for id in (games.c.id, logs.c.game)
            )
            if not (ids := [id for (id,) in self.rows(union(*pages).order_by("id").limit(_IDS_A_QUERY))]):
                return
            yield ids
            after = ids[-1]

    def count(self) -> int:
        return int(self.rows(select(func.count()).select_from(games))[0][0])

    def forget_secrets(self, key_ids: Sequence[str]) -> None:
        statement = delete(secrets).where(secrets.c.key_id.in_(key_ids))
        self._run(lambda connection: connection.execute(statement), writes=True)

    # The next three run before the archive is migrated or known to be ours, so they do not check its id.

    def recorded_secrets(self) -> set[str]:
        return {key_id for (key_id,) in self._rows_if_made("secrets", select(secrets))}

    def record_secrets(self, key_ids: Iterable[str]) -> None:
        statement = text("INSERT INTO secrets VALUES (:key_id) ON CONFLICT DO NOTHING")
        rows = [{"key_id": key_id} for key_id in sorted(key_ids)]
        with _as_outage():
            self.engine.run(lambda connection: connection.execute(statement, rows), writes=True)

    def signed_columns(self) -> Iterator[Sequence[Any]]:
        """Yields each game's stored head and the MACs of its two rows."""
        query = select(logs.c.game, logs.c.head, logs.c.mac, games.c.mac).outerjoin(games, games.c.id == logs.c.game)
        page, after = query.order_by(logs.c.game).limit(_IDS_A_QUERY), ""
        while rows := self._rows_if_made("logs", page.where(logs.c.game > after)):
            yield from (row[1:] for row in rows)
            after = rows[-1][0]

    def _rows_if_made(self, table: str, statement: Executable) -> Sequence[Row[Any]]:
        def read(connection: Connection) -> Sequence[Row[Any]]:
            return connection.execute(statement).all() if inspect(connection).has_table(table) else []

        with _as_outage():
            return self.engine.run(read, writes=False)

    def _run(self, work: Callable[[Connection], T], *, writes: bool = False) -> T:
        def checked(connection: Connection) -> T:
            if connection.scalar(_IDENTITY) != self.id:
                raise ArchiveUnavailable("RUMMY_ARCHIVE_URL names another archive than the one that this Redis uses")
            return work(connection)

        with _as_outage():
            return self.engine.run(checked, writes=writes)


def _replace_games_and_seats(connection: Connection, new: Sequence[Copy]) -> None:
    ids = [copy.id for copy in new]
    connection.execute(delete(games).where(games.c.id.in_(ids)))
    connection.execute(delete(seats).where(seats.c.game.in_(ids)))
    connection.execute(insert(games), [copy.game for copy in new])
    connection.execute(insert(seats), [seat for copy in new for seat in copy.seats])


def _number(connection: Connection, ids: Sequence[str]) -> None:
    """Gives games of one shard its next numbers. Of two writers the second fails, so numbers commit in order."""
    shard = ids[0][0]
    last = connection.execute(_LAST_NUMBER, {"shard": shard}).scalar_one()
    numbered = [{"number": number, "game": id} for number, id in enumerate(ids, last + 1)]
    connection.execute(insert(copies).values(shard=shard), numbered)


@contextmanager
def _unless_written_meanwhile() -> Iterator[None]:
    try:
        yield
    except IntegrityError:
        raise WrittenMeanwhile from None


@contextmanager
def _as_outage() -> Iterator[None]:
    try:
        yield
    except (SQLAlchemyError, OSError) as error:
        # Only the driver's first line: the rest may quote the statement's values.
        cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
        raise ArchiveUnavailable(f"The archive is unavailable: {cause}") from None
