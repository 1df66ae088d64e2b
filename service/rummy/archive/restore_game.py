"""Brings games from the archive to Redis: for a late ruling, or because Redis was put back to an earlier time.

The archive numbers each shard's copies, and Redis keeps the last copy that it has been compared with. A restored
Redis has an old one, so it finds exactly the games that ended or were amended after its backup was made.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from rummy.archive.archive import ArchivedLog, ArchiveUnavailable, returns_key
from rummy.archive.copies import Copy
from rummy.ledger.enter_game import LEDGER
from rummy.ledger.purges import remove_again
from rummy.ledger.stored import Ledger, LedgerDamaged
from rummy.listing import index
from rummy.on_append import projection_writes
from rummy.pacing import without_queueing
from rummy.proofs.keyring import Keyring
from rummy.store import keyspace
from rummy.store.attempts import merge_attempts, readable
from rummy.store.due import ARCHIVE, DueSet, archive_writes, bring_forward, play_writes
from rummy.store.entries import unpack_head
from rummy.store.game import Game, empty_game
from rummy.store.idempotency import forget_requests_after
from rummy.store.log import Append, AppendResult, only_if
from rummy.store.log_check import caught_up
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.exchange import reconnections
from rummy.store.redis.scripts import Write, even_if_full
from rummy.webhooks.messages import restore_cursor

logger = logging.getLogger(__name__)

_MAX_ATTEMPTS = 25
_AWAY_SECONDS = 30  # for so long after the archive has failed, not even a new break makes a request wait for it


def bring_back(log: ArchivedLog, keyring: Keyring, id: str) -> None:
    """Puts an archived game in Redis, unless it is there. A damaged log comes back as it is, unlisted."""
    store, returns = log.store, returns_key(id[0])
    for _ in range(_MAX_ATTEMPTS):
        # If the game came back, took a ruling and left again while we held this copy, the count would show it.
        returns_seen = store.call("GET", returns) or b""
        if log.read_in_redis(id, limit=1).exists or (copy := log.archive.read(id)) is None:
            return
        writes = [Write("INCR", [returns])]
        if game := _game_in(copy, keyring):
            writes += [*index.index_writes(game), restore_cursor(id, game.state.version), *archive_writes(game)]
        merge_attempts(store, id, readable(copy.attempts))
        if log.put_back(id, copy.page(), [only_if(returns_seen, "GET", returns)], writes):
            return
    raise StoreUnavailable("Too many games are coming back from the archive at once")


def adopt_if_ahead(log: ArchivedLog, keyring: Keyring, copy: Copy, now: int) -> None:
    """Gives Redis's log the signed events that only the archive has.

    If the two logs differ, Redis's is set aside. The game then reads as damaged if the ledger has that log's ending.
    """
    for _ in range(_MAX_ATTEMPTS):
        page = log.read_in_redis(copy.id)
        if not page.exists or list(copy.entries) == page.entries[: len(copy.entries)]:
            return
        before, archived = caught_up(empty_game(copy.id), page, keyring), _game_in(copy, keyring)
        if not (before and archived):
            return
        writes = []
        if page.entries != list(copy.entries[: page.length]):
            writes = index.removal_writes(before) + play_writes(archived, now)
            if not log.set_aside(before, now):
                continue
            logger.error("A log differed from the archive's, and was set aside", extra={"fields": {"game": copy.id}})
            shared = sum(ours == theirs for ours, theirs in zip(page.entries, copy.entries, strict=False))
            forget_requests_after(log.store, copy.id, shared)
            before = empty_game(copy.id)
        after = replace(archived, events=archived.events[before.state.version :])
        merge_attempts(log.store, copy.id, readable(copy.attempts))
        if log.append(Append(before, after, writes + projection_writes(before, after, now))) != AppendResult.CONFLICT:
            return
    raise StoreUnavailable("Too many writers want this game at once")


def _game_in(copy: Copy, keyring: Keyring) -> Game | None:
    """Returns the game if its log is sound, whatever became of the columns beside it."""
    return caught_up(empty_game(copy.id), copy.page(), keyring)


class CatchUp:
    """Brings Redis up to the archive: when a process first uses a shard, and again after each break with Redis.

    Requests wait for one try. If the archive is away they go on without it, and only the workers keep trying.
    """

    def __init__(self, log: ArchivedLog, keyring: Keyring, clock: Callable[[], int]) -> None:
        self._log, self._keyring, self._clock = log, keyring, clock
        self._done_at: dict[str, int] = {}  # by shard, the count of reconnections when the last run began
        self._failed_at: int | None = None  # that count, if the archive was away for the last run
        self._away_until = -math.inf
        self._locks = {shard: threading.Lock() for shard in keyspace.SHARDS}

    def is_done(self, shard: str) -> bool:
        return not self._log.archive.is_configured or self._done_at.get(shard) == reconnections.count

    def is_due(self, shard: str) -> bool:
        is_away = self._failed_at == reconnections.count or time.monotonic() < self._away_until
        return not self.is_done(shard) and not is_away

    def wait(self, seconds: float) -> bool:
        """Waits for each run that holds up requests. Returns False if one takes longer than that."""
        for lock in self._locks.values():
            if not lock.acquire(timeout=seconds):
                return False
            lock.release()
        return True

    def run_if_due(self, shard: str) -> bool:
        """Returns whether it was due."""
        if is_due := self.is_due(shard):
            with self._locks[shard], without_queueing(), suppress(ArchiveUnavailable):
                if self.is_due(shard):  # another request may have done it while this one waited
                    self.run(shard)
        return is_due

    def run_where_due(self) -> None:
        for shard in keyspace.SHARDS:
            self.run_if_due(shard)

    def run(self, shard: str) -> None:
        began_at = reconnections.count
        try:
            self._compare_new_copies(shard)
        except ArchiveUnavailable:
            self._failed_at, self._away_until = began_at, time.monotonic() + _AWAY_SECONDS
            raise
        self._done_at[shard], self._failed_at, self._away_until = began_at, None, -math.inf

    def _compare_new_copies(self, shard: str) -> None:
        log, key = self._log, keyspace.in_shard(shard, "archive:compared")
        number, _, game = (log.store.call("GET", key) or b"").decode(errors="replace").partition(" ")
        if (database := log.archive.in_use(shard)) is None:
            return
        compared = int(number) if number.isdecimal() else 0
        if compared and database.game_copied_as(shard, compared) != game:
            # The archive was put back. It may lack games that Redis has, and have given their numbers to others.
            bring_forward(log.store, DueSet(ARCHIVE, shard), self._clock(), later_than=self._clock())
            log.store.call("DEL", key)
            compared = 0
        while rows := database.copied_after(shard, compared):
            kept = [row for row in rows if row[2] and row[3]]
            self._compare(shard, [row for row in kept if keyspace.is_game_id(row[1]) and row[1][0] == shard])
            compared, game = rows[-1][:2]
            log.store.call(*even_if_full("SET", key, f"{compared} {game}"))

    def _compare(self, shard: str, rows: Sequence[tuple[int, str, str, bytes]]) -> None:
        log, absent = self._log, dict[str, dict[str, bytes]]()
        for (_, id, app, head), in_redis in zip(rows, log.stored_heads([row[1] for row in rows]), strict=True):
            if not in_redis:
                absent.setdefault(app, {})[id] = head
            elif in_redis != head and (copy := log.archive.database.read([id]).get(id)):
                adopt_if_ahead(log, self._keyring, copy, self._clock())
        if absent:
            log.archive.start_using(shard)  # so that a process which lacks the archive denies none of these
        key, now = DueSet(LEDGER, shard).key, self._clock()
        for app, heads in absent.items():
            log.store.batch([even_if_full("ZADD", key, "NX", now, id) for id in self._not_in_ledger(app, heads)])
            remove_again(log.store, app, [*log.ledger.purged(app, [*heads])])

    def _not_in_ledger(self, app: str, heads: dict[str, bytes]) -> list[str]:
        """Returns the games whose last event has no entry, and so may call for one."""
        entered = set()
        with suppress(LedgerDamaged):
            ledger = Ledger(self._log.store, self._keyring, str(app), heads)
            entered = {entry["hash"] for entry in ledger.entries_of(*heads)}
        signed = ((id, unpack_head(id, head)) for id, head in heads.items() if isinstance(head, bytes))
        return [id for id, head in signed if head and head["hash"] not in entered]
