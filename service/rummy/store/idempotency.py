"""Idempotency records. A record names the events that a request led to, and a repeat's reply is made from them.

A record starts with a MAC of the request and its result. Otherwise a forged record could make a repeated
creation hand out another game's tokens.
"""

from hashlib import sha256
from typing import NamedTuple

from rummy.proofs.chain import canonical
from rummy.proofs.keyring import MAC_BYTES, Keyring, key_id_of
from rummy.rules.table.refusal import Refusal
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.macs import add_mac, checked_body
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Write

KEEP_SECONDS = 25 * 3600

_UNDER_A_DROPPED_SECRET = (
    "This Idempotency-Key was used before the service's secret changed. "
    "Check whether that request took effect before you send it with a new one."
)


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
    sender: str = ""  # the API key that sent this try, if one did: its id and a digest

    @classmethod
    def of(cls, keyring: Keyring, scope: str, key: bytes, request: object, sender: str = "") -> "IdempotencyKey":
        """Names the record after `key` and its owner, `scope`, so that two owners may use the same key."""
        return cls(keyring, sha256(scope.encode() + b"\0" + key).hexdigest()[:32], canonical(request), sender)

    @property
    def shard(self) -> str:
        """Returns the shard for the record of a request that is not for an existing game."""
        return self.name[0]

    def record_key(self, game: str | None = None) -> str:
        return keyspace.in_shard(game[0] if game else self.shard, f"once:{self.name}")

    def record_write(self, after: Game) -> Write:
        """Records that this request led to `after.events`."""
        record = self._record(f"{after.id} {after.events[0]['seq']} {after.state.version} {self.sender}".rstrip())
        return Write("SET", [self.record_key(after.id)], [record, "EX", KEEP_SECONDS])

    def read_record(self, store: Store, game: str | None = None) -> bytes | None:
        record: bytes | None = store.call("GET", self.record_key(game))
        return record

    def events_in(self, record: bytes) -> EventRange:
        game, first_seq, last_seq, *_ = self._result_in(record).split()
        return EventRange(game, int(first_seq), int(last_seq))

    def sender_in(self, record: bytes) -> str | None:
        """Names the API key whose try took effect. Records from before release 1.2 have none."""
        _game, _first_seq, _last_seq, *sender = self._result_in(record).split()
        return sender[0] if sender else None

    def find(self, store: Store) -> str | None:
        """Returns the result that an earlier try stored with `claim`, if one did."""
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
            if key_id_of(record) not in self.keyring.public_keys:
                raise Refusal("idempotency_key_reused", _UNDER_A_DROPPED_SECRET)
            raise Refusal("idempotency_key_reused", "This Idempotency-Key was used for another request. Use a new one.")
        return result.decode()

    @property
    def _context(self) -> bytes:
        return b"%b\n%b\n" % (self.name.encode(), self.request)


def forget_requests_after(store: Store, game: str, seq: int) -> None:
    """Deletes the records of events that a rollback removed, so that a retry of such a move is judged again."""
    for key in store.scan(keyspace.in_shard(game[0], "once:*")):
        result = (store.call("GET", key) or b"")[MAC_BYTES:].split()
        if len(result) >= len(EventRange._fields) and result[0] == game.encode() and int(result[2]) > seq:
            store.call("DEL", key)
