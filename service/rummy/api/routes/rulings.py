"""An operator's rulings."""

from flask import Response, jsonify

from rummy.api.auth.callers import OPERATOR
from rummy.api.auth.guard import current_caller, load_game, requires
from rummy.api.blueprint import Blueprint
from rummy.api.idempotency import submit_once
from rummy.api.openapi.parameters import IDEMPOTENCY_KEY
from rummy.api.preview import render_preview
from rummy.api.rendering import render_ruling
from rummy.api.schemas.games import View, ViewWithEvents
from rummy.api.schemas.requests import Draft
from rummy.api.schemas.rulings import NewRuling
from rummy.api.service import current_referee
from rummy.rules.table.commands import MakeRuling
from rummy.store.games import require_sound

blp = Blueprint("rulings", __name__, description="Put a game right without rewriting it.")

_REFUSALS = ("game_over", "game_paused", "wrong_phase", "limit_reached")


@blp.route("/v1/games/<id>/rulings", methods=["POST"])
@requires(OPERATOR)
@blp.arguments(NewRuling)
@blp.response(200, ViewWithEvents)
@blp.reads_header(IDEMPOTENCY_KEY)
@blp.refuses(*_REFUSALS)
def make_ruling(draft: Draft[MakeRuling], id: str) -> Response:
    """Make a ruling

    Add a note, adjust a total, remove or replace a player, extend a turn, or pause, resume, abort or void the game.
    A ruling is a new event that names the key behind it. Totals, winners, the result and tallies follow.
    """
    ruling = draft.command(key_id=current_caller().id)
    game = submit_once(id, ruling, draft.fields)
    return jsonify(render_ruling(game, current_caller().visibility(game), ruling, current_referee().keyring))


@blp.route("/v1/games/<id>/rulings/preview", methods=["POST"])
@requires(OPERATOR, only_reads=True)
@blp.arguments(NewRuling)
@blp.response(200, View)
@blp.refuses(*_REFUSALS)
def preview_ruling(draft: Draft[MakeRuling], id: str) -> Response:
    """See what a ruling would do

    Nothing is appended, and a ruling that would be refused is refused here too. The reply is the present view, with
    the `status`, `paused`, `paused_for`, `turn`, `winners` and `result`, and each player's `id`, `bot`, `state` and
    `total`, that would follow. `head` is null.
    """
    game, caller = load_game(id), current_caller()
    require_sound(game)
    ruling = draft.command(key_id=caller.id)
    return jsonify(render_preview(game, caller.visibility(game), ruling, current_referee().clock()))
