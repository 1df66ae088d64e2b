"""Which cards a bot will part with. A wild counts most in a lost hand, but is worth more than that until the end."""

from rummy.bots.position import Position
from rummy.rules.cards import Arrangement, best_arrangement, best_discard
from rummy.rules.cards.notation import Card, without


def cheapest_discard(position: Position, hand: tuple[Card, ...]) -> tuple[Card, Arrangement]:
    """As the solver's `best_discard`, except that it keeps any wild that may yet be of use."""
    rules = position.rules
    card, kept = best_discard(hand, rules)
    if kept.can_declare or not rules.is_wild(card) or not _keeps_wilds(position, hand):
        return card, kept
    choices = [(each, best_arrangement(without(hand, each), rules)) for each in sorted({*hand} - rules.wild_cards)]
    return min(choices, key=lambda choice: (choice[1].uncapped_points, -rules.card_points(choice[0])))


def wants_wild_on_top(position: Position) -> bool:
    top = position.top_discard
    return position.rules.is_wild(top) and _keeps_wilds(position, (*position.hand, top))


def _keeps_wilds(position: Position, hand: tuple[Card, ...]) -> bool:
    """Not on a final turn, nor when there are more than the finished hand could hold."""
    room = position.size // 2 if position.rules.limit_wilds else position.size
    return not position.is_final_turn and sum(map(position.rules.is_wild, hand)) <= room
