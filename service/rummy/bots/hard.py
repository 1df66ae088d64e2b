"""The hard bot: it plays to go out soon, going by the cards that are still unseen."""

from math import exp

from rummy.bots.discards import wants_wild_on_top
from rummy.bots.dropping import should_drop
from rummy.bots.plans import Plan, Planner
from rummy.bots.position import Position
from rummy.rules.cards import best_discard
from rummy.rules.cards.notation import JOKER, RANKS, Card
from rummy.rules.table.commands import MoveType

# The effort that a discard must save to be worth more than a draw from the stock.
_WORTH_TAKING = 0.5
# Of the softmax over plans: this much more effort makes a plan count for about a third as much as the best.
_TEMPERATURE = 0.3
# Weights, in effort, for choosing between discards that the plans can spare.
_PARTNER = 0.01
_DANGER = 0.05
_SECOND_COPY = 0.1


def choose_draw(position: Position) -> MoveType:
    hand, may_take = position.hand, position.may("draw_discard")
    if may_take:
        _, kept = best_discard((*hand, position.top_discard), position.rules)
        if kept.can_declare or (position.is_final_turn and kept.points < _points_after_stock(position)):
            return "draw_discard"
    if position.is_final_turn:
        return "draw_stock"
    planner = Planner(position)
    effort = planner.plans(hand)[0].effort
    taking = planner.plans((*hand, position.top_discard))[0].effort if may_take else effort
    if position.may("drop") and should_drop(position, min(effort, taking + _WORTH_TAKING)):
        return "drop"
    # Late in a round every other draw is from the stock, so that two players cannot pass cards to and fro for ever.
    must_draw = position.is_long_round and position.player["turns"] % 2
    is_worth_taking = may_take and (taking < effort - _WORTH_TAKING or wants_wild_on_top(position))
    return "draw_discard" if is_worth_taking and not must_draw else "draw_stock"


def choose_discard(position: Position, cheapest: Card) -> Card:
    if position.is_final_turn:
        return cheapest
    planner, points = Planner(position), position.rules.card_points
    plans = planner.plans(position.hand)
    naturals = sorted(set(position.hand) - position.rules.wild_cards)
    scores = {card: _discard_score(position, plans, card, planner.point_effort * points(card)) for card in naturals}
    # A wild that no meld has room for must go, and the solver knows which.
    if plans[0].spare_wilds and position.rules.is_wild(cheapest):
        return cheapest
    return max(scores, key=lambda card: scores[card]) if any(scores.values()) else cheapest


def _discard_score(position: Position, plans: list[Plan], card: Card, points_saved: float) -> float:
    """How good the hand is without the card. Several plans count for more than one, since any may come off."""
    open_plans = sum(exp((plans[0].effort - plan.effort) / _TEMPERATURE) for plan in plans if plan.spares(card))
    partners = sum(copies for other, copies in position.unseen.items() if _could_meld(card, other))
    danger = sum(_could_meld(card, taken) for rival in position.rivals[:1] for taken in rival["taken"])
    bonus = points_saved - _PARTNER * partners - _DANGER * danger
    bonus += _SECOND_COPY * (position.hand.count(card) - 1) * (not position.rules.sets_repeat_suits)
    return open_plans * exp(bonus / _TEMPERATURE)


def _could_meld(card: Card, other: Card) -> bool:
    if other in (JOKER, card):
        return False
    return card[0] == other[0] or (card[1] == other[1] and abs(RANKS.index(card[0]) - RANKS.index(other[0])) <= 2)


def _points_after_stock(position: Position) -> float:
    """The mean, over every card that could be drawn."""
    hand, unseen = position.hand, position.unseen
    total = sum(copies * best_discard((*hand, card), position.rules)[1].points for card, copies in unseen.items())
    return total / unseen.total()
