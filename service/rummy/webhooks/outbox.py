"""An endpoint's deliveries. The endpoint falls due as a whole, so its backlog delays no other endpoint."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypedDict

import orjson

from rummy.proofs.keyring import Keyring
from rummy.store import keyspace
from rummy.store.due import DueSet
from rummy.store.macs import add_mac, checked_body, reseal_records
from rummy.store.redis.connection import Argument, Store
from rummy.store.redis.scripts import Script
from rummy.webhooks.messages import Message

DELIVERIES = "deliveries"  # the kind of due work
STATUSES = ("pending", "delivered", "failed")

MAX_PENDING = 50_000
MAX_KEPT = 10_000  # of the delivered, and again of the failed
LEASE_MS = 5000
STARTABLE = 8  # a job starts attempts only up to this many at once; any more are started by successes
_ATTEMPTS_KEPT = 10
_ARGUMENTS_IN_A_RUN = 1000  # Lua unpacks at most 8,000

_USE = "webhook-message"
_GAME = re.compile(rb'"data":\{"game":"([0-9a-f]{24})"')
_OUTBOX = Script("outbox")
_PARTS = ("messages", "attempts", "serial", "waiting", "sending", *STATUSES)


class AttemptResult(TypedDict):
    at: str
    ms: int
    response_status: int | None
    error: str | None


class DeliveryAttempt(AttemptResult):
    number: int


class Delivery(NamedTuple):
    id: str
    body: bytes | None  # None if what is stored is not what we wrote
    attempts: list[DeliveryAttempt]  # only the latest few
    status: str
    serial: int
    next_attempt: int | None

    @property
    def attempt_count(self) -> int:
        return self.attempts[-1]["number"] if self.attempts else 0


class Outbox:
    def __init__(self, store: Store, keyring: Keyring, app: str, endpoint: str) -> None:
        self._store, self._keyring, self._name = store, keyring, f"{app} {endpoint}"
        shard = keyspace.digest(endpoint)[0]
        self._due, self._notice = DueSet(DELIVERIES, shard).key, DueSet(DELIVERIES, shard).notice
        self._keys = {part: keyspace.in_shard(shard, f"outbox:{endpoint}:{part}") for part in _PARTS}

    def add(self, messages: Sequence[Message], now: int) -> int:
        """Queues the messages that are new. Returns how many were stored as failed because the outbox is full."""
        args: list[Argument] = []
        for id, body in messages:
            args += [id, add_mac(self._keyring, _USE, body, self._context(id))]
        runs = (args[start : start + _ARGUMENTS_IN_A_RUN] for start in range(0, len(args), _ARGUMENTS_IN_A_RUN))
        return sum(self._run("add", now, MAX_PENDING, *run) for run in runs)

    def take(self, now: int, limit: int, at_once: int) -> list[Delivery]:
        """Leases due deliveries until `at_once` are being sent, and sets when the endpoint is next due."""
        return [self._delivery(row) for row in self._run("take", now, now + LEASE_MS, limit, at_once)]

    def renew(self, id: str, now: int) -> None:
        self._store.call("ZADD", self._keys["sending"], "XX", now + LEASE_MS, id)

    def record(self, delivery: Delivery, attempt: AttemptResult, status: str, now: int, retry_at: int = 0) -> None:
        attempts = [*delivery.attempts, {"number": delivery.attempt_count + 1, **attempt}][-_ATTEMPTS_KEPT:]
        self._run("record", now, delivery.id, orjson.dumps(attempts), status, retry_at)

    def send_again(self, id: str, now: int) -> bool:
        """Makes a delivery pending again. Returns False if too many are pending already."""
        return bool(self._run("again", now, id, MAX_PENDING))

    def get(self, id: str) -> Delivery | None:
        row = self._run("get", 0, id)
        return self._delivery(row) if row else None

    def page(self, statuses: Sequence[str], before: int | None, limit: int) -> list[Delivery]:
        """Returns the deliveries with those statuses, newest first."""
        rows = self._run("page", 0, f"({before}" if before else "+inf", limit, *statuses)
        return sorted(map(self._delivery, rows), key=lambda delivery: -delivery.serial)[:limit]

    def set_due(self, when: int) -> None:
        self._store.call("ZADD", self._due, when, self._name)

    def reseal(self) -> None:
        """Stores each message under the current secret. One that fails its check stays so, and is never sent."""
        reseal_records(
            self._store,
            self._keyring,
            self._keys["messages"],
            _USE,
            lambda id: self._context(id.decode(errors="replace")),
        )

    def games_by_message(self) -> Iterator[dict[bytes, bytes]]:
        """Yields the game of every message, by the message's id, a page at a time."""
        for page in self._store.pages("HSCAN", self._keys["messages"]):
            if games := {id: match[1] for id, stored in page.items() if (match := _GAME.search(stored))}:
                yield games

    def forget(self, ids: Sequence[bytes]) -> None:
        """Deletes a page of deliveries, sent or not."""
        if ids:
            self._run("forget", 0, *ids)

    def clear(self) -> None:
        self._store.call("UNLINK", *self._keys.values())
        self._store.call("ZREM", self._due, self._name)

    def _run(self, step: str, now: int, *args: Argument) -> Any:
        keys = [self._due, *self._keys.values()]
        return self._store.call(*_OUTBOX(keys, [step, self._name, self._notice, now, MAX_KEPT, STARTABLE, *args]))

    def _context(self, id: str) -> bytes:
        return f"{self._name} {id} ".encode()

    def _delivery(self, row: list[Any]) -> Delivery:
        id, stored, attempts, status, serial, next_attempt = row
        id = id.decode(errors="replace")
        # We sign what we send, so whoever can write to Redis must not be able to choose it.
        body = checked_body(self._keyring, _USE, stored, self._context(id))
        when = int(float(next_attempt)) if next_attempt else None
        return Delivery(id, body, orjson.loads(attempts), status.decode(), int(serial), when)
