"""An operator's rulings."""

from flask import Response, jsonify

from rummy.api.auth import current_caller, requires
from rummy.api.blueprint import Blueprint
from rummy.api.callers import OPERATOR
from rummy.api.idempotency import submit_once
from rummy.api.parameters import IDEMPOTENCY_KEY
from rummy.api.rendering import render_outcome
from rummy.api.schemas.games import ViewWithEvents
from rummy.api.schemas.requests import Draft, NewRuling
from rummy.rules.commands import MakeRuling

blp = Blueprint("rulings", __name__, description="Put a game right without rewriting it.")


@blp.route("/v1/games/<id>/rulings", methods=["POST"])
@requires(OPERATOR)
@blp.arguments(NewRuling)
@blp.response(200, ViewWithEvents)
@blp.reads_header(IDEMPOTENCY_KEY)
@blp.refuses("game_over", "wrong_phase", "limit_reached")
def make_ruling(draft: Draft[MakeRuling], id: str) -> Response:
    """Add a note, adjust a total, remove a player or abort the game

    A ruling is a new event that names the key behind it. Totals, winners and tallies follow.
    """
    game = submit_once(id, draft.command(key_id=current_caller().id), draft.fields)
    return jsonify(render_outcome(game, current_caller().visibility(game)))
