"""Points Rummy: one deal, whose winner gains what the others lose."""

from rummy.rules.options import Options
from rummy.rules.variants.thirteen_card import ThirteenCard, deal_options


class Points(ThirteenCard):
    name = "points"
    title = "Points Rummy"
    options = deal_options()

    totals_are = "net_points"
    losers_pay_winner = True

    def last_round(self, options: Options) -> int:
        return 1
