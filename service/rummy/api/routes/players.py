"""Routes for players' tallies across games, and for leads on collusion."""

from collections.abc import Mapping

from rummy.api.auth.guard import current_caller, requires
from rummy.api.blueprint import Blueprint
from rummy.api.schemas.players import Leaderboard, LeadList, LeadsQuery, PlayerTallies
from rummy.api.schemas.requests import LeaderboardQuery, PlayerQuery
from rummy.api.service import current_referee
from rummy.rules.table.refusal import Refusal
from rummy.stats.leads import find_leads
from rummy.stats.tallies import is_bot, leaderboard, player_tallies

blp = Blueprint("players", __name__, description="Tallies across an app's ended games.")


@blp.route("/v1/players/<text:id>")
@requires("read")
@blp.response(200, PlayerTallies)
def get_player(id: str) -> Mapping[str, object]:
    """Read a player's tallies

    A worker counts each game shortly after it ends. Stacked games are left out.
    """
    return _tallies(id)


@blp.route("/v1/players")
@requires("read")
@blp.arguments(PlayerQuery, location="query", as_kwargs=True)
@blp.response(200, PlayerTallies)
def find_player(id: str) -> Mapping[str, object]:
    """Read a player's tallies, whatever their id

    Browsers and proxies rewrite a path that holds `..` or `//`, but leave a query alone.
    """
    return _tallies(id)


def _tallies(id: str) -> Mapping[str, object]:
    store, app = current_referee().store, current_caller().app
    if tallies := player_tallies(store, app, id):
        return {**tallies, "bot": is_bot(store, app, id)}
    raise Refusal("not_found", "No ended game of this player has been counted. Check the id.")


@blp.route("/v1/leaderboard")
@requires("read")
@blp.arguments(LeaderboardQuery, location="query", as_kwargs=True)
@blp.response(200, Leaderboard)
def get_leaderboard(limit: int, variant: str | None = None) -> dict[str, object]:
    """Rank the app's players by wins

    Over all variants, or one. A worker counts each game shortly after it ends.
    """
    return {"players": leaderboard(current_referee().store, current_caller().app, variant, limit)}


leads_blp = Blueprint("leads", __name__, description="Pairs of players whose games deserve a look.")

_NOTICE = "Each of these is a lead, not a verdict. Honest pairs can appear here by chance: replay the events first."


@leads_blp.route("/v1/leads")
@requires("read")
@leads_blp.arguments(LeadsQuery, location="query", as_kwargs=True)
@leads_blp.response(200, LeadList)
def list_leads(min_score: float, limit: int, player: str | None = None) -> dict[str, object]:
    """List pairs who may be colluding

    Each is a lead, not a verdict: one of the pair feeds the other useful discards, or throws rounds to them, more
    often than their games with others explain. A worker counts each game shortly after it finishes. Stacked games,
    bots and the clock's moves are left out.
    """
    leads = find_leads(current_referee().store, current_caller().app, player, min_score, limit)
    return {"notice": _NOTICE, "leads": leads}
