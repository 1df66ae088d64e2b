"""When to drop: when playing on is likely to cost more. The figures were fitted to deals between bots."""

from math import exp

from rummy.bots.position import Position
from rummy.rules.cards import least_points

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
    """Never so in Points, which is played for each point and not for first place."""
    options, total = position.options, position.player["total"]
    if "limit" in options:
        return total + price >= options["limit"]
    return "deals" in options and _chips_within_reach(position) + total - price <= _chips_to_beat(position, price)


def _chips_within_reach(position: Position) -> int:
    """What winning all the later deals would gain on a rival."""
    later_deals = position.options["deals"] - position.table["number"]
    in_game = sum(player["state"] != "removed" for player in position.view["players"])
    return later_deals * in_game * min(_RIVALS_LOSS, position.options["max_points"])


def _chips_to_beat(position: Position, price: int) -> int:
    """What the best of the others would hold, were they to win this deal and the drop with it."""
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
