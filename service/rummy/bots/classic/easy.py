"""The easy bot: greedy on points. Apart from prizing wilds, it makes whichever move leaves its hand counting least."""

from rummy.bots.classic.position import Position, cheapest_discard, wants_wild_on_top
from rummy.rules.cards import least_points
from rummy.rules.cards.notation import Card
from rummy.rules.table.commands import MoveType


def choose_draw(position: Position) -> MoveType:
    if position.may("draw_discard"):
        _, kept = cheapest_discard(position, (*position.hand, position.top_discard))
        saves_points = kept.uncapped_points < least_points(position.hand, position.rules)
        if kept.can_declare or saves_points or wants_wild_on_top(position):
            return "draw_discard"
    return "draw_stock"


def choose_discard(position: Position, cheapest: Card) -> Card:
    return cheapest
