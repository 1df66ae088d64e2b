"""Keeps the SQLite archive in one file, and its write-ahead log away from any other.

SQLite applies whatever `-wal` file lies beside a database, and so corrupts a copy that was put in its place. Each
write therefore ends by emptying the log into the file. For a crash between the two, each write also leaves two stamps
in the database's header: the one that it found, and a new one. A log belongs to a file whose stamp it holds.
"""

import secrets
import sqlite3
import struct
from contextlib import closing, suppress
from pathlib import Path

from rummy.settings import SetupError

# These layouts are in https://sqlite.org/fileformat2.html.
_HEADER = struct.Struct(">18xB41xI4xI")  # the write version, user_version and application_id
_WAL_HEADER = struct.Struct(">8xI4x8s8x")  # the page size and the salt
_FRAME_HEADER = struct.Struct(">I4x8s8x")  # the page's number and the salt
_WAL_MODE = 2


def stamp(connection: sqlite3.Connection) -> None:
    """Stamps the transaction that is open."""
    [found] = connection.execute("PRAGMA user_version").fetchone()
    connection.execute(f"PRAGMA application_id = {found}")
    connection.execute(f"PRAGMA user_version = {1 + secrets.randbelow(2**31 - 1)}")


def checkpoint(connection: sqlite3.Connection) -> None:
    """Empties the log into the file. If a long query or a full disk prevents that, a later write does it."""
    [usual] = connection.execute("PRAGMA busy_timeout").fetchone()
    connection.execute("PRAGMA busy_timeout = 200")
    with suppress(sqlite3.OperationalError):
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    connection.execute(f"PRAGMA busy_timeout = {usual}")


def remove(file: Path) -> None:
    """Has SQLite apply and delete the log, which stays behind if the last processes close the file together."""
    if _wal_of(file).exists():
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True)) as connection:
            connection.execute("PRAGMA user_version")


def refuse_stray(file: Path) -> None:
    """Raises SetupError if the log beside the file was written for another.

    Call it before this process connects: reading the file releases the process's locks on it.
    """
    wal = _wal_of(file)
    with suppress(OSError):  # There is no log, or SQLite will report what is wrong.
        if not wal.stat().st_size:
            return
        before, stamps = _stamp_in_file(file), _stamps_in_log(wal)
        # A stamp that changes meanwhile shows that another process is using the two together.
        if (before is None or (stamps and before not in stamps)) and before == _stamp_in_file(file):
            raise SetupError(
                f"{wal} was written for another file than the {file.name} that is there now. "
                f"Stop whatever has the archive open. If the log is still there, put its own file back, "
                f"or else delete {wal.name} and {file.name}-shm."
            )


def _wal_of(file: Path) -> Path:
    return Path(f"{file.resolve()}-wal")


def _stamp_in_file(file: Path) -> int | None:
    """Returns None for a file that can have no log: one that is missing, or is a copy made by VACUUM INTO."""
    with suppress(FileNotFoundError, struct.error), file.open("rb") as opened:
        mode, stamp, _ = _HEADER.unpack(opened.read(_HEADER.size))
        return stamp if mode == _WAL_MODE else None
    return None


def _stamps_in_log(wal: Path) -> set[int]:
    stamps: set[int] = set()
    with wal.open("rb") as opened, suppress(struct.error):  # which marks the end of the log
        page_size, salt = _WAL_HEADER.unpack(opened.read(_WAL_HEADER.size))
        while True:
            page, frame_salt = _FRAME_HEADER.unpack(opened.read(_FRAME_HEADER.size))
            content = opened.read(page_size)
            if page == 1 and frame_salt == salt:  # Frames with another salt are left from an earlier use of the file.
                stamps.update(_HEADER.unpack_from(content)[1:])
    return stamps
