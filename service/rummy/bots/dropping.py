"""When to drop: when playing on is likely to cost more. The figures were fitted to deals between bots."""

from math import exp

from rummy.bots.position import Position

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
    if over_par <= 0 or ("limit" in options and position.player["total"] + price >= options["limit"]):
        return False
    wins = 1 / (1 + rivals * exp(_LOG_ODDS_PER_EFFORT * over_par))
    loss = min(_LOSS_AT_PAR + _LOSS_PER_EFFORT * over_par, options["max_points"])
    # Where nobody is paid, a win still gains one hand's points on each rival.
    gain = min(_RIVALS_LOSS, options["max_points"]) * (rivals if position.variant.losers_pay_winner else 1)
    return (1 - wins) * loss - wins * gain > price


def _par(position: Position) -> float:
    wilds_dealt = position.size * sum(map(position.rules.is_wild, position.pack)) / len(position.pack)
    return (_PAR - _PAR_PER_WILD * wilds_dealt) * _PAR_KEPT_EACH_TURN ** (position.player["turns"] - 1)
