"""What a process checks of the archive before it starts."""

import os

from rummy.archive.archive import Archive, ArchivedLog
from rummy.settings import SetupError
from rummy.store.redis.connection import StoreUnavailable


def check_archive(log: ArchivedLog) -> list[str]:
    """Refuses the wrong archive, or none, and migrates the right one. One that is only away gets a warning."""
    try:
        _check(log.archive)
    except StoreUnavailable as outage:
        return [f"{outage}. Archived games get 503 until it is back."] if log.archive.is_configured else []
    finally:
        log.archive.close()
    return []


def _check(archive: Archive) -> None:
    used = archive.id_in_redis()
    if not archive.is_configured:
        if used:
            raise SetupError("This Redis has moved games to an archive. Set RUMMY_ARCHIVE_URL to name it.")
        return
    if archive.file and not archive.file.exists():
        if used:
            raise SetupError(
                f"This Redis has moved games to an archive, and there is none at {archive.file}. "
                "Put it back, or set RUMMY_ARCHIVE_URL to name it."
            )
        if not os.access(archive.file.parent, os.W_OK):
            raise SetupError(f"Cannot make the archive in {archive.file.parent}. Change RUMMY_ARCHIVE_URL.")
    # It is made before any game ends, so that it records whose it is, and every copy of the data directory has it.
    found = archive.id_in_database() or archive.database.upgrade(create=not used)
    if used and found != used:
        raise SetupError(f"This Redis has moved games to archive {used}, and RUMMY_ARCHIVE_URL names another.")
