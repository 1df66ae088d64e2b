"""Pool Rummy: points add up over deals, and a player who reaches the limit is out."""

from rummy.rules.options import Option, Options
from rummy.rules.state import Player, State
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

    def rounds(self, options: Options) -> None:
        return None

    def is_sure_of_another_round(self, state: State, player: Player) -> bool:
        limit = state.options["limit"]
        safe = [each for each in state.remaining if each.total + self._most_points(state, each) < limit]
        # Whoever wins the deal scores nothing, and so stays in unless a ruling has put them over the limit.
        may_win = [each for each in state.remaining if each.in_round and state.round.first_out is None]
        winner_stays = bool(may_win) and all(each is not player and each.total < limit for each in may_win)
        return player in safe and (len(safe) > 1 or winner_stays) and super().is_sure_of_another_round(state, player)

    def _most_points(self, state: State, player: Player) -> int:
        if player.outcome:
            return self.penalty(state, player, player.outcome) or 0
        return 0 if state.is_last_in_round(player) else state.options["max_points"]

    def eliminated(self, state: State, totals: list[int]) -> list[int]:
        # Someone must be left to win, even if a leaver or a ruling puts all the rest over the limit.
        lowest = min(totals[player.seat] for player in state.remaining)
        limit = max(state.options["limit"], lowest + 1)
        return [player.seat for player in state.remaining if totals[player.seat] >= limit]
