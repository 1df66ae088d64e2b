"""Three Thirteen: eleven rounds of growing hands, with the hand size as the wild rank."""

from rummy.rules.cards import HandRules
from rummy.rules.cards.notation import RANKS, Card
from rummy.rules.games.classic.family import Classic, classic_options
from rummy.rules.table.options import Option, Options, between


class ThreeThirteen(Classic):
    name = "three_thirteen"
    title = "Three Thirteen"
    seats = between(3, 6)
    options = (
        *classic_options(jokers_per_deck=2),
        Option("limit_wilds", False, "No meld has more wilds than natural cards."),
        Option("ace_high", False, "Q-K-A is a sequence too."),
        Option("rounds", 11, "Stop after this many rounds.", between(1, 11)),
        Option("wild_rank_always_wild", False, "Under limit_wilds, a card of the wild rank is never natural.", since=2),
    )

    final_turns = True
    winners_hand_counts = True

    def hand_rules(self, options: Options, wild_rank: str | None) -> HandRules:
        return HandRules(
            wild_rank=wild_rank,
            ace_high=options["ace_high"],
            limit_wilds=options["limit_wilds"],
            wild_rank_always_wild=options["wild_rank_always_wild"],
            sets_repeat_suits=True,
            max_set_size=None,
            needs_sequences=False,
            ace_points=1,
            wild_points=20,
            max_points=None,
            declare_size=None,
        )

    def hand_size(self, round_number: int) -> int:
        return round_number + 2

    def wild_rank(self, round_number: int, cut_card: Card | None) -> str:
        return RANKS[self.hand_size(round_number) - 1]

    def last_round(self, options: Options) -> int:
        return options["rounds"]
