"""What Redis keeps of retired secrets, by key id: when each was retired, and the public keys that outlive them."""

import math
from collections.abc import Iterator
from typing import TypedDict

from rummy.proofs.keyring import Keyring
from rummy.store.macs import add_mac, checked_body
from rummy.store.redis.connection import Store, in_pairs
from rummy.store.redis.scripts import even_if_full

# A secret's tokens are good for games that were created before its score. The current secret has none, or infinity.
_RETIRED_AT = "rummy:{apps}:retired"
PUBLIC_KEYS = "rummy:{apps}:public-keys"
PUBLIC_KEY_USE = "public-key"


class ExportedKey(TypedDict):
    key_id: str
    public_key: str | None  # in hex
    retired_at: int | None


def record_start(store: Store, keyring: Keyring, now: int) -> None:
    """Records that a process starts to serve under the current secret, which retires the others unless they were."""
    if keyring.retired_ids:
        retired = [even_if_full("ZADD", _RETIRED_AT, "LT", now, key_id) for key_id in keyring.retired_ids]
        store.batch([even_if_full("ZADD", _RETIRED_AT, "+inf", keyring.key_id), *retired])
    elif _retired_at(store, keyring.key_id) is not None:
        store.call(*even_if_full("ZREM", _RETIRED_AT, keyring.key_id))


def record_tokens(store: Store, keyring: Keyring, created_at: int) -> None:
    """Keeps the current secret's tokens good for a game, though a process that was restarted first has retired it."""
    if keyring.retired_ids:
        store.call("ZADD", _RETIRED_AT, "XX", "GT", created_at + 1, keyring.key_id)


def was_retired_by(store: Store, key_id: str, time: int) -> bool:
    retired_at = _retired_at(store, key_id)
    return retired_at is not None and retired_at <= time


def is_rotated_to(store: Store, keyring: Keyring) -> bool:
    """Whether the service has been started with this current secret beside a retired one."""
    return _retired_at(store, keyring.key_id) == math.inf


def keep_public_key(store: Store, keyring: Keyring, key_id: str, public_key: bytes) -> None:
    store.call("HSET", PUBLIC_KEYS, key_id, add_mac(keyring, PUBLIC_KEY_USE, public_key, key_id.encode()))


def published_keys(store: Store, keyring: Keyring) -> dict[str, bytes]:
    """Returns the keys that check receipts and checkpoints: the current, the retired, and those of dropped secrets."""
    return keyring.public_keys | _kept_keys(store, keyring)


def export_retired_keys(store: Store, keyring: Keyring) -> Iterator[ExportedKey]:
    kept = _kept_keys(store, keyring)
    scored = in_pairs(store.call("ZRANGE", _RETIRED_AT, "(-inf", "(+inf", "BYSCORE", "WITHSCORES"))
    times = {key_id.decode(errors="replace"): int(float(time)) for key_id, time in scored}
    for key_id in sorted(kept | times):
        public_key = kept[key_id].hex() if key_id in kept else None
        yield {"key_id": key_id, "public_key": public_key, "retired_at": times.get(key_id)}


def import_retired_key(store: Store, keyring: Keyring, record: ExportedKey) -> bool:
    """Stores what a backup holds of a retired secret. Returns whether any of it was new."""
    key_id, public_key, retired_at = record["key_id"], record["public_key"], record["retired_at"]
    is_new = False
    if public_key and key_id not in _kept_keys(store, keyring):
        keep_public_key(store, keyring, key_id, bytes.fromhex(public_key))
        is_new = True
    if retired_at and key_id != keyring.key_id:
        is_new |= bool(store.call("ZADD", _RETIRED_AT, "LT", "CH", retired_at, key_id))
    return is_new


def _kept_keys(store: Store, keyring: Keyring) -> dict[str, bytes]:
    stored = sorted(in_pairs(store.call("HGETALL", PUBLIC_KEYS)))
    checked = ((key_id, checked_body(keyring, PUBLIC_KEY_USE, record, key_id)) for key_id, record in stored)
    return {key_id.decode(): public_key for key_id, public_key in checked if public_key}


def _retired_at(store: Store, key_id: str) -> float | None:
    score = store.call("ZSCORE", _RETIRED_AT, key_id)
    return None if score is None else float(score)
