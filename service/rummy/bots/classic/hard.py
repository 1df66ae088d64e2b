"""The hard bot: it plays to go out soon, going by the cards that are still unseen, and drops when that costs less."""

from math import exp

from rummy.bots.classic.plans import Plan, Planner
from rummy.bots.classic.position import Position, wants_wild_on_top
from rummy.rules.cards import best_discard, least_points
from rummy.rules.cards.notation import JOKER, RANKS, Card
from rummy.rules.table.commands import MoveType

# These figures were fitted to deals between bots.
# Par is the effort that a usual hand still needs: this much when dealt with no wild, less for each wild and each turn.
_PAR = 4.5
_PAR_PER_WILD = 0.7
_PAR_KEPT_EACH_TURN = 0.8
# Each unit of effort over par halves the odds of winning, and adds to the points of a loss.
_LOG_ODDS_PER_EFFORT = 0.7
_LOSS_AT_PAR = 48
_LOSS_PER_EFFORT = 7
_RIVALS_LOSS = 40


def should_drop(position: Position, effort: float) -> bool:
    price, options, rivals = position.view["drop_points"], position.options, len(position.rivals)
    if price is None:
        return False
    over_par = effort - _par(position)
    if over_par <= 0 or least_points(position.hand, position.rules) <= price or _gives_up_the_game(position, price):
        return False
    wins = 1 / (1 + rivals * exp(_LOG_ODDS_PER_EFFORT * over_par))
    loss = min(_LOSS_AT_PAR + _LOSS_PER_EFFORT * over_par, options["max_points"])
    # Where nobody is paid, a win still gains one hand's points on each rival.
    gain = min(_RIVALS_LOSS, options["max_points"]) * (rivals if position.variant.losers_pay_winner else 1)
    return (1 - wins) * loss - wins * gain > price


def _gives_up_the_game(position: Position, price: int) -> bool:
    """Says whether a drop would lose the whole game. Points is played for each point, so there it never does."""
    options, total = position.options, position.player["total"]
    if "limit" in options:
        return total + price >= options["limit"]
    return "deals" in options and _chips_within_reach(position) + total - price <= _chips_to_beat(position, price)


def _chips_within_reach(position: Position) -> int:
    """Estimates the chips that the bot would gain on a rival by winning all the later deals."""
    later_deals = position.options["deals"] - position.table["number"]
    in_game = sum(player["state"] != "removed" for player in position.view["players"])
    return later_deals * in_game * min(_RIVALS_LOSS, position.options["max_points"])


def _chips_to_beat(position: Position, price: int) -> int:
    """Estimates the chips that the best rival would hold after winning this deal and the bot's drop."""
    options = position.options
    others = [player for player in position.view["players"] if player["seat"] != position.seat]
    usual = min(_RIVALS_LOSS, options["max_points"])
    # The view does not say what those who are out of the deal will pay, so take the most.
    penalty = max(options["max_points"], options["first_drop"], options["middle_drop"], options["miss_penalty"])
    rivals = len(position.rivals)
    pot = price + usual * (rivals - 1) + penalty * (len(others) - rivals)
    return max(
        player["total"] + pot * (player["state"] == "playing") for player in others if player["state"] != "removed"
    )


def _par(position: Position) -> float:
    wilds_dealt = position.size * sum(map(position.rules.is_wild, position.pack)) / len(position.pack)
    return (_PAR - _PAR_PER_WILD * wilds_dealt) * _PAR_KEPT_EACH_TURN ** (position.player["turns"] - 1)


# The effort that a discard must save to be worth more than a draw from the stock.
_WORTH_TAKING = 0.5
# Plans are weighed by a softmax, in which this much more effort makes one count for about a third of the best.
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
    """Rates the hand without the card. Several open plans count for more than one, since any may come off."""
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
    """Returns the mean points that the hand would count after a draw from the stock and the best discard."""
    hand, unseen = position.hand, position.unseen
    total = sum(copies * best_discard((*hand, card), position.rules)[1].points for card, copies in unseen.items())
    return total / unseen.total()
