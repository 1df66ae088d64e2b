"""Routes that make moves, singly or in batches."""

from flask import Response, jsonify, request

from rummy.api.auth.callers import Caller, identify_token
from rummy.api.auth.guard import current_caller, requires
from rummy.api.blueprint import Blueprint
from rummy.api.idempotency import BatchRefusals
from rummy.api.openapi.parameters import IDEMPOTENCY_KEY
from rummy.api.problems import problem
from rummy.api.rendering import MoveResult, render_outcome
from rummy.api.request_body import read_idempotency_key, read_json
from rummy.api.schemas import requests
from rummy.api.schemas.games import MoveResults, ViewWithEvents
from rummy.api.seat_move import SeatMove, submit_move
from rummy.api.service import Service, current_service
from rummy.batching import batch_slot, submit_all
from rummy.rules.table.refusal import Refusal
from rummy.store.game import Game
from rummy.store.redis.connection import StoreUnavailable

blp = Blueprint("moves", __name__, description="Play.")

_BATCHED_MOVE = requests.BatchedMove()


@blp.route("/v1/games/<id>/moves", methods=["POST"])
@requires("seat")
@blp.response(200, ViewWithEvents)
@blp.reads_header(IDEMPOTENCY_KEY)
@blp.reads_body(requests.Move)  # `submit_move` loads it, so that a move which cannot be read is recorded too.
@blp.refuses(
    *("not_your_turn", "wrong_phase", "game_over", "game_paused", "stale_turn", "drop_not_allowed"),
    *("discard_not_available", "card_not_in_hand", "invalid_declaration"),
    *("move_not_offered", "discard_not_allowed", "invalid_knock"),
)
def make_move(id: str) -> Response:
    """Make a move

    The reply comes once the move is stored. Its `head` is a receipt for it.
    """
    sent, seat = read_json(request), current_caller()
    game = submit_move(current_service(), seat, id, sent, read_idempotency_key(request))
    return jsonify(render_outcome(game, seat.visibility(game)))


@blp.route("/v1/moves", methods=["POST"])
@requires("seats")
@blp.arguments(requests.MoveBatch, as_kwargs=True)
@blp.response(200, MoveResults)
@blp.reads_header(IDEMPOTENCY_KEY)
def make_moves(moves: list[object]) -> Response:
    """Make many moves at once

    Each is judged alone, under its seat's token. An `Idempotency-Key` header stands for the moves that have no
    `idempotency_key` of their own. A repeat with it gets the same refusals too, and tries again only the moves that got
    429 or 5xx.
    """
    service, operator, key = current_service(), current_caller(), read_idempotency_key(request)
    refused = BatchRefusals({"moves": moves})
    with batch_slot(operator.app):
        batch = [
            refused.by_index.get(str(index)) or _read_item(service, operator, item, key and b"%b#%d" % (key, index))
            for index, item in enumerate(moves)
        ]
        outcomes = iter(submit_all(service.referee, [move.request() for move in batch if isinstance(move, SeatMove)]))
        results = [_result(move, next(outcomes)) if isinstance(move, SeatMove) else move for move in batch]
    if key:
        refused.add({str(index): result for index, result in enumerate(results) if 400 <= result["status"] < 429})
    return jsonify({"results": results})


def _read_item(service: Service, operator: Caller, sent: object, key: bytes | None) -> SeatMove | MoveResult:
    """Returns one move of a batch, or its refusal. `key` is used if the move has no idempotency key of its own."""
    try:
        item = _BATCHED_MOVE.read(sent)
        caller = identify_token(service.referee, item["token"].strip())
        if caller is None:
            raise Refusal("unauthorized", "This is not a seat token. Check that it was copied whole.")
        service.rate_limit.spend(caller.budget)
        if own_key := item.get("idempotency_key"):
            key = own_key.encode()
        return SeatMove(service.referee, caller, item["game"], item["move"], key, operator)
    except (Refusal, StoreUnavailable) as error:
        return _failure(error)


def _result(move: SeatMove, outcome: Game | Exception) -> MoveResult:
    try:
        if isinstance(outcome, Game):
            return {"status": 200, "body": move.reply(outcome)}
        if isinstance(outcome, Refusal):
            move.record(outcome)
        return _failure(outcome)
    except Exception as error:  # The other moves are stored, and must still get their results.
        return _failure(error)


def _failure(error: Exception) -> MoveResult:
    body = problem(error)
    return {"status": body["status"], "body": body}
