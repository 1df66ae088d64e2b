"""Puts a verified log back. A stored log is only ever extended or, if it is damaged, set aside whole."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from rummy.archive.restore_game import bring_back
from rummy.on_append import projection_writes
from rummy.proofs.keyring import Keyring
from rummy.rules.table.events import Event
from rummy.rules.table.evolve import replay
from rummy.store.checking import caught_up
from rummy.store.entries import head_is_ours
from rummy.store.game import Game, empty_game
from rummy.store.games import read_game
from rummy.store.idempotency import forget_requests_after
from rummy.store.log import Append, AppendResult, EventLog, LogPage
from rummy.store.outages import restore_writes
from rummy.webhooks.cursors import move_cursor, read_cursor

RestoreResult = Literal["restored", "extended", "present", "ahead", "replaced", "rolled_back"]


class NotRestored(Exception):
    """Says why one record was left out."""


class Repair(NamedTuple):
    """What may be done to a damaged log."""

    replace: bool = False
    roll_back: bool = False


def restore_log(log: EventLog, keyring: Keyring, backup: Game, repair: Repair, now: int) -> RestoreResult:
    last_seq = log.highest_seq(backup.id)  # asked first, since the log may grow
    stored = read_game(log, keyring, backup.id) or empty_game(backup.id)
    if stored.damage or last_seq > stored.state.version:
        return _replace(log, keyring, stored, last_seq, backup, repair, now)

    _require_one_history(stored.events, backup.events)
    if len(stored.events) >= len(backup.events):
        return "present" if len(stored.events) == len(backup.events) else "ahead"
    if stored.archived:
        bring_back(log, keyring, backup.id)
    # First, or a worker would send webhooks for all that happened before the backup.
    move_cursor(log.store, backup.id, backup.state.version)
    _append(log, stored, backup, now)
    return "extended" if stored.events else "restored"


def _replace(
    log: EventLog, keyring: Keyring, stored: Game, last_seq: int, backup: Game, repair: Repair, now: int
) -> RestoreResult:
    id = backup.id
    if not repair.replace:
        reason = stored.damage.reason if stored.damage else "Events were deleted from its end."
        raise NotRestored(f"The stored log is damaged. {reason} To set it aside, use --replace-damaged {id}.")

    if stored.head and head_is_ours(id, stored.stored_head, keyring):
        signed = stored.head
        last_seq = max(last_seq, signed["seq"])
        if signed["seq"] > backup.state.version:
            backup = _with_later_events(log, keyring, backup, stored.stored_head, signed["seq"])
        elif backup.events[signed["seq"] - 1]["hash"] != signed["hash"]:
            raise NotRestored(f"The stored head is signed for another event {signed['seq']}. The log was left alone.")
    version = backup.state.version
    if last_seq > version and not repair.roll_back:
        raise NotRestored(
            f"The damaged log reached event {last_seq}, and only {version} can be restored. "
            "Use a later backup, or give up the rest with --allow-rollback."
        )

    if stored.archived:
        # It was counted as it stood when it was archived, and must not be counted again.
        counted = backup.events[:last_seq] if last_seq else backup.events
        bring_back(log, keyring, id, from_backup=replace(backup, state=replay(counted), events=counted))
    if not log.set_aside(stored, now):
        raise NotRestored("The stored log changed meanwhile. Import again.")
    if last_seq > version:
        forget_requests_after(log.store, id, version)
    move_cursor(log.store, id, min(read_cursor(log.store, id) or version, version))
    _append(log, empty_game(id), backup, now)
    return "rolled_back" if last_seq > version else "replaced"


def _with_later_events(log: EventLog, keyring: Keyring, backup: Game, stored_head: bytes, signed_seq: int) -> Game:
    """Keeps the stored events that follow the backup's, if they lead to the signed head."""
    version = backup.state.version
    entries = log.read(backup.id, after=version, limit=signed_seq - version).entries
    later = caught_up(backup, LogPage(stored_head, signed_seq, entries), keyring)
    return replace(later, events=[*backup.events, *later.events]) if later else backup


def _require_one_history(stored: Sequence[Event], backup: Sequence[Event]) -> None:
    for ours, theirs in zip(stored, backup, strict=False):
        if ours["hash"] != theirs["hash"]:
            raise NotRestored(f"The stored log differs from the backup's at event {ours['seq']}. It was left alone.")


def _append(log: EventLog, stored: Game, backup: Game, now: int) -> None:
    missing = replace(backup, events=backup.events[stored.state.version :])
    writes = [*projection_writes(stored, missing, now), *restore_writes(backup, now)]
    if log.append(Append(stored, missing, writes)) is not AppendResult.APPENDED:
        raise NotRestored("The stored log changed meanwhile. Import again.")
