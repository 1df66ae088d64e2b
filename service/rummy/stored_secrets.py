"""Refuses stores that were written under a secret which this process lacks, since their games would look damaged.

Each store records the key id of every secret that a process has started with. While those are all known, a start reads
nothing else. Otherwise the stored data decides, so a secret that was mistyped once, and signed nothing, blocks nobody.
The data also decides for a store from before release 1.2, which has no record.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import TYPE_CHECKING

import orjson

from rummy.archive.archive import ArchivedLog
from rummy.ledger.stored import ledger_key_ids
from rummy.proofs.keyring import KEY_ID_BYTES, MAC_BYTES, key_id_of
from rummy.referee import Referee
from rummy.settings import SetupError
from rummy.store import keyspace
from rummy.store.entries import unpack_head
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.scripts import even_if_full
from rummy.webhooks.endpoints import export_endpoints

if TYPE_CHECKING:
    from rummy.archive.database import Database

SECRETS_KEY = "rummy:{apps}:secrets"
_HEADS_A_TRIP = 1000


@contextmanager
def checking_secrets(referee: Referee) -> Iterator[None]:
    """Refuses before the block, which may migrate the archive, and records this process's secret after it."""
    log, known = referee.log, {*referee.keyring.public_keys, *referee.settings.lost_secrets}
    database = _database(log)
    in_archive = None if database else set[str]()
    try:
        in_redis = {key_id.decode(errors="replace") for key_id in log.store.call("SMEMBERS", SECRETS_KEY)}
        used = {referee.keyring.key_id} | in_redis
        if database:
            with suppress(StoreUnavailable):  # An archive that is away is checked at the next start.
                recorded = database.recorded_secrets()
                used |= recorded
                if not recorded or not used <= known:
                    used |= _require_known(_key_ids_in_archive(database), known, "The archive")
                # An archive that shares no secret with this process or its Redis is another service's, even if empty.
                if recorded.isdisjoint(known | in_redis):
                    _require_known(sorted(recorded), known, "The archive")
                in_archive = recorded
        if not in_redis or not used <= known:
            used |= _require_known(_key_ids_in_redis(log), known, "This Redis")
        yield
        with suppress(StoreUnavailable):  # A store that cannot be written to gets nothing under this secret either.
            if not used <= in_redis:
                record_in_redis(referee, used)
            if in_archive is not None and not used <= in_archive and (database := _database(log)):
                database.record_secrets(used)
    except StoreUnavailable as outage:
        raise SetupError(f"{outage}.") from None
    finally:
        log.archive.close()


def record_in_redis(referee: Referee, key_ids: Collection[str]) -> None:
    referee.store.call(*even_if_full("SADD", SECRETS_KEY, *key_ids))


def forget_retired_secrets(referee: Referee) -> bool:
    """Takes the retired secrets off both stores' records. False, and changes nothing, if either still needs one."""
    log, retired = referee.log, referee.keyring.retired_ids
    database = log.archive.in_use()
    # Redis is read on both sides of the archive, since a game may move either way meanwhile.
    in_archive = _key_ids_in_archive(database) if database else ()
    if any(key_id in retired for key_id in chain(_key_ids_in_redis(log), in_archive, _key_ids_in_redis(log))):
        return False
    if database:
        database.forget_secrets(retired)
    referee.store.call("SREM", SECRETS_KEY, *retired)
    return True


def _database(log: ArchivedLog) -> "Database | None":
    archive = log.archive
    return archive.database if archive.is_configured and (not archive.file or archive.file.exists()) else None


def _require_known(key_ids: Iterable[str], known: set[str], store: str) -> set[str]:
    found = set()
    for key_id in key_ids:
        if key_id not in known:
            raise SetupError(
                f"{store} was written under another secret (key {key_id}). If it is this service's, give that secret "
                "in RUMMY_SECRET, or in RUMMY_RETIRED_SECRETS until `rummy reseal` has finished; "
                f"if the secret is lost, set RUMMY_LOST_SECRETS={key_id}."
            )
        found.add(key_id)
    return found


def _key_ids_in_redis(log: ArchivedLog) -> Iterator[str]:
    """Yields those of the ledgers, the API keys, the webhooks and the games."""
    # A ledger outlives games that were purged. An id that was never recorded is damage, which must stop no start.
    yield from (key_id for key_id in ledger_key_ids(log.store) if log.store.call("SISMEMBER", SECRETS_KEY, key_id))
    for record in log.store.call("HVALS", keyspace.API_KEYS):
        if record[MAC_BYTES:].startswith(b"{"):
            yield key_id_of(record)
    for webhook in export_endpoints(log.store):
        with suppress(ValueError, TypeError, KeyError):
            yield bytes.fromhex(orjson.loads(webhook["endpoint"])["key_id"])[:KEY_ID_BYTES].hex()
            yield webhook["stamp"][: 2 * KEY_ID_BYTES]
    games = log.ids_with_head()
    while batch := list(islice(games, _HEADS_A_TRIP)):
        for stored in log.stored_heads(batch):
            yield from _key_id_of_head(stored)


def _key_ids_in_archive(database: "Database") -> Iterator[str]:
    for head, *macs in database.signed_columns():
        yield from _key_id_of_head(head)
        # The rows of a game that ended before a rotation may be written after it.
        if all(isinstance(mac, bytes) and len(mac) == MAC_BYTES for mac in macs):
            yield from _if_equal(*map(key_id_of, macs))


def _key_id_of_head(stored: object) -> Iterator[str]:
    if isinstance(stored, bytes) and (head := unpack_head("", stored)):
        yield from _if_equal(head["key_id"], key_id_of(stored[-MAC_BYTES:]))


def _if_equal(key_id: str, again: str) -> Iterator[str]:
    """Yields an id that was stored twice, unless the two differ. That is damage to one game, and must stop no start."""
    if key_id == again:
        yield key_id
