"""A seat's move, from its parsed JSON to its reply. Nothing here knows how the move arrived."""

import time
from contextlib import suppress

from rummy.api.auth.callers import SEAT, Caller, forbidden
from rummy.api.auth.tokens import Token
from rummy.api.rendering import render_outcome
from rummy.api.request_body import load
from rummy.api.schemas import requests
from rummy.api.service import Service
from rummy.referee import CommandRequest, Referee
from rummy.rules.table.commands import Move
from rummy.rules.table.events import Json
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.times import write_time
from rummy.store import keyspace
from rummy.store.attempts import Attempt, record_attempt
from rummy.store.game import Game
from rummy.store.games import no_such_game
from rummy.store.idempotency import IdempotencyKey
from rummy.store.redis.connection import StoreUnavailable

_MOVE = requests.Move()


def submit_move(service: Service, caller: Caller, game: str, sent: object, key: bytes | None) -> Game:
    """Returns once the move is stored, or raises its refusal. The caller has counted it against the rate limit."""
    # Other moves that have arrived are read first, and then all are decided in a row. That saves 5% of a socket's move.
    time.sleep(0)
    move = SeatMove(service.referee, caller, game, sent, key)
    try:
        with service.feeds.holding_notices(game):
            return service.referee.submit(move.request())
    except Refusal as refusal:
        move.record(refusal)
        raise


class SeatMove:
    """The steps of one move, which a batch takes for many at once. `operator` is the key that sent the batch."""

    def __init__(
        self,
        referee: Referee,
        caller: Caller,
        game: str,
        sent: object,
        key: bytes | None,
        operator: Caller | None = None,
    ) -> None:
        if caller.token is None or caller.token.game != game:
            raise no_such_game()
        self._referee, self._caller, self._operator, self._game = referee, caller, operator, game
        self._admitted_to: Game | None = None
        # A move that cannot be read is refused only once its seat is admitted, so that the refusal is recorded.
        self._read = _read(sent)
        self._fields = None if isinstance(self._read, Refusal) else self._read
        self._key = None
        if key and self._fields:
            scope = f"seat:{caller.id}{_substitute_holding(referee, caller.token)}"
            self._key = IdempotencyKey.of(referee.keyring, scope, key, self._fields)

    def request(self) -> CommandRequest:
        return CommandRequest(self._game, self._command, self._admit, self._key)

    def reply(self, after: Game) -> dict[str, object]:
        return render_outcome(after, self._caller.visibility(after))

    def record(self, refusal: Refusal) -> None:
        """Adds this move to the game's refused moves, unless the caller was not admitted to it."""
        if self._admitted_to is None or self._caller.seat is None:
            return
        attempt: Attempt = {
            "at": write_time(self._referee.clock()),
            "seat": self._caller.seat,
            "code": refusal.code,
            "version": self._admitted_to.state.version,
            "type": self._fields["type"] if self._fields else None,
            "move": self._fields,
            "detail": refusal.detail,
        }
        if "late_ms" in refusal.extra:
            attempt["deadline"], attempt["late_ms"] = refusal.extra["deadline"], refusal.extra["late_ms"]
        # The refusal stands even if it cannot be recorded.
        with suppress(StoreUnavailable):
            record_attempt(self._referee.store, self._game, attempt)

    def _admit(self, game: Game) -> None:
        self._admitted_to = None
        if self._operator:
            self._operator.admit(game)
        self._caller.admit(game)
        self._admitted_to = game

    def _command(self, _: Game) -> Move:
        if self._caller.seat is None:
            raise forbidden(self._caller, SEAT)
        if isinstance(self._read, Refusal):
            raise self._read
        return Move(self._caller.seat, **self._read)


def _substitute_holding(referee: Referee, token: Token) -> str:
    """Names the token's holder if they are a substitute, who must not meet their predecessor's idempotency keys.

    A player whose token is only reissued keeps their keys.
    """
    if token.seat is None or not token.generation:
        return ""
    game = referee.games.cached(token.game)
    if game is None or game.state.reissues.count(token.seat) < token.generation:
        game = referee.games.load(token.game)
    holders = [holder.id for holder in game.state.holders if holder.seat == token.seat]  # the present one first
    return f":{keyspace.digest(holders[0])}" if len(holders) > 1 and holders[0] != holders[1] else ""


def _read(sent: object) -> Json | Refusal:
    """Returns the move's fields, in their clean form."""
    if requests.is_plain_move(sent):
        return sent
    try:
        draft: requests.Draft[Move] = load(_MOVE, sent)
    except Refusal as refusal:
        return refusal
    return draft.given
