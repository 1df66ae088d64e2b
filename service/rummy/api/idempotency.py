"""The `Idempotency-Key` header, for requests that are sent with an API key.

Records are filed under the API key that first sent the request. When another key of the app repeats it, that key is
pointed to the same records. So a retry survives a change of keys, and two back ends that happen to choose the same
text for different requests do not collide. Only the key whose try took effect is given the reply's tokens or secret.

In every function, `body` is the request's fields as its schema loaded them.
"""

from collections.abc import Callable, Mapping
from hashlib import sha256
from itertools import count

import orjson
from flask import g, request

from rummy.api.auth.guard import current_caller, current_credential
from rummy.api.rendering import MoveResult
from rummy.api.request_body import read_idempotency_key
from rummy.api.service import current_referee
from rummy.proofs.chain import canonical
from rummy.referee import CommandRequest
from rummy.rules.table.commands import Command
from rummy.rules.table.refusal import Refusal
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.idempotency import IdempotencyKey


def request_key(body: Mapping[str, object], scope: str = "") -> IdempotencyKey | None:
    """Returns the request's idempotency key, if any. A `scope`, such as a game's id, gives it a separate record."""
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
    """Returns what an earlier try remembered. Refuses if the key was used for another request."""
    key = request_key(body, scope)
    return key.find(current_referee().store) if key else None


def submit_once(game: str, command: Callable[[Game], Command], body: Mapping[str, object]) -> Game:
    """Submits a command, unless the request is a repeat, and returns the game just after it took effect."""
    after = current_referee().submit(CommandRequest(game, command, current_caller().admit, request_key(body, game)))
    remember(body, "")  # The record above is the game's own. This one stops other routes from reusing the key.
    return after


def caller_made(game: Game, body: Mapping[str, object], scope: str = "") -> bool:
    """Says whether it was the caller's own API key that led to `game.events`, on this try or an earlier one.

    An idempotency key is often easy to guess, so a repeat under any other API key must be given no token.
    """
    key = request_key(body, scope)
    if key is None:
        return True
    record = key.read_record(current_referee().store, game.id)
    return record is not None and is_caller(key.sender_in(record))


def sender_name() -> str:
    """Names the caller's API key in a record. Its id is not enough, since every RUMMY_API_KEY has the id `default`."""
    return f"{current_caller().id}:{keyspace.digest(current_credential())[:16]}"


def is_caller(sender: str | None) -> bool:
    """Says whether a record's sender is the caller. A record that names none belongs to the key it is filed under."""
    return sender == sender_name() if sender else current_caller().id == g.first_sender


def _first_sender(key: bytes, body: Mapping[str, object]) -> str:
    """Returns the id of the API key that the request is filed under. Refuses if the caller is reusing `key`."""
    referee, caller = current_referee(), current_caller()
    if _filed_under(caller.id, key, body).find(referee.store) is not None:
        return caller.id
    digest, numbers = sha256(canonical([request.path, body])).hexdigest(), count()
    while True:
        pointer = IdempotencyKey.of(referee.keyring, f"app:{caller.app}:{digest}:{next(numbers)}", key, None)
        sender = pointer.claim(referee.store, caller.id)
        if sender == caller.id or not _was_used_for_another(_filed_under(sender, key, body)):
            return sender


def _was_used_for_another(key: IdempotencyKey) -> bool:
    """Says whether the first sender went on to use the same text for another request, as it may after a refusal."""
    try:
        key.find(current_referee().store)
    except Refusal:
        return True
    return False


def _filed_under(owner: str, key: bytes, body: Mapping[str, object], scope: str = "") -> IdempotencyKey:
    keyring = current_referee().keyring
    return IdempotencyKey.of(keyring, f"key:{owner}:{scope}", key, [request.path, body], sender=sender_name())


class BatchRefusals:
    """The refusals that earlier tries of a batch got, so that a move which was out of turn cannot land on a repeat.

    A record never changes, so each try that meets new refusals adds a record after the last.
    """

    def __init__(self, body: Mapping[str, object]) -> None:
        self._body, self._records = body, 0
        self.by_index: dict[str, MoveResult] = {}
        while record := recall(body, self._next_scope()):
            self._take(record)

    def add(self, refusals: Mapping[str, MoveResult]) -> None:
        """Stores the new refusals. The first record is stored even if empty, since it ties the key to this batch."""
        while (new := {at: each for at, each in refusals.items() if at not in self.by_index}) or not self._records:
            self._take(remember(self._body, orjson.dumps(new).decode(), self._next_scope()))

    def _take(self, record: str) -> None:
        self.by_index = orjson.loads(record) | self.by_index
        self._records += 1

    def _next_scope(self) -> str:
        return f"repeat {self._records}" if self._records else ""
