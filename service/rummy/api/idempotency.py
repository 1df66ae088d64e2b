"""The `Idempotency-Key` header. `body` is the request's fields, as its schema loaded them.

Records are filed under the seat or the operator key that sent the request. When another key of the app repeats a
request, it is pointed to the first key's records. So a retry survives a change of keys, and yet two back ends that
happen to choose the same text for different requests do not collide.
"""

from collections.abc import Mapping
from hashlib import sha256
from itertools import count

import orjson
from flask import g, request

from rummy.api.auth.callers import Caller
from rummy.api.auth.guard import current_caller
from rummy.api.rendering import MoveResult
from rummy.api.request_body import read_idempotency_key
from rummy.api.service import current_referee
from rummy.proofs.chain import canonical
from rummy.referee import CommandRequest
from rummy.rules.table.commands import Command
from rummy.rules.table.refusal import Refusal
from rummy.store.game import Game
from rummy.store.idempotency import IdempotencyKey
from rummy.store.keyspace import is_game_id


def move_key(seat: Caller, suffix: bytes = b"") -> bytes | None:
    """The key for a seat's move. In a batch, `suffix` tells the moves apart."""
    key = read_idempotency_key(request)
    if key is None or seat.token is None:
        return None
    return _as_stored(key, f"seat:{seat.id}", seat.token.game, suffix)


def request_key(body: Mapping[str, object], scope: str = "") -> IdempotencyKey | None:
    """The key of an operator's request. A `scope`, such as a game's id, gives it a separate record."""
    key = read_idempotency_key(request)
    if key is None:
        return None
    if "first_sender" not in g:
        g.first_sender = _first_sender(key, body)
    return _filed_under(g.first_sender, key, body, scope)


def remember(body: Mapping[str, object], result: str, scope: str = "") -> str:
    """Stores `result` under the request's key, unless an earlier try stored one. Returns the one that stands."""
    key = request_key(body, scope)
    return key.claim(current_referee().store, result) if key else result


def recall(body: Mapping[str, object], scope: str = "") -> str | None:
    """What an earlier try remembered. Refuses if the key was used for another request."""
    key = request_key(body, scope)
    return key.find(current_referee().store) if key else None


def submit_once(game: str, command: Command, body: Mapping[str, object]) -> Game:
    """The key is stored with the game's new events. It is remembered too, so that no other route can reuse it."""
    after = current_referee().submit(
        CommandRequest(game, lambda _: command, current_caller().admit, request_key(body, game))
    )
    remember(body, "")
    return after


def _first_sender(key: bytes, body: Mapping[str, object]) -> str:
    """The id of the operator key whose records this request goes by. Refuses if the caller has used it for another."""
    referee, caller = current_referee(), current_caller()
    if _filed_under(caller.id, key, body).find(referee.store) is not None:
        return caller.id
    digest, places = sha256(canonical([request.path, body])).hexdigest(), count()
    while True:
        pointer = IdempotencyKey.of(referee.keyring, f"app:{caller.app}:{digest}:{next(places)}", key, None)
        sender = pointer.claim(referee.store, caller.id)
        if sender == caller.id or not _was_used_for_another(_filed_under(sender, key, body)):
            return sender


def _was_used_for_another(key: IdempotencyKey) -> bool:
    """A request that is refused leaves its sender free to use the text again."""
    try:
        key.find(current_referee().store)
    except Refusal:
        return True
    return False


def _filed_under(sender: str, key: bytes, body: Mapping[str, object], scope: str = "") -> IdempotencyKey:
    owner = f"key:{sender}:{scope}"
    game = scope if is_game_id(scope) else None
    return IdempotencyKey.of(current_referee().keyring, owner, _as_stored(key, owner, game), [request.path, body])


def _as_stored(key: bytes, owner: str, game: str | None, suffix: bytes = b"") -> bytes:
    """Release 1.0 took a header's quotes for part of the key, so a record may still be filed with them."""
    referee, sent = current_referee(), request.environ["HTTP_IDEMPOTENCY_KEY"].encode("latin-1")
    if sent != key and IdempotencyKey.of(referee.keyring, owner, sent + suffix, None).read_record(referee.store, game):
        key = sent
    return key + suffix


class BatchRefusals:
    """The refusals that earlier tries of a batch got, so that a move which was out of turn cannot land on a repeat.

    A record never changes, so each try that meets new refusals adds a record after the last.
    """

    def __init__(self, body: Mapping[str, object]) -> None:
        self._body, self._records = body, 0
        self.by_place: dict[str, MoveResult] = {}
        while record := recall(body, self._next_scope()):
            self._take(record)

    def add(self, refusals: Mapping[str, MoveResult]) -> None:
        """The first record is stored even if it is empty, since it ties the key to this batch."""
        while (new := {at: each for at, each in refusals.items() if at not in self.by_place}) or not self._records:
            self._take(remember(self._body, orjson.dumps(new).decode(), self._next_scope()))

    def _take(self, record: str) -> None:
        self.by_place = orjson.loads(record) | self.by_place
        self._records += 1

    def _next_scope(self) -> str:
        return f"repeat {self._records}" if self._records else ""
