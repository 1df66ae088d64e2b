"""Moves games that ended long enough ago to the archive. Its due set holds the shards' names, and not games."""

import logging
import time
from contextlib import suppress

from rummy import metrics
from rummy.archive import waiting
from rummy.archive.archive_game import BATCH, Fate, archive_games
from rummy.disk import disk_problem
from rummy.referee import Referee
from rummy.store import keyspace
from rummy.store.due import DueSet
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.scripts import even_if_full
from rummy_worker.jobs.due_game import GameGone

logger = logging.getLogger(__name__)

ARCHIVE = "archive"

# Also in the first shard's due set: the daily search for ended games that are not yet waiting, as those of release 1.0.
_SCAN = "scan"
_SCAN_EVERY_MS = 86_400_000
_MIN_WAIT_MS, _MAX_WAIT_MS = 1000, 60_000
_FAULT_RETRY_MS = 3_600_000
_RETRY_SECONDS = 1


def schedule_archiving(referee: Referee) -> None:
    """Tries until Redis takes it, since a worker outlasts an outage. Each job then says when the next is due."""
    while True:
        with suppress(StoreUnavailable):
            return _schedule(referee)
        time.sleep(_RETRY_SECONDS)


def _schedule(referee: Referee) -> None:
    if referee.log.archive.is_configured:
        for name in (_SCAN, *keyspace.SHARDS):
            _set_due(referee, name, referee.clock())
    else:
        referee.store.batch([("DEL", _due_key(shard)) for shard in keyspace.SHARDS])


def archive(referee: Referee, name: str) -> None:
    if name not in (_SCAN, *keyspace.SHARDS):
        raise GameGone
    if name == _SCAN:
        waiting.add_from_indexes(referee.store)
        for shard in keyspace.SHARDS:
            _set_due(referee, shard, referee.clock())
        _set_due(referee, name, referee.clock() + _SCAN_EVERY_MS)
    else:
        _archive_a_batch(referee, name)


def _archive_a_batch(referee: Referee, shard: str) -> None:
    delay = referee.settings.archive_after * 1000
    latest, wait = referee.clock() - delay, min(max(delay, _MIN_WAIT_MS), _MAX_WAIT_MS)
    # The last of a disk is kept for Redis, which exits if it cannot write.
    file = referee.log.archive.file
    ids = [] if file and disk_problem(file.parent) else waiting.waiting_since(referee.store, shard, latest, BATCH)
    fates = archive_games(referee.log, referee.keyring, ids, latest, referee.settings.min_replicas) if ids else {}
    for id, fate in fates.items():
        if fate is Fate.BUSY or fate.is_fault:
            waiting.put_off(referee.store, id, latest + (_FAULT_RETRY_MS if fate.is_fault else wait))
        if fate.is_fault:
            metrics.count("job_failures", ARCHIVE)
            logger.error("A game cannot be archived", extra={"fields": {"game": id, "cause": f"It {fate.value}."}})
    # Shards that have caught up fall due together, and so share a job.
    now = referee.clock()
    _set_due(referee, shard, now if len(ids) == BATCH else now - now % wait + wait)


def _set_due(referee: Referee, name: str, when: int) -> None:
    # A worker does this as it starts, which it must be able to do while Redis is full.
    referee.store.call(*even_if_full("ZADD", _due_key(name), when, name))
    if when <= referee.clock():
        DueSet(ARCHIVE, _shard(name)).announce(referee.store)


def _due_key(name: str) -> str:
    return DueSet(ARCHIVE, _shard(name)).key


def _shard(name: str) -> str:
    return keyspace.SHARDS[0] if name == _SCAN else name
