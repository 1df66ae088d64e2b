"""The `Idempotency-Key` of an operator's request. `body` is the request's fields, as its schema loaded them."""

from collections.abc import Mapping

import orjson
from flask import request

from rummy.api.auth import current_caller
from rummy.api.reading import read_idempotency_key
from rummy.api.rendering import MoveResult
from rummy.api.service import current_referee
from rummy.referee import CommandRequest
from rummy.rules.commands import Command
from rummy.store.game import Game
from rummy.store.idempotency import IdempotencyKey


def request_key(body: Mapping[str, object], scope: str = "") -> IdempotencyKey | None:
    """The key belongs to the caller. A `scope`, such as a game's id, gives it a separate record."""
    key = read_idempotency_key(request)
    if key is None:
        return None
    owner = f"key:{current_caller().id}:{scope}"
    return IdempotencyKey.of(current_referee().keyring, owner, key, [request.path, body])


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
    recall(body)
    after = current_referee().submit(
        CommandRequest(game, lambda _: command, current_caller().admit, request_key(body, game))
    )
    remember(body, "")
    return after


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
