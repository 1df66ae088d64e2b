"""API keys. Redis holds each key's digest behind a MAC, so writing to Redis cannot mint one."""

import hmac
import re
import secrets
import time
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

import orjson

from rummy.proofs.keyring import Keyring
from rummy.rules.table.times import write_time
from rummy.store.keyspace import API_KEYS
from rummy.store.macs import add_mac, checked_body
from rummy.store.permissions import ROLES, Permission, read_permissions, role_with
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import even_if_full

_DAY_MS = 86_400_000
_MAX_DAYS = 36_500
_KEY = re.compile(r"rk_([0-9a-f]{12})_[0-9a-f]{48}")


class ApiKey(NamedTuple):
    id: str
    app: str
    role: str
    created_at: str
    revoked: bool
    digest: str
    # A key from before release 1.2 has none of these.
    allow: Sequence[Permission] = ()
    name: str | None = None
    expires_at: str | None = None

    @property
    def permissions(self) -> tuple[Permission, ...]:
        return tuple(self.allow) or ROLES[self.role]

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= write_time(_now())


class ApiKeys:
    def __init__(self, store: Store, keyring: Keyring, min_replicas: int = 0) -> None:
        self._store, self._keyring, self._min_replicas = store, keyring, min_replicas

    def create(self, app: str, allow: str | Iterable[str], name: str | None = None, days: float | None = None) -> str:
        """Makes a key with a role or a list of permissions, and returns it. It cannot be shown again."""
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", app):
            raise ValueError("An app's name is 1 to 64 letters, digits, dots, dashes and underscores.")
        if days is not None and not 0 < days <= _MAX_DAYS:
            raise ValueError(f"A key must expire after more than 0 days, and at most {_MAX_DAYS:,}.")
        permissions = ROLES[allow] if isinstance(allow, str) else read_permissions(allow)
        id, now = secrets.token_hex(6), _now()
        key = f"rk_{id}_{secrets.token_hex(24)}"
        record = ApiKey(id, app, role_with(permissions), write_time(now), False, _digest(key), permissions, name)
        self.save(record._replace(expires_at=write_time(now + round(days * _DAY_MS))) if days else record)
        return key

    def find(self, key: str) -> ApiKey | None:
        """Returns the key's record, unless it is unknown or revoked. It may have expired."""
        match = _KEY.fullmatch(key)
        record = self.get(match[1]) if match else None
        return record if record and not record.revoked and hmac.compare_digest(record.digest, _digest(key)) else None

    def get(self, id: str) -> ApiKey | None:
        return self._read(self._store.call("HGET", API_KEYS, id))

    def list(self) -> list[ApiKey]:
        records = filter(None, map(self._read, self._store.call("HVALS", API_KEYS)))
        return sorted(records, key=lambda record: record.created_at)

    def revoke(self, id_or_key: str) -> bool:
        match = _KEY.fullmatch(id_or_key)
        if record := self.get(match[1] if match else id_or_key):
            self.save(record._replace(revoked=True))
        return record is not None

    def save(self, record: ApiKey) -> None:
        body = orjson.dumps(record._asdict())
        # A leaked key must be revocable whatever state Redis is in.
        write = even_if_full("HSET", API_KEYS, record.id, add_mac(self._keyring, "api-key", body))
        if self._min_replicas:
            self._store.call_and_replicate(write, self._min_replicas)
        else:
            self._store.call(*write)

    def _read(self, stored: bytes | None) -> ApiKey | None:
        body = checked_body(self._keyring, "api-key", stored)
        return ApiKey(**orjson.loads(body)) if body else None


def _now() -> int:
    return int(time.time() * 1000)


def _digest(key: str) -> str:
    return sha256(key.encode()).hexdigest()
