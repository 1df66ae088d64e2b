"""Idempotency records. One names the events that a request led to; the reply is made again by replay.

A record is the service's stamp on the request and its result, then the result. A forged one would otherwise
have a repeated create hand out another game's tokens.
"""

from hashlib import sha256
from typing import NamedTuple

from rummy.proofs.chain import canonical
from rummy.proofs.keyring import MAC_BYTES, Keyring
from rummy.rules.refusal import Refusal
from rummy.store import keyspace
from rummy.store.redis.connection import Store

KEEP_SECONDS = 25 * 3600


class Done(NamedTuple):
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

    def key(self, shard: str) -> str:
        return keyspace.in_shard(shard, f"once:{self.name}")

    def record(self, done: Done) -> bytes:
        return self._record(f"{done.game} {done.first_seq} {done.last_seq}")

    def recall(self, record: bytes) -> Done:
        game, first_seq, last_seq = self._result_in(record).split()
        return Done(game, int(first_seq), int(last_seq))

    def find(self, store: Store) -> str | None:
        """The result that was claimed, if any was."""
        record = store.call("GET", self.key(self.name[0]))
        return self._result_in(record) if record else None

    def claim(self, store: Store, result: str) -> str:
        """Records `result` unless this request already has one, and returns the one that stands."""
        record = store.call("SET", self.key(self.name[0]), self._record(result), "NX", "GET", "EX", KEEP_SECONDS)
        return self._result_in(record) if record else result

    def _record(self, result: str) -> bytes:
        return self.keyring.mac("idempotency", self._message(result.encode())) + result.encode()

    def _result_in(self, record: bytes) -> str:
        if not self.keyring.verify_mac("idempotency", self._message(record[MAC_BYTES:]), record[:MAC_BYTES]):
            raise Refusal("idempotency_key_reused", "This Idempotency-Key was used for another request. Use a new one.")
        return record[MAC_BYTES:].decode()

    def _message(self, result: bytes) -> bytes:
        return b"\n".join((self.name.encode(), self.request, result))


def words_of(record: bytes) -> list[bytes]:
    """A record's result, unchecked."""
    return record[MAC_BYTES:].split()
