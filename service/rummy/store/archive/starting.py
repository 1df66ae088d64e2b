"""What a process checks of the archive before it starts."""

import os

from rummy.settings import SetupError
from rummy.store import keyspace
from rummy.store.log import EventLog
from rummy.store.redis.connection import StoreUnavailable


def check_archive(log: EventLog) -> list[str]:
    """Refuses the wrong archive, or none, and migrates the right one. One that is only away gets a warning."""
    try:
        _check(log)
    except StoreUnavailable as outage:
        return [f"{outage}. Archived games get 503 until it is back."] if log.archive.is_configured else []
    finally:
        log.archive.close()
    return []


def _check(log: EventLog) -> None:
    archive, used = log.archive, log.archive.id_in_redis()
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
        return

    found = archive.database.upgrade(create=False)
    if used and found != used:
        raise SetupError(f"This Redis has moved games to archive {used}, and RUMMY_ARCHIVE_URL names another.")
    if found and not used:
        archive.database.id = found
        _adopt_if_needed(log)


def _adopt_if_needed(log: EventLog) -> None:
    """A Redis that was lost and made anew must find the archived games. One that has taken them all back need not."""
    sample = next(log.archive.database.game_ids(), [])
    if log.missing([id for id in sample if keyspace.is_game_id(id)]):
        log.archive.start_using("0")
