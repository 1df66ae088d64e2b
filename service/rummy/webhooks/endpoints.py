"""Where an app wants its webhooks. Redis holds each record behind a MAC, and no signing secret."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

import orjson

from rummy.proofs.keyring import MAC_BYTES, Keyring
from rummy.rules.table.refusal import Refusal
from rummy.store import keyspace
from rummy.store.idempotency import KEEP_SECONDS
from rummy.store.macs import add_mac, checked_body, rewrite_records
from rummy.store.redis.connection import Store, in_pairs
from rummy.store.redis.scripts import Script, even_if_full

MAX_ENDPOINTS = 10

_NO_MASK = bytes(32).hex()
_ADD = Script("endpoint_add")
_REPLACE = Script("endpoint_replace")


class Endpoint(NamedTuple):
    id: str
    app: str
    url: str
    events: list[str]
    created_at: str
    key_id: str  # of the secret that its signing key is derived from, so that a rotation does not change it
    disabled_at: str | None = None
    mask: str = _NO_MASK  # XORed with the derived key, so that the signing secret can outlive its first secret

    @property
    def has_older_signing_secret(self) -> bool:
        """Whether its signing secret was first derived from another secret than `key_id`'s."""
        return self.mask != _NO_MASK

    def signing_key(self, keyring: Keyring) -> bytes:
        key = keyring.derive(self.key_id, "webhook-secret", f"{self.app} {self.id}")
        if key is None:
            raise Refusal("not_found", "The secret behind this webhook has been withdrawn. Create it again.")
        return _xor(key, bytes.fromhex(self.mask))

    def under_current_secret(self, keyring: Keyring) -> "Endpoint":
        """Returns the endpoint with the same signing secret, which then needs no retired secret."""
        moved = self._replace(key_id=keyring.key_id, mask=_NO_MASK)
        return moved._replace(mask=_xor(moved.signing_key(keyring), self.signing_key(keyring)).hex())

    def secret(self, keyring: Keyring) -> str:
        return f"whsec_{b64encode(self.signing_key(keyring)).decode()}"


class ExportedEndpoint(TypedDict):
    stamp: str  # the MAC, in hex
    endpoint: str  # JSON


class Endpoints:
    """One app's endpoints."""

    def __init__(self, store: Store, keyring: Keyring, app: str) -> None:
        self._store, self._keyring, self._app, self._key = store, keyring, app, _key_of(app)

    def add(self, endpoint: Endpoint) -> None:
        """Adds an endpoint, unless it has been added before, even if it has since been deleted."""
        stored = _stored(self._store, self._key)
        unreadable = sum(self._read(id, record) is None for id, record in stored.items())
        keys = [self._key, self._tombstone(endpoint.id)]
        # The app is marked as having webhooks before the write, in case of a crash, and after, in case of a `delete`.
        _hook(self._store, self._app, "SADD")
        if not self._store.call(*_ADD(keys, [endpoint.id, self._pack(endpoint), MAX_ENDPOINTS + unreadable])):
            raise Refusal("limit_reached", f"An app has at most {MAX_ENDPOINTS} webhooks. Delete one first.")
        _hook(self._store, self._app, "SADD")

    def get(self, id: str) -> Endpoint | None:
        return self._read(id, self._store.call("HGET", self._key, id))

    def is_stored(self, id: str) -> bool:
        """Says whether there is a record of that id, even one that this process cannot read."""
        return bool(self._store.call("HEXISTS", self._key, id))

    def list(self) -> list[Endpoint]:
        endpoints = filter(None, (self._read(id, record) for id, record in _stored(self._store, self._key).items()))
        return sorted(endpoints, key=lambda endpoint: (endpoint.created_at, endpoint.id))

    def replace(self, endpoint: Endpoint) -> None:
        self._store.call(*_REPLACE([self._key], [endpoint.id, self._pack(endpoint)]))

    def reseal(self) -> Sequence[str]:
        """Stores each endpoint under the current secret. Returns the ids of those that fail their check."""

        def resealed(id: bytes, stored: bytes) -> bytes | None:
            endpoint = self._read(id.decode(errors="replace"), stored)
            return self._pack(endpoint) if endpoint else None

        return rewrite_records(self._store, self._key, resealed)

    def delete(self, id: str) -> None:
        self._store.call("SET", self._tombstone(id), "", "EX", KEEP_SECONDS)
        self._store.call("HDEL", self._key, id)
        _unhook_if_idle(self._store, self._app)

    def await_replicas(self, replicas: int) -> None:
        """Returns once that many replicas have every change made so far, to the endpoints and to the shards' lists."""
        if replicas:
            shards = (keyspace.in_shard(shard, "confirmations") for shard in keyspace.SHARDS)
            for counter in (keyspace.of_app(self._app, "confirmations"), *shards):
                self._store.call_and_replicate(even_if_full("INCR", counter), replicas)

    def _tombstone(self, id: str) -> str:
        return keyspace.of_app(self._app, f"deleted-webhook:{id}")

    def _pack(self, endpoint: Endpoint) -> bytes:
        body = orjson.dumps(endpoint.under_current_secret(self._keyring)._asdict())
        return add_mac(self._keyring, "webhook", body)

    def _read(self, id: str, stored: bytes | None) -> Endpoint | None:
        endpoint = _unpack(self._keyring, stored)
        return endpoint if endpoint and (endpoint.app, endpoint.id) == (self._app, id) else None


def export_endpoints(store: Store) -> Iterator[ExportedEndpoint]:
    """Yields every app's records as they are stored. They hold no secret."""
    for app in apps_with_webhooks(store):
        for _, stored in sorted(_stored(store, _key_of(app)).items()):
            yield {"stamp": stored[:MAC_BYTES].hex(), "endpoint": stored[MAC_BYTES:].decode(errors="replace")}


def import_endpoint(store: Store, keyring: Keyring, record: ExportedEndpoint) -> bool:
    """Stores a record and returns True, unless a sound one is there. Raises ValueError for a forged one."""
    try:
        stored = bytes.fromhex(record["stamp"]) + record["endpoint"].encode()
    except (KeyError, TypeError, AttributeError, ValueError):
        raise ValueError("A webhook's record is incomplete.") from None
    endpoint = _unpack(keyring, stored)
    if endpoint is None:
        raise ValueError("A webhook's record was changed, or was made under a secret that this service lacks.")
    is_new = Endpoints(store, keyring, endpoint.app).get(endpoint.id) is None
    if is_new:
        store.call("HSET", _key_of(endpoint.app), endpoint.id, stored)
    _hook(store, endpoint.app, "SADD")
    return is_new


def rebuild_hooked(store: Store) -> None:
    """Makes each shard's set of apps with webhooks agree with the records. Safe on a running service."""
    apps = apps_with_webhooks(store)
    for app in apps:
        _hook(store, app, "SADD")
    listed = store.batch([("SMEMBERS", keyspace.hooked_apps(shard)) for shard in keyspace.SHARDS])
    for app in {app.decode(errors="replace") for shard in listed for app in shard}.difference(apps):
        _unhook_if_idle(store, app)


def _xor(one: bytes, other: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(one, other, strict=True))


def _key_of(app: str) -> str:
    return keyspace.of_app(app, "webhooks")


def apps_with_webhooks(store: Store) -> list[str]:
    before, after = _key_of("*").split("*")
    return sorted({key.removeprefix(before).removesuffix(after) for key in store.scan(_key_of("*"))})


def _stored(store: Store, key: str) -> dict[str, bytes]:
    reply = store.call("HGETALL", key)
    return {id.decode(errors="replace"): record for id, record in in_pairs(reply)}


def _unpack(keyring: Keyring, stored: bytes | None) -> Endpoint | None:
    body = checked_body(keyring, "webhook", stored)
    endpoint = Endpoint(**orjson.loads(body)) if body else None
    return endpoint if endpoint and endpoint.key_id in keyring.public_keys else None


def _hook(store: Store, app: str, command: str) -> None:
    store.batch([(command, keyspace.hooked_apps(shard), app) for shard in keyspace.SHARDS])


def _unhook_if_idle(store: Store, app: str) -> None:
    if not store.call("EXISTS", _key_of(app)):
        _hook(store, app, "SREM")
        if store.call("EXISTS", _key_of(app)):
            _hook(store, app, "SADD")
