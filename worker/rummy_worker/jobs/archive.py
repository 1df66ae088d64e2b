"""Copies ended games to the archive, drops them from Redis when their time is up, and keeps the two stores in step."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from rummy import metrics
from rummy.archive.archive_game import BATCH, ArchiveOutcome, archive_games
from rummy.disk import disk_problem
from rummy.referee import Referee
from rummy.store import due, keyspace
from rummy.store.due import ARCHIVE, DueSet
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.scripts import even_if_full
from rummy_worker.jobs.due_game import GameGone

logger = logging.getLogger(__name__)

_WATCH_SECONDS = 2
_NEARLY_FULL = 0.9  # of maxmemory


def archive(referee: Referee, id: str) -> None:
    """Archives the game, and in the same transaction the others of its shard that are due."""
    if not keyspace.is_game_id(id):
        raise GameGone
    others = due.games_in(referee.store, DueSet.of_game(ARCHIVE, id), referee.clock(), BATCH)
    _archive(referee, list({id, *others}), referee.settings.archive_after * 1000)


def watch_archive(referee: Referee) -> None:
    """Starts a thread for the work that cannot be a job, since rq takes none while Redis is full."""
    if referee.log.archive.is_configured:
        threading.Thread(target=_keep_watching, args=(referee,), name="archive-watch", daemon=True).start()


def _keep_watching(referee: Referee) -> None:
    while True:
        for shard in keyspace.SHARDS:
            for step in (_make_room, _keep_in_step):
                try:
                    with suppress(StoreUnavailable):
                        step(referee, shard)
                except Exception:
                    logger.exception("The watch on the archive has failed")
        time.sleep(_WATCH_SECONDS)


def _keep_in_step(referee: Referee, shard: str) -> None:
    referee.catch_up.run(shard)
    # Games that are due later than this were given their time under a longer RUMMY_ARCHIVE_AFTER.
    now, longest = referee.clock(), referee.settings.archive_after * 1000 + 2 * due.MAX_DELAY_MS
    due.bring_forward(referee.store, DueSet(ARCHIVE, shard), now, later_than=now + longest)


def _make_room(referee: Referee, shard: str) -> None:
    """Drops games before their time while Redis is nearly full, since a full Redis stops all play."""
    store, due_set, staying = referee.store, DueSet(ARCHIVE, shard), set[str]()
    while store.memory_in_use(due_set.key) > _NEARLY_FULL:
        first = due.games_in(store, due_set, "+inf", len(staying) + BATCH)
        if not (ids := [id for id in first if id not in staying][:BATCH]):
            return
        logger.warning("Redis is nearly full, so ended games leave it early", extra={"fields": {"games": len(ids)}})
        if len(left := _archive(referee, ids, keep_ms=0)) < len(ids):
            return  # the other shards take their turn, so that the oldest games go first
        staying.update(left)


def _archive(referee: Referee, ids: Sequence[str], keep_ms: int) -> list[str]:
    """Returns the games that must be tried again."""
    log, now, left = referee.log, referee.clock(), []
    # The last of a disk is kept for Redis, which exits if it cannot write.
    if log.archive.file and (problem := disk_problem(log.archive.file.parent)):
        raise StoreUnavailable(problem)
    for id, outcome in archive_games(log, referee.keyring, ids, now, keep_ms, referee.settings.min_replicas).items():
        if outcome.is_fault:
            metrics.count("job_failures", ARCHIVE)
            logger.error("A game cannot be archived", extra={"fields": {"game": id, "cause": f"It {outcome.value}."}})
        if outcome.is_fault or outcome in (ArchiveOutcome.BUSY, ArchiveOutcome.PURGED):
            wait_ms = due.LEASE_MS if outcome is ArchiveOutcome.BUSY else due.MAX_DELAY_MS
            referee.store.call(*even_if_full("ZADD", DueSet.of_game(ARCHIVE, id).key, "XX", now + wait_ms, id))
            left.append(id)
    return left
