"""The easy bot: greedy on points. It makes whichever move leaves its hand counting least."""

from rummy.bots.position import Position
from rummy.rules.cards import Card
from rummy.rules.commands import MoveType
from rummy.rules.hands import best_discard, least_points


def choose_draw(position: Position) -> MoveType:
    if position.may("draw_discard"):
        _, kept = best_discard((*position.hand, position.top_discard), position.rules)
        if kept.can_declare or kept.uncapped_points < least_points(position.hand, position.rules):
            return "draw_discard"
    return "draw_stock"


def choose_discard(position: Position, cheapest: Card) -> Card:
    return cheapest
