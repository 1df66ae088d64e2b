"""A game's rules in words."""

from flask import Response, jsonify

from rummy.api.auth.callers import ANYONE
from rummy.api.auth.guard import load_game, requires
from rummy.api.blueprint import Blueprint
from rummy.api.schemas.how_to_play import HowToPlay
from rummy.reports.how_to_play import how_to_play
from rummy.store.games import require_sound

blp = Blueprint("help", __name__, description="Explain a game to its players.")


@blp.route("/v1/games/<id>/how-to-play")
@requires(ANYONE)
@blp.response(200, HowToPlay)
def get_how_to_play(id: str) -> Response:
    """Read how to play this game

    The rules in a few short paragraphs, with this game's own options and costs, to show to a new player.
    """
    game = load_game(id)
    require_sound(game)
    return jsonify(how_to_play(game.state))
