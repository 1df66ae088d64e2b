"""Deals Rummy: a fixed number of deals, played for chips."""

from rummy.rules.options import Option, Options, between
from rummy.rules.state import Player, State
from rummy.rules.variants.thirteen_card import ThirteenCard, deal_options


class Deals(ThirteenCard):
    name = "deals"
    title = "Deals Rummy"
    options = (
        *deal_options(),
        Option("deals", 2, "How many deals are played.", between(1, 20)),
        Option("starting_chips", lambda _, seats: 80 * seats, "By default 80 for each player.", between(0, 10**9)),
        Option("tie_break", False, "Tied leaders play one more deal, for no chips, to find a single winner."),
    )

    totals_are = "chips"
    losers_pay_winner = True
    fewest_for_a_drop = 3

    def last_round(self, options: Options) -> int:
        return options["deals"] + options["tie_break"]

    def rounds(self, options: Options) -> int:
        return options["deals"]

    def starting_total(self, options: Options) -> int:
        return options["starting_chips"]

    def why_no_drop(self, state: State) -> str | None:
        if _in_tie_break(state):
            return "Nobody may drop in a tie-break."
        if len([player for player in state.players if player.hand]) < self.fewest_for_a_drop:
            return "Nobody may drop in a deal that was dealt to only two players."
        return None

    def totals_after(self, state: State, winner: int, points: dict[int, int]) -> list[int]:
        return state.totals if _in_tie_break(state) else super().totals_after(state, winner, points)

    def next_to_be_dealt(self, state: State) -> list[Player]:
        players = super().next_to_be_dealt(state)
        return self.leaders(state) if players and len(state.scored) == state.options["deals"] else players

    def winners(self, state: State) -> list[int]:
        leaders = super().winners(state)
        if _in_tie_break(state) and (winner := state.scored[-1].data["winner"]) in leaders:
            return [winner]
        return leaders


def _in_tie_break(state: State) -> bool:
    return state.round.number > state.options["deals"]
