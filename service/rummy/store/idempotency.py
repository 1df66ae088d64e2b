"""Idempotency records. One holds a request's digest and the events it led to; the reply is made again by replay."""

from hashlib import sha256
from typing import NamedTuple

from rummy.audit.chain import canonical
from rummy.rules.refusal import Refusal
from rummy.store import keyspace
from rummy.store.connection import Store

KEEP_SECONDS = 25 * 3600


class Done(NamedTuple):
    game: str
    first_seq: int
    last_seq: int


class Once(NamedTuple):
    """A request that must take effect no more than once."""

    name: str
    request: str

    @classmethod
    def of(cls, scope: str, key: bytes, request: object) -> "Once":
        """`scope` says whose key it is."""
        name = sha256(scope.encode() + b"\0" + key).hexdigest()[:32]
        return cls(name, sha256(canonical(request)).hexdigest()[:24])

    def key(self, shard: str) -> str:
        return keyspace.in_shard(shard, f"once:{self.name}")

    def record(self, done: Done) -> str:
        return f"{self.request} {done.game} {done.first_seq} {done.last_seq}"

    def recall(self, record: bytes) -> Done:
        game, first_seq, last_seq = self._result_in(record).split()
        return Done(game, int(first_seq), int(last_seq))

    def claim(self, store: Store, result: str) -> str:
        """Records `result` unless this request already has one, and returns the one that stands."""
        record = store.call("SET", self.key(self.name[0]), f"{self.request} {result}", "NX", "GET", "EX", KEEP_SECONDS)
        return self._result_in(record) if record else result

    def _result_in(self, record: bytes) -> str:
        request, _, result = record.decode().partition(" ")
        if request != self.request:
            raise Refusal(
                "idempotency_key_reused", "This Idempotency-Key was used for another request. Send a new one."
            )
        return result
