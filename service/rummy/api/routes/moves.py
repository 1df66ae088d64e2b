"""Making moves, singly or in batches."""

from typing import Any

import orjson
from flask_smorest import Blueprint

from rummy.api.call import Call
from rummy.api.callers import OPERATOR, SEAT, identify_token
from rummy.api.problems import problem
from rummy.api.reading import load, read_idempotency_key, read_json
from rummy.api.route import route
from rummy.api.schemas import requests
from rummy.api.schemas.games import MoveResults, ViewWithEvents
from rummy.api.sent_move import SentMove
from rummy.rules.events import Json
from rummy.rules.refusal import Refusal
from rummy.store.game import Game

blueprint = Blueprint("moves", __name__, description="Play.")

_BATCHED_MOVE = requests.BatchedMove()
_REFUSALS = (
    *("not_your_turn", "wrong_phase", "game_over", "stale_turn", "drop_not_allowed", "discard_not_available"),
    *("card_not_in_hand", "invalid_declaration"),
)


@route(
    blueprint,
    "POST",
    "/v1/games/<id>/moves",
    roles=SEAT,
    body=requests.Move,
    reads_own_body=True,
    reply=ViewWithEvents,
    idempotent=True,
    refusals=_REFUSALS,
)
def make_move(call: Call, id: str) -> Json:
    """Make a move

    The reply comes once the move is stored. Its `head` is a receipt for it.
    """
    sent = SentMove(call, call.caller, id, read_json(call.request), read_idempotency_key(call.request))
    return sent.answer(call.service.trips.submit(sent.order))


@route(blueprint, "POST", "/v1/moves", roles=OPERATOR, body=requests.MoveBatch, reply=MoveResults, idempotent=True)
def make_moves(call: Call) -> Json:
    """Make many moves at once

    Each is judged alone, under its seat's token. An `Idempotency-Key` header stands for the moves that have no
    `idempotency_key` of their own. A repeat with it gets the same refusals too, and tries again only the moves that got
    429 or 5xx.
    """
    key, refused = read_idempotency_key(call.request), orjson.loads(call.recall_once() or "{}")
    batch = [
        refused.get(str(place)) or _read_item(call, item, key and b"%b#%d" % (key, place))
        for place, item in enumerate(call.body["moves"])
    ]
    outcomes = iter(call.referee.submit_all([sent.order for sent in batch if isinstance(sent, SentMove)]))
    results = [_result(sent, next(outcomes)) if isinstance(sent, SentMove) else sent for sent in batch]
    if key:
        # A move that was out of turn must not land later, when the batch is repeated.
        refused = {str(place): result for place, result in enumerate(results) if 400 <= result["status"] < 429}
        call.claim_once(orjson.dumps(refused).decode())
    return {"results": results}


def _result(sent: SentMove, outcome: Game | Exception) -> Json:
    try:
        return {"status": 200, "body": sent.answer(outcome)}
    except Exception as error:
        return _failure(error)


def _failure(error: Exception) -> Json:
    body = problem(error)
    return {"status": body["status"], "body": body}


def _read_item(call: Call, sent: Any, default_key: bytes | None) -> SentMove | Json:
    try:
        item = sent if requests.is_plain_batched_move(sent) else load(_BATCHED_MOVE, sent)
        caller = identify_token(call.referee, item["token"].strip())
        if caller is None:
            raise Refusal("unauthorized", "This is not a seat token. Check that it was copied whole.")
        call.service.rate_limit.spend(caller.id)
        key = item["idempotency_key"].encode() if item.get("idempotency_key") else default_key
        return SentMove(call, caller, item["game"], item["move"], key)
    except Refusal as refusal:
        return _failure(refusal)
