"""Moves ended games from Redis to the archive. A crash at any step leaves each game whole in one store, or in both."""

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from redis.exceptions import ResponseError

from rummy.archive.copies import Copy
from rummy.archive.copying import copy_of
from rummy.archive.handle import WrittenMeanwhile, id_key
from rummy.archive.restore_game import bring_back
from rummy.archive.waiting import archive_writes, stop_waiting
from rummy.ledger.damage import LedgerDamaged
from rummy.ledger.due_games import LEDGER
from rummy.ledger.entering import enter_game
from rummy.ledger.results import results_key
from rummy.proofs.keyring import Keyring
from rummy.rules.table.times import read_time
from rummy.stats import archiving
from rummy.store.attempts import attempts_key, stored_attempts
from rummy.store.checking import caught_up
from rummy.store.due import DueSet
from rummy.store.game import Game, empty_game
from rummy.store.log import EventLog, LogPage, only_if
from rummy.store.redis.scripts import Write
from rummy.webhooks.cursors import all_queued, drop_cursor

if TYPE_CHECKING:
    from rummy.archive.database import Database

BATCH = 50  # games to a transaction


class Fate(Enum):
    """What became of one game. Each value ends the sentence "The game ..."."""

    ARCHIVED = "was archived"
    NOT_DUE = "is not due"
    BUSY = "is changing, or waits for a worker, a rebuild or a restore"
    DAMAGED = "has a damaged log"
    LEDGER_DAMAGED = "belongs to an app whose ledger is damaged"
    UNCOUNTED = "cannot be counted until `rummy rebuild` has mended the tallies"
    DIVERGED = "is in the archive with events that Redis does not have"
    MISCOPIED = "did not read back from the archive as it was written"

    @property
    def is_fault(self) -> bool:
        return self not in (Fate.ARCHIVED, Fate.NOT_DUE, Fate.BUSY)


class _Ready(NamedTuple):
    game: Game
    entries: list[bytes]
    attempts: list[list[bytes]]  # by seat
    copy: Copy


def archive_games(log: EventLog, keyring: Keyring, ids: Sequence[str], latest: int, replicas: int) -> dict[str, Fate]:
    """The games are of one shard. Only those that have ended, with no event after the time `latest`, are moved."""
    database = log.archive.start_using(ids[0][0])
    # Before Redis is read, so that a writer that has been overtaken cannot put an older log over a newer one.
    seen = database.read(ids)
    prepared = {id: _prepare(log, keyring, id, seen.get(id), latest, replicas) for id in ids}
    fates = {id: each if isinstance(each, Fate) else Fate.BUSY for id, each in prepared.items()}
    if ready := [each for each in prepared.values() if isinstance(each, _Ready)]:
        try:
            database.write([each.copy for each in ready], seen)
        except WrittenMeanwhile:
            return fates
        fates |= _check_and_remove(log, database, ready)
    return fates


def _prepare(log: EventLog, keyring: Keyring, id: str, old: Copy | None, latest: int, replicas: int) -> _Ready | Fate:
    page = log.read_in_redis(id)
    if not page.exists and old and any(stored_attempts(log.store, id, range(len(old.seats)))[1]):
        # A move was refused after the game had left. The game comes back, to take the record of that with it.
        if caught_up(empty_game(id), log.page_of(old), keyring) is None:
            return Fate.DAMAGED
        bring_back(log, keyring, id)
        page = log.read_in_redis(id)
    if not page.exists:
        log.write_if_unmoved(id, b"", [stop_waiting(id)])
        return Fate.NOT_DUE
    if (game := caught_up(empty_game(id), page, keyring)) is None:
        return Fate.DAMAGED
    if not game.state.ended or read_time(game.state.at) > latest:
        log.write_if_unmoved(id, game.stored_head, archive_writes(game) or [stop_waiting(id)])
        return Fate.NOT_DUE
    if has_diverged(log, keyring, old, page):
        return Fate.DIVERGED

    try:
        if not (all_queued(log.store, id) and archiving.hand_over(log, game)):
            return Fate.BUSY
        # Last, since its wait for replicas then covers the tallies, which are on the same server.
        enter_game(log, keyring, game, replicas)
    except LedgerDamaged:
        return Fate.LEDGER_DAMAGED
    except (ResponseError, ValueError, LookupError, TypeError):
        return Fate.UNCOUNTED
    _, attempts = stored_attempts(log.store, id, range(len(game.state.players)))
    return _Ready(game, page.entries, attempts, copy_of(game, page.entries, attempts).with_macs(keyring))


def has_diverged(log: EventLog, keyring: Keyring, copy: Copy | None, in_redis: LogPage) -> bool:
    """Whether the archive has signed events that Redis lacks, even if the columns beside them were edited."""
    if copy is None or list(copy.entries) == in_redis.entries[: len(copy.entries)]:
        return False
    return caught_up(empty_game(copy.id), log.page_of(copy)._replace(fault=None), keyring) is not None


def _check_and_remove(log: EventLog, database: "Database", ready: list[_Ready]) -> dict[str, Fate]:
    stored = database.read([each.game.id for each in ready])
    fates, checked = {}, []
    for each in ready:
        copy = stored.get(each.game.id)
        if copy and copy.log.get("revision") not in (None, each.copy.log["revision"]):
            fates[each.game.id] = Fate.BUSY
        elif (
            copy and copy.log == each.copy.log and list(copy.entries) == each.entries and not log.archive.fault_in(copy)
        ):
            checked.append(each)
        else:
            fates[each.game.id] = Fate.MISCOPIED
    removed = log.remove_all([(each.game, _removal_writes(each, database.id)) for each in checked])
    return fates | {
        each.game.id: Fate.ARCHIVED if gone else Fate.BUSY for each, gone in zip(checked, removed, strict=True)
    }


def _removal_writes(ready: _Ready, archive_id: str) -> list[Write]:
    id, shard = ready.game.id, ready.game.id[0]
    conditions = [only_if(archive_id.encode(), "GET", id_key(shard))]
    keys = [attempts_key(id, seat) for seat in range(len(ready.attempts))]
    for key, stored in zip(keys, ready.attempts, strict=True):
        # A full list drops its oldest, so its length alone would not show a new one.
        conditions += [only_if(len(stored), "LLEN", key), only_if(stored[-1] if stored else b"", "LINDEX", key, -1)]
    return [
        *conditions,
        *archiving.removal_writes(ready.game),
        Write("DEL", [*keys, results_key(id)]),
        DueSet(LEDGER, shard).remove(id),
        drop_cursor(id),
        stop_waiting(id),
    ]
