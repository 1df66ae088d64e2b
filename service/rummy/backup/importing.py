"""Checks one record of a backup, and writes it."""

from collections import Counter

from rummy.archive.restore_game import bring_back
from rummy.backup import records
from rummy.backup.restoring import NotRestored, Repair, restore_log
from rummy.ledger import backup as ledgers
from rummy.proofs.chain import canonical
from rummy.proofs.keyring import Keyring
from rummy.rules.table.events import Json
from rummy.rules.table.evolve import replay
from rummy.store import keyspace
from rummy.store.api_keys import ApiKey, ApiKeys
from rummy.store.attempts import Attempt, attempts_of, merge_attempts
from rummy.store.entries import pack_head
from rummy.store.game import Game
from rummy.store.log import EventLog
from rummy.store.redis.connection import Store
from rummy.verify.bundles import read_bundle
from rummy.verify.documents import Unreadable
from rummy.verify.verifier import verify
from rummy.webhooks.endpoints import import_endpoint


def import_record(log: EventLog, keyring: Keyring, record: Json, repair: Repair, now: int) -> str:
    """Says what became of it, or raises `NotRestored`."""
    store = log.store
    # Before the MAC, since the verifier can name the event at fault.
    game = _verified_game(record, keyring) if record.get("kind") == records.GAME else None
    if not records.is_ours(record, keyring):
        raise NotRestored("It was changed after the backup was made.")
    if game:
        result = restore_log(log, keyring, game, repair, now)
        _import_attempts(log, keyring, game, record["attempts"])
        return result
    match record["kind"]:
        case records.API_KEY:
            return _import_key(store, keyring, ApiKey(**record["key"]))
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


def _import_attempts(log: EventLog, keyring: Keyring, game: Game, attempts: list[Attempt]) -> None:
    """An archived game stays where it is, unless the backup has something to add."""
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
