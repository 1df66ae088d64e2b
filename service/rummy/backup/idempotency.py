"""The idempotency records in a backup, without which a creation or a ruling would take effect again after a restore.

Moves' records are left out. There is one for nearly every move, and `expected_turn` already makes a late retry safe.
"""

from collections.abc import Iterator
from itertools import islice

from rummy.proofs.chain import from_base64url, to_base64url
from rummy.proofs.keyring import MAC_BYTES
from rummy.rules.table.events import Json
from rummy.store import keyspace
from rummy.store.entries import HASH_BYTES
from rummy.store.idempotency import EventRange
from rummy.store.log import EventLog

IDEMPOTENCY = "idempotency"

_KEYS_IN_A_READ = 1000


def export_idempotency(log: EventLog) -> Iterator[Json]:
    """Yields the records of requests that API keys sent. Call it after the games, so that none of theirs is missed."""
    keys = log.store.scan(keyspace.in_shard("?", "once:*"))
    while page := list(islice(keys, _KEYS_IN_A_READ)):
        for key, stored in zip(page, log.store.batch([("GET", key) for key in page]), strict=True):
            if stored and not _is_of_moves(stored) and (expires := log.store.call("PEXPIRETIME", key)) > 0:
                last_hash = _last_hash(log, stored)
                if last_hash != "":
                    value = to_base64url(stored)
                    yield {"kind": IDEMPOTENCY, "key": key, "value": value, "expires": expires, "hash": last_hash}


def import_idempotency(log: EventLog, record: Json, now: int) -> str:
    """Restores a record, unless it has expired or the request's events are not in the store."""
    stored = from_base64url(record["value"])
    if record["expires"] <= now or _last_hash(log, stored) != record["hash"]:
        return "lapsed"
    return "restored" if log.store.call("SET", record["key"], stored, "NX", "PXAT", record["expires"]) else "present"


def _is_of_moves(stored: bytes) -> bool:
    """Says whether a record is of a seat's move, which names no API key, or of the moves that a batch had refused."""
    result = stored[MAC_BYTES:]
    return result.startswith(b"{") or (len(result.split()) == len(EventRange._fields) and _names_a_game(result))


def _last_hash(log: EventLog, stored: bytes) -> str | None:
    """Returns the hash of the last event that a request led to: None if it led to none, and "" if the log lacks it."""
    if not _names_a_game(result := stored[MAC_BYTES:]):
        return None
    game, _first_seq, last_seq, *_ = result.decode().split()
    entries = log.read(game, after=int(last_seq) - 1, limit=1).entries
    return entries[0][:HASH_BYTES].hex() if entries else ""


def _names_a_game(result: bytes) -> bool:
    return keyspace.is_game_id(result.partition(b" ")[0].decode(errors="replace"))
