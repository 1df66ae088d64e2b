"""A seat's move, from its request to its reply."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import orjson

from rummy.api.call import Call
from rummy.api.callers import SEAT, Caller, forbidden
from rummy.api.reading import load
from rummy.api.rendering import render_outcome
from rummy.api.schemas import requests
from rummy.referee import CommandRequest, Referee
from rummy.rules.commands import Move
from rummy.rules.events import Json
from rummy.rules.refusal import Refusal
from rummy.rules.times import write_time
from rummy.store.attempts import record_attempt
from rummy.store.game import Game
from rummy.store.games import no_such_game
from rummy.store.idempotency import IdempotencyKey
from rummy.store.redis.connection import StoreUnavailable

_MOVE = requests.Move()
_SHORT_MOVE_BYTES = 64


def _read_move(sent: Any) -> Json:
    # Nearly every move is one of a few short bodies, and the schema takes longer than the rules do.
    text = orjson.dumps(sent)
    return _load_short_move(text) if len(text) <= _SHORT_MOVE_BYTES else _load_move(text)


def _load_move(text: bytes) -> Json:
    return {name: value for name, value in load(_MOVE, orjson.loads(text)).items() if value is not None}


_load_short_move = lru_cache(maxsize=8192)(_load_move)


class SentMove:
    """A seat's move on its way to the referee. One that cannot be read is refused only once the seat is admitted."""

    def __init__(self, call: Call, caller: Caller, game: str, sent: Any, key: bytes | None) -> None:
        if caller.token is None or caller.token.game != game:
            raise no_such_game()
        self._call, self._caller = call, caller
        self._table: Game | None = None
        self._move: Json | None = None
        self._unreadable: Refusal | None = None
        try:
            self._move = _read_move(sent)
        except Refusal as refusal:
            self._unreadable = refusal
        once = (
            IdempotencyKey.of(call.referee.keyring, f"seat:{caller.id}", key, self._move)
            if key and self._move
            else None
        )
        self.order = CommandRequest(game, self._command, self._admit, once)

    def _admit(self, game: Game) -> None:
        self._table = None
        if self._call.caller is not self._caller:
            self._call.caller.admit(game)  # the key that sent a batch
        self._caller.admit(game)
        if self._caller.seat is None:
            raise forbidden(self._caller, SEAT)
        self._table = game

    def _command(self, _: Game) -> Move:
        if self._unreadable:
            raise self._unreadable
        return Move(self._caller.seat, **self._move)  # type: ignore[arg-type]

    def answer(self, result: Game | Exception) -> Json:
        if isinstance(result, Game):
            return render_outcome(result, self._caller.visibility(result))
        if isinstance(result, Refusal) and self._table:
            self._record(self._call.referee, result, self._table)
        raise result

    def _record(self, referee: Referee, refusal: Refusal, table: Game) -> None:
        attempt = {
            "at": write_time(referee.clock()),
            "seat": self._caller.seat,
            "code": refusal.code,
            "version": table.state.version,
            "type": self._move["type"] if self._move else None,
            "move": self._move,
            "detail": refusal.detail,
        }
        # The refusal stands even if it cannot be noted.
        with suppress(StoreUnavailable):
            record_attempt(referee.store, table.id, attempt)
