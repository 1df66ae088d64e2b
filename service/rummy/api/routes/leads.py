"""Leads on collusion."""

from rummy.api.auth.callers import KEYS
from rummy.api.auth.guard import current_caller, requires
from rummy.api.blueprint import Blueprint
from rummy.api.schemas.leads import LeadList, LeadsQuery
from rummy.api.service import current_referee
from rummy.stats.leads import find_leads

blp = Blueprint("leads", __name__, description="Pairs of players whose games deserve a look.")

_NOTICE = "Each of these is a lead, not a verdict. Honest pairs can appear here by chance: replay the events first."


@blp.route("/v1/leads")
@requires(KEYS)
@blp.arguments(LeadsQuery, location="query", as_kwargs=True)
@blp.response(200, LeadList)
def list_leads(min_score: float, limit: int, player: str | None = None) -> dict[str, object]:
    """List pairs who may be colluding

    Each is a lead, not a verdict: one of the pair feeds the other useful discards, or throws rounds to them, more
    often than their games with others explain. A worker counts each game shortly after it finishes. Stacked games,
    bots and the clock's moves are left out.
    """
    leads = find_leads(current_referee().store, current_caller().app, player, min_score, limit)
    return {"notice": _NOTICE, "leads": leads}
