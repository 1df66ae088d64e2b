"""Signs of collusion, added up across an app's finished games, and the pairs that they point to."""

from rummy.store.projections.leads.counts import change_writes
from rummy.store.projections.leads.finding import find_leads
from rummy.store.projections.leads.pairs import EVENTS_KEPT
from rummy.store.projections.leads.ranking import rescore

__all__ = ["EVENTS_KEPT", "change_writes", "find_leads", "rescore"]
