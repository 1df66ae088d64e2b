"""How one deal of 13-card Indian rummy is played. The variants built on it differ in how deals add up."""

from rummy.rules.cards import JOKER, Card
from rummy.rules.events.data import Outcome
from rummy.rules.hands import HandRules
from rummy.rules.options import ComputedDefault, Option, Options, between, table_options
from rummy.rules.state import Player, State
from rummy.rules.variants.variant import Variant

HAND_SIZE = 13


def deal_options(first_drop: int | ComputedDefault = 20, middle_drop: int | ComputedDefault = 40) -> tuple[Option, ...]:
    points = between(0, 10_000)
    return (
        *table_options(jokers_per_deck=1),
        Option("wild_joker", True, "Cut a card whose rank is wild. If false, only printed jokers are wild."),
        Option("max_set_size", 4, "The most cards in a set; those past four are wilds.", between(3, HAND_SIZE)),
        Option("max_points", 80, "The cap on a hand's points, and the cost of a wrong declaration.", points[1:]),
        Option("first_drop", first_drop, "The cost of dropping on one's first turn of a deal.", points),
        Option("middle_drop", middle_drop, "The cost of dropping on a later turn.", points),
        Option("miss_penalty", 80, "The cost of leaving, or of three misses running.", points),
        Option("take_discarded_wilds", False, "A discarded wild may be taken like any card.", since=2),
    )


class ThirteenCard(Variant):
    seats = between(2, 6)
    false_declaration_stands = True
    misses_remove = True

    def hand_rules(self, options: Options, wild_rank: str | None) -> HandRules:
        return HandRules(
            wild_rank=wild_rank,
            ace_high=True,
            limit_wilds=False,
            sets_repeat_suits=False,
            max_set_size=options["max_set_size"],
            needs_sequences=True,
            ace_points=10,
            wild_points=0,
            max_points=options["max_points"],
            declare_size=HAND_SIZE,
        )

    def hand_size(self, round_number: int) -> int:
        return HAND_SIZE

    def cuts_a_card(self, options: Options) -> bool:
        return options["wild_joker"]

    def wild_rank(self, round_number: int, cut_card: Card | None) -> str | None:
        if cut_card is None:
            return None
        return "A" if cut_card == JOKER else cut_card[0]

    def may_take_discard(self, state: State) -> bool:
        top = state.round.discards[-1]
        is_wild = top == JOKER or top[0] == state.round.wild_rank
        return not is_wild or state.round.top_was_dealt or state.options["take_discarded_wilds"]

    def why_no_drop(self, state: State) -> str | None:
        return None

    def penalty(self, state: State, player: Player, outcome: Outcome) -> int | None:
        match outcome:
            case "dropped":
                return state.options["first_drop"] if player.turns == 1 else state.options["middle_drop"]
            case "wrong_declaration":
                return state.options["max_points"]
            case "removed":
                return state.options["miss_penalty"]
        return None
