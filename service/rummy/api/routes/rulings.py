"""An operator's rulings."""

from flask_smorest import Blueprint

from rummy.api.call import Call
from rummy.api.callers import OPERATOR
from rummy.api.rendering import render_outcome
from rummy.api.route import route
from rummy.api.schemas.games import ViewWithEvents
from rummy.api.schemas.requests import NewRuling
from rummy.rules.commands import MakeRuling
from rummy.rules.events import Json

blueprint = Blueprint("rulings", __name__, description="Put a game right without rewriting it.")


@route(
    blueprint,
    "POST",
    "/v1/games/<id>/rulings",
    roles=OPERATOR,
    body=NewRuling,
    reply=ViewWithEvents,
    idempotent=True,
    refusals=("game_over", "wrong_phase", "limit_reached"),
)
def make_ruling(call: Call, id: str) -> Json:
    """Add a note, adjust a total, remove a player or abort the game

    A ruling is a new event that names the key behind it. Totals, winners and tallies follow.
    """
    game = call.submit(id, MakeRuling(key_id=call.caller.id, **call.body))
    return render_outcome(game, call.caller.visibility(game))
