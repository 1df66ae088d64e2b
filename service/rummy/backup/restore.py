"""Checks each record of a backup, and writes it. A stored log is only ever extended or, if damaged, set aside whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from rummy.archive.archive import ArchivedLog
from rummy.archive.restore_game import bring_back
from rummy.backup import idempotency, ledgers, records
from rummy.on_append import projection_writes
from rummy.proofs.chain import canonical
from rummy.proofs.keyring import Keyring
from rummy.rules.decider import replay
from rummy.rules.table.events import Event, Json
from rummy.store import keyspace
from rummy.store.api_keys import ApiKey, ApiKeys
from rummy.store.attempts import Attempt, attempts_of, merge_attempts
from rummy.store.entries import head_is_ours, pack_head
from rummy.store.game import Game, empty_game
from rummy.store.games import read_log
from rummy.store.idempotency import forget_requests_after
from rummy.store.log import Append, AppendResult, LogPage
from rummy.store.log_check import caught_up
from rummy.store.outages import restore_writes
from rummy.store.redis.connection import Store
from rummy.store.retired_keys import import_retired_key
from rummy.verify.bundles import read_bundle
from rummy.verify.documents import Unreadable
from rummy.verify.game import verify
from rummy.webhooks.endpoints import import_endpoint
from rummy.webhooks.messages import move_cursor, read_cursor

RestoreResult = Literal["restored", "extended", "present", "ahead", "replaced", "rolled_back"]


class NotRestored(Exception):
    """Says why one record was left out."""


class Repair(NamedTuple):
    """What may be done to a damaged log."""

    replace: bool = False
    roll_back: bool = False


def restore_log(log: ArchivedLog, keyring: Keyring, backup: Game, repair: Repair, now: int) -> RestoreResult:
    last_seq = log.highest_seq(backup.id)  # asked first, since the log may grow
    stored = read_log(log, keyring, backup.id, log.read(backup.id)) or empty_game(backup.id)
    if stored.damage or last_seq > stored.state.version:
        return _replace(log, keyring, stored, last_seq, backup, repair, now)

    _require_one_history(stored.events, backup.events)
    if len(stored.events) >= len(backup.events):
        return "present" if len(stored.events) == len(backup.events) else "ahead"
    if stored.archived:
        bring_back(log, keyring, backup.id)
    # The webhooks' cursor moves before the append, or a worker would send the game's whole history again.
    move_cursor(log.store, backup.id, backup.state.version)
    _append(log, stored, backup, now)
    return "extended" if stored.events else "restored"


def _replace(
    log: ArchivedLog, keyring: Keyring, stored: Game, last_seq: int, backup: Game, repair: Repair, now: int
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
        bring_back(log, keyring, id)
    if not log.set_aside(stored, now):
        raise NotRestored("The stored log changed meanwhile. Import again.")
    if last_seq > version:
        forget_requests_after(log.store, id, version)
    move_cursor(log.store, id, min(read_cursor(log.store, id) or version, version))
    _append(log, empty_game(id), backup, now)
    return "rolled_back" if last_seq > version else "replaced"


def _with_later_events(log: ArchivedLog, keyring: Keyring, backup: Game, stored_head: bytes, signed_seq: int) -> Game:
    """Keeps the stored events that follow the backup's, if they lead to the signed head."""
    version = backup.state.version
    entries = log.read(backup.id, after=version, limit=signed_seq - version).entries
    later = caught_up(backup, LogPage(stored_head, signed_seq, entries), keyring)
    return replace(later, events=[*backup.events, *later.events]) if later else backup


def _require_one_history(stored: Sequence[Event], backup: Sequence[Event]) -> None:
    for ours, theirs in zip(stored, backup, strict=False):
        if ours["hash"] != theirs["hash"]:
            raise NotRestored(f"The stored log differs from the backup's at event {ours['seq']}. It was left alone.")


def _append(log: ArchivedLog, stored: Game, backup: Game, now: int) -> None:
    missing = replace(backup, events=backup.events[stored.state.version :])
    writes = [*projection_writes(stored, missing, now), *restore_writes(backup, now)]
    if log.append(Append(stored, missing, writes)) is not AppendResult.APPENDED:
        raise NotRestored("The stored log changed meanwhile. Import again.")


def import_record(log: ArchivedLog, keyring: Keyring, record: Json, repair: Repair, now: int) -> str:
    """Restores one record of a backup and says what became of it, or raises `NotRestored`."""
    store = log.store
    # A game is verified before the record's MAC is checked, since the verifier can name the event at fault.
    game = _verified_game(record, keyring) if record.get("kind") == records.GAME else None
    if not records.is_ours(record, keyring):
        raise NotRestored("It was changed after the backup was made.")
    if game and log.ledger.purged(game.state.app, [game.id]):
        return "purged"
    if game:
        result = restore_log(log, keyring, game, repair, now)
        _import_attempts(log, keyring, game, record["attempts"])
        stored = read_log(log, keyring, game.id, log.read(game.id)) if repair.roll_back else None
        if stored and log.ledger.give_up_lacking(stored):
            forget_requests_after(store, game.id, stored.state.version)
            return "rolled_back"
        return result
    match record["kind"]:
        case records.API_KEY:
            return _import_key(store, keyring, ApiKey(**record["key"]))
        case records.RETIRED_KEY:
            return "restored" if import_retired_key(store, keyring, record["retired"]) else "present"
        case records.WEBHOOK:
            try:
                return "restored" if import_endpoint(store, keyring, record["webhook"]) else "present"
            except ValueError as error:
                raise NotRestored(str(error)) from None
        case ledgers.LEDGER | ledgers.DAMAGED_LEDGER:
            try:
                return ledgers.import_ledger(store, keyring, record)
            except ValueError as error:
                raise NotRestored(str(error)) from None
        case ledgers.PURGE:
            try:
                return ledgers.import_purge(store, keyring, record)
            except ValueError as error:
                raise NotRestored(str(error)) from None
        case idempotency.IDEMPOTENCY:
            return idempotency.import_idempotency(log, record, now)
        case records.DAMAGED_GAME:
            raise NotRestored(f"It was already damaged in this backup. {record['reason']} Import an earlier one.")
    raise NotRestored("This release does not know its kind. Upgrade, and import again.")


def _verified_game(record: Json, keyring: Keyring) -> Game:
    try:
        bundle = read_bundle(record)
    except Unreadable as error:
        raise NotRestored(str(error)) from None
    report, head = verify(bundle, keyring.public_keys), bundle["head"]
    if head is None or not report.valid:
        raise NotRestored(f"It fails verification. {report.reason}")
    return Game(bundle["game"], replay(bundle["events"]), head, pack_head(head, keyring), bundle["events"])


def _import_attempts(log: ArchivedLog, keyring: Keyring, game: Game, attempts: list[Attempt]) -> None:
    """Adds the backup's refused moves. An archived game comes back to Redis only if it lacks one of them."""
    stored = attempts_of(log, game.id, range(len(game.state.players))) if attempts else []
    if Counter(map(canonical, attempts)) - Counter(map(canonical, stored)):
        bring_back(log, keyring, game.id)
        merge_attempts(log.store, game.id, attempts)


def _import_key(store: Store, keyring: Keyring, key: ApiKey) -> str:
    keys = ApiKeys(store, keyring)
    stored = keys.get(key.id)
    if stored and (stored.revoked or not key.revoked):
        return "present"
    if not stored and not key.revoked and store.call("HEXISTS", keyspace.API_KEYS, key.id):
        raise NotRestored("The stored record of this key cannot be read, and may say that it is revoked.")
    keys.save(key)
    return "revoked" if stored else "restored"
