"""Idempotency records. One names the events that a request led to; the reply is made again by replay.

A record is the service's MAC of the request and its result, then the result. A forged one would otherwise
have a repeated create hand out another game's tokens.
"""

from hashlib import sha256
from typing import NamedTuple

from rummy.proofs.chain import canonical
from rummy.proofs.keyring import MAC_BYTES, Keyring
from rummy.rules.table.refusal import Refusal
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.macs import add_mac, checked_body
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Write

KEEP_SECONDS = 25 * 3600


class EventRange(NamedTuple):
    """The events that one request led to."""

    game: str
    first_seq: int
    last_seq: int


class IdempotencyKey(NamedTuple):
    """A request that must take effect no more than once."""

    keyring: Keyring
    name: str
    request: bytes

    @classmethod
    def of(cls, keyring: Keyring, scope: str, key: bytes, request: object) -> "IdempotencyKey":
        """`scope` says whose key it is."""
        return cls(keyring, sha256(scope.encode() + b"\0" + key).hexdigest()[:32], canonical(request))

    @property
    def shard(self) -> str:
        """Where the record goes when the request is not for an existing game."""
        return self.name[0]

    def record_key(self, game: str | None = None) -> str:
        return keyspace.in_shard(game[0] if game else self.shard, f"once:{self.name}")

    def record_write(self, after: Game) -> Write:
        """Records that this request led to `after.events`."""
        record = self._record(f"{after.id} {after.events[0]['seq']} {after.state.version}")
        return Write("SET", [self.record_key(after.id)], [record, "EX", KEEP_SECONDS])

    def read_record(self, store: Store, game: str | None = None) -> bytes | None:
        record: bytes | None = store.call("GET", self.record_key(game))
        return record

    def events_in(self, record: bytes) -> EventRange:
        game, first_seq, last_seq = self._result_in(record).split()
        return EventRange(game, int(first_seq), int(last_seq))

    def find(self, store: Store) -> str | None:
        """The result that was claimed, if any was."""
        record = self.read_record(store)
        return self._result_in(record) if record else None

    def claim(self, store: Store, result: str) -> str:
        """Records `result` unless this request already has one, and returns the one that stands."""
        record = store.call("SET", self.record_key(), self._record(result), "NX", "GET", "EX", KEEP_SECONDS)
        return self._result_in(record) if record else result

    def _record(self, result: str) -> bytes:
        return add_mac(self.keyring, "idempotency", result.encode(), self._context)

    def _result_in(self, record: bytes) -> str:
        if (result := checked_body(self.keyring, "idempotency", record, self._context)) is None:
            raise Refusal("idempotency_key_reused", "This Idempotency-Key was used for another request. Use a new one.")
        return result.decode()

    @property
    def _context(self) -> bytes:
        return b"%b\n%b\n" % (self.name.encode(), self.request)


def forget_requests_after(store: Store, game: str, seq: int) -> None:
    """After a rollback, a retry of a move that was given up must be judged again, and not be told that it was made."""
    for key in store.scan(keyspace.in_shard(game[0], "once:*")):
        result = (store.call("GET", key) or b"")[MAC_BYTES:].split()
        if len(result) == len(EventRange._fields) and result[0] == game.encode() and int(result[2]) > seq:
            store.call("DEL", key)
