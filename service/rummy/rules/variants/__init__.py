"""The variants, by name."""

from rummy.rules.hands import HandRules
from rummy.rules.state import State
from rummy.rules.variants.deals import Deals
from rummy.rules.variants.points import Points
from rummy.rules.variants.pool import Pool
from rummy.rules.variants.three_thirteen import ThreeThirteen
from rummy.rules.variants.variant import TotalsAre, Variant

__all__ = ["VARIANTS", "TotalsAre", "Variant", "hand_rules_of"]

VARIANTS: dict[str, Variant] = {variant.name: variant for variant in (ThreeThirteen(), Deals(), Points(), Pool())}


def hand_rules_of(state: State) -> HandRules:
    """For the round on the table."""
    return VARIANTS[state.variant].hand_rules(state.options, state.round.wild_rank)
