"""Copies ended games to the archive at once, and drops them from Redis later.

A crash at any step leaves each game whole in one store, or in both.
"""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from rummy.archive.archive import ArchivedLog, WrittenMeanwhile, id_key, returns_key
from rummy.archive.copies import Copy, copy_of
from rummy.archive.restore_game import adopt_if_ahead
from rummy.ledger.enter_game import LEDGER, enter_game
from rummy.ledger.purges import remove_again
from rummy.ledger.results import results_key
from rummy.ledger.stored import LedgerDamaged
from rummy.listing import index
from rummy.proofs.keyring import Keyring
from rummy.rules.table.times import read_time
from rummy.store.attempts import attempts_key, joined_attempts, stored_attempts
from rummy.store.due import ARCHIVE, DueSet
from rummy.store.game import Game
from rummy.store.games import read_game_or_purge
from rummy.store.log import only_if
from rummy.store.redis.scripts import Write
from rummy.webhooks.messages import all_queued, drop_cursor

BATCH = 50  # games to a transaction


class ArchiveOutcome(Enum):
    """What became of one game. Each value ends the sentence "The game ..."."""

    ARCHIVED = "has left Redis for the archive"
    COPIED = "is in the archive, and stays in Redis for now"
    NOT_DUE = "has not ended"
    BUSY = "is changing, or waits for a worker or a restore"
    PURGED = "is purged, and waits for a worker to remove it"
    DAMAGED = "has a damaged log"
    LEDGER_DAMAGED = "belongs to an app whose ledger is damaged"
    MISCOPIED = "did not read back from the archive as it was written"

    @property
    def is_fault(self) -> bool:
        return self in (ArchiveOutcome.DAMAGED, ArchiveOutcome.LEDGER_DAMAGED, ArchiveOutcome.MISCOPIED)


class _Ready(NamedTuple):
    game: Game
    entries: list[bytes]
    attempts: list[list[bytes]]  # each seat's list in Redis
    copy: Copy


def archive_games(
    log: ArchivedLog, keyring: Keyring, ids: Sequence[str], now: int, keep_ms: int, replicas: int
) -> dict[str, ArchiveOutcome]:
    """Copies games of one shard, and drops those whose last event is `keep_ms` old. The rest fall due when it is."""
    database = log.archive.start_using(ids[0][0])
    # The archive is read before Redis, so that a slow writer cannot put an older log over a newer one.
    stored = database.read(ids)
    prepared = {id: _prepare(log, keyring, id, stored.get(id), now) for id in ids}
    outcomes = {id: ArchiveOutcome.BUSY if isinstance(each, _Ready) else each for id, each in prepared.items()}
    ready = {id: each for id, each in prepared.items() if isinstance(each, _Ready)}
    if changed := [each.copy for id, each in ready.items() if not _holds(log, stored.get(id), each)]:
        try:
            database.write(changed, stored)
        except WrittenMeanwhile:
            return outcomes
        written = database.read([copy.id for copy in changed])
        for copy in changed:
            if not _holds(log, found := written.get(copy.id), ready[copy.id]):
                del ready[copy.id]
                if not found or found.log.get("revision") in (None, copy.log["revision"]):
                    outcomes[copy.id] = ArchiveOutcome.MISCOPIED

    for id, each in ready.items():
        game, leaves_at = each.game, read_time(each.game.state.at) + keep_ms
        if leaves_at <= now or game.archived:
            outcomes[id] = _drop(log, keyring, each, database.id, replicas)
        elif log.write_if_unmoved(id, game.stored_head, [DueSet.of_game(ARCHIVE, id).add(id, leaves_at)]):
            outcomes[id] = ArchiveOutcome.COPIED
    return outcomes


def _prepare(log: ArchivedLog, keyring: Keyring, id: str, old: Copy | None, now: int) -> _Ready | ArchiveOutcome:
    """Makes the game's rows. A game that has left Redis is due only because a move was refused since."""
    if old:
        adopt_if_ahead(log, keyring, old, now)
    page = log.read(id)
    game = read_game_or_purge(log, keyring, id, page)
    if game and game.purged:
        remove_again(log.store, game.state.app, [id])
        return ArchiveOutcome.PURGED
    if game and game.damage:
        return ArchiveOutcome.DAMAGED
    if not (game and game.state.ended):
        log.write_if_unmoved(id, page.stored_head, [DueSet.of_game(ARCHIVE, id).remove(id)])
        return ArchiveOutcome.NOT_DUE
    seats = range(len(game.state.players))
    _, attempts = stored_attempts(log.store, id, seats)
    earlier = old.attempts if old and old.is_ours(keyring) else []
    copy = copy_of(game, page.entries, joined_attempts(earlier, seats, attempts))
    return _Ready(game, page.entries, attempts, copy.with_macs(keyring))


def _holds(log: ArchivedLog, stored: Copy | None, ready: _Ready) -> bool:
    """Whether the stored rows are sound, and say what these would. The MAC covers all but the entries."""
    if stored is None or stored.log.get("mac") != ready.copy.log["mac"]:
        return False
    return list(stored.entries) == ready.entries and not log.archive.fault_in(stored)


def _drop(log: ArchivedLog, keyring: Keyring, ready: _Ready, archive_id: str, replicas: int) -> ArchiveOutcome:
    """Deletes all that Redis has of the game, once the ledger can show if the archive ever loses it."""
    game, id = ready.game, ready.game.id
    if not all_queued(log.store, id):
        return ArchiveOutcome.BUSY
    try:
        enter_game(log, keyring, game, replicas)
    except LedgerDamaged:
        return ArchiveOutcome.LEDGER_DAMAGED
    writes: list[Write] = [only_if(archive_id.encode(), "GET", id_key(id[0]))]
    keys = [attempts_key(id, seat) for seat in range(len(ready.attempts))]
    for key, stored in zip(keys, ready.attempts, strict=True):
        # A full list drops its oldest, so its length alone would not show a new one.
        writes += [only_if(len(stored), "LLEN", key), only_if(stored[-1] if stored else b"", "LINDEX", key, -1)]
    writes += [*index.removal_writes(game), Write("DEL", [*keys, results_key(id)]), drop_cursor(id)]
    writes += [DueSet.of_game(kind, id).remove(id) for kind in (LEDGER, ARCHIVE)]
    if game.archived:  # these lists may be the ones that `bring_back` has just filled, so it must start again
        writes.append(Write("INCR", [returns_key(id[0])]))
    return ArchiveOutcome.ARCHIVED if log.remove(game, writes) else ArchiveOutcome.BUSY
