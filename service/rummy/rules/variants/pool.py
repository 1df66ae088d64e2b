"""Pool Rummy: points add up over deals, and a player who reaches the limit is out."""

from rummy.rules.options import Option, Options
from rummy.rules.state import State
from rummy.rules.variants.thirteen_card import ThirteenCard, deal_options

_FIRST_DROP = {101: 20, 201: 25}


class Pool(ThirteenCard):
    name = "pool"
    title = "Pool Rummy"
    options = (
        Option("limit", 101, "The total that eliminates a player. Drops cost 20 and 40, or 25 and 50.", (101, 201)),
        *deal_options(
            first_drop=lambda options, _: _FIRST_DROP[options["limit"]],
            middle_drop=lambda options, _: 2 * _FIRST_DROP[options["limit"]],
        ),
    )

    def last_round(self, options: Options) -> int:
        return 200

    def eliminated(self, state: State, totals: list[int]) -> list[int]:
        # Someone must be left to win, even if a leaver or a ruling puts all the rest over the limit.
        lowest = min(totals[player.seat] for player in state.remaining)
        limit = max(state.options["limit"], lowest + 1)
        return [player.seat for player in state.remaining if totals[player.seat] >= limit]
