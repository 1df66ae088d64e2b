"""Signs of collusion, added up across an app's finished games, and the pairs that they point to."""

from rummy.stats.leads.counts import change_writes
from rummy.stats.leads.finding import find_leads
from rummy.stats.leads.pairs import EVENTS_KEPT
from rummy.stats.leads.ranking import rescore

__all__ = ["EVENTS_KEPT", "change_writes", "find_leads", "rescore"]
