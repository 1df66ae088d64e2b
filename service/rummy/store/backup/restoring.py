"""Puts a verified log back. A stored log is only ever extended or, if it is damaged, set aside whole."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from rummy.proofs.keyring import Keyring
from rummy.rules.events import Event
from rummy.store import keyspace, log
from rummy.store.entries import head_is_ours
from rummy.store.game import Game
from rummy.store.idempotency import words_of
from rummy.store.redis.connection import Script, Store
from rummy.store.webhooks.cursors import move_cursor, read_cursor

Outcome = Literal["restored", "extended", "present", "ahead", "replaced", "rolled_back"]

_LAST_SEQ = Script("last_seq")
_SET_ASIDE = Script("set_aside")


class NotRestored(Exception):
    """Says why one record was left out."""


class Repair(NamedTuple):
    """What may be done to a damaged log."""

    replace: bool = False
    roll_back: bool = False


def restore_log(store: Store, keyring: Keyring, backup: Game, repair: Repair, now: int) -> Outcome:
    # A stream remembers its last id, even if entries were deleted from its end. Asked first, since a log may grow.
    last_seq = store.call(*_LAST_SEQ([keyspace.of_game(backup.id, "log")]))
    stored = log.read_whole(store, backup.id, keyring) or log.empty_game(backup.id)
    if stored.damage or last_seq > stored.state.version:
        return _replace(store, keyring, stored, last_seq, backup, repair, now)

    _require_one_history(stored.events, backup.events)
    if len(stored.events) >= len(backup.events):
        return "present" if len(stored.events) == len(backup.events) else "ahead"
    # First, or a worker would send webhooks for all that happened before the backup.
    move_cursor(store, backup.id, backup.state.version)
    _append(store, stored, backup, now)
    return "extended" if stored.events else "restored"


def _replace(
    store: Store, keyring: Keyring, stored: Game, last_seq: int, backup: Game, repair: Repair, now: int
) -> Outcome:
    id = backup.id
    if not repair.replace:
        reason = stored.damage.reason if stored.damage else "Events were deleted from its end."
        raise NotRestored(f"The stored log is damaged. {reason} To set it aside, use --replace-damaged {id}.")

    if stored.head and head_is_ours(id, stored.stored_head, keyring):
        signed = stored.head
        last_seq = max(last_seq, signed["seq"])
        if signed["seq"] > backup.state.version:
            backup = _with_later_events(store, keyring, backup, stored.stored_head, signed["seq"])
        elif backup.events[signed["seq"] - 1]["hash"] != signed["hash"]:
            raise NotRestored(f"The stored head is signed for another event {signed['seq']}. The log was left alone.")
    version = backup.state.version
    if last_seq > version and not repair.roll_back:
        raise NotRestored(
            f"The damaged log reached event {last_seq}, and only {version} can be restored. "
            "Use a later backup, or give up the rest with --allow-rollback."
        )

    live = [keyspace.of_game(id, name) for name in ("log", "head")]
    aside = [keyspace.of_game(id, f"set-aside:{now}:{name}") for name in ("log", "head")]
    if not store.call(*_SET_ASIDE([*live, *aside], [stored.stored_head])):
        raise NotRestored("The stored log changed meanwhile. Import again.")
    if last_seq > version:
        _forget_requests_after(store, id, version)
    move_cursor(store, id, min(read_cursor(store, id) or version, version))
    _append(store, log.empty_game(id), backup, now)
    return "rolled_back" if last_seq > version else "replaced"


def _with_later_events(store: Store, keyring: Keyring, backup: Game, stored_head: bytes, signed_seq: int) -> Game:
    """Keeps the stored events that follow the backup's, if they lead to the signed head."""
    version = backup.state.version
    entries = log.Reading(*store.call(*log.read_command(backup.id, version))).entries[: signed_seq - version]
    later = log.caught_up(backup, log.Reading(stored_head, signed_seq, b"", entries), keyring)
    return replace(later, events=[*backup.events, *later.events]) if later else backup


def _forget_requests_after(store: Store, id: str, version: int) -> None:
    """A retry of a move that was given up must be judged again, and not be told that it was made."""
    for key in store.scan(keyspace.in_shard(id[0], "once:*")):
        done = words_of(store.call("GET", key) or b"")
        if len(done) == 3 and done[0] == id.encode() and int(done[2]) > version:
            store.call("DEL", key)


def _require_one_history(stored: Sequence[Event], backup: Sequence[Event]) -> None:
    for ours, theirs in zip(stored, backup, strict=False):
        if ours["hash"] != theirs["hash"]:
            raise NotRestored(f"The stored log differs from the backup's at event {ours['seq']}. It was left alone.")


def _append(store: Store, stored: Game, backup: Game, now: int) -> None:
    missing = replace(backup, events=backup.events[stored.state.version :])
    if store.call(*log.append_command(stored, missing, None, now)) != 1:
        raise NotRestored("The stored log changed meanwhile. Import again.")
