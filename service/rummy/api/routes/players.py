"""Tallies across games."""

from flask_smorest import Blueprint

from rummy.api.call import Call
from rummy.api.callers import KEYS
from rummy.api.route import route
from rummy.api.schemas.players import Leaderboard, PlayerTallies
from rummy.api.schemas.requests import LeaderboardQuery
from rummy.rules.events import Json
from rummy.rules.refusal import Refusal
from rummy.store.projections.tallies import leaderboard, player_tallies

blueprint = Blueprint("players", __name__, description="Tallies across an app's ended games.")


@route(blueprint, "GET", "/v1/players/<text:id>", roles=KEYS, reply=PlayerTallies)
def get_player(call: Call, id: str) -> Json:
    """Read a player's tallies

    A worker counts each game shortly after it ends. Stacked games are left out.
    """
    if tallies := player_tallies(call.referee.store, call.caller.app, id):
        return tallies
    raise Refusal("not_found", "No ended game of this player has been counted. Check the id.")


@route(blueprint, "GET", "/v1/leaderboard", roles=KEYS, query=LeaderboardQuery, reply=Leaderboard)
def get_leaderboard(call: Call) -> Json:
    """Rank the app's players by wins

    Over all variants, or one. A worker counts each game shortly after it ends.
    """
    return {"players": leaderboard(call.referee.store, call.caller.app, call.query.get("variant"), call.query["limit"])}
