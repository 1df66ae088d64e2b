"""Leads on collusion."""

from flask_smorest import Blueprint

from rummy.api.call import Call
from rummy.api.callers import KEYS
from rummy.api.route import route
from rummy.api.schemas.leads import LeadList, LeadsQuery
from rummy.rules.events import Json
from rummy.store.projections.leads import find_leads

blueprint = Blueprint("leads", __name__, description="Pairs of players whose games deserve a look.")

_NOTICE = "Each of these is a lead, not a verdict. Honest pairs can appear here by chance: replay the events first."


@route(blueprint, "GET", "/v1/leads", roles=KEYS, query=LeadsQuery, reply=LeadList)
def list_leads(call: Call) -> Json:
    """List pairs who may be colluding

    Each is a lead, not a verdict: one of the pair feeds the other useful discards, or throws rounds to them, more
    often than their games with others explain. A worker counts each game shortly after it finishes. Stacked games,
    bots and the clock's moves are left out.
    """
    query = call.query
    leads = find_leads(call.referee.store, call.caller.app, query.get("player"), query["min_score"], query["limit"])
    return {"notice": _NOTICE, "leads": leads}
