"""The variants, by name."""

from rummy.rules.cards import HandRules
from rummy.rules.games.classic.thirteen_card import Deals, Points, Pool
from rummy.rules.games.classic.three_thirteen import ThreeThirteen
from rummy.rules.games.variant import TotalsAre, Variant
from rummy.rules.table.state import State

__all__ = ["VARIANTS", "TotalsAre", "Variant", "hand_rules_of"]

VARIANTS: dict[str, Variant] = {variant.name: variant for variant in (ThreeThirteen(), Deals(), Points(), Pool())}


def hand_rules_of(state: State) -> HandRules:
    """Returns the rules by which hands are judged in the round on the table."""
    return VARIANTS[state.variant].hand_rules(state.options, state.round.wild_rank)
