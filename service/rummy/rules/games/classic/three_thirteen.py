"""Three Thirteen: eleven rounds of growing hands, with the hand size as the wild rank."""

from rummy.rules.cards import HandRules
from rummy.rules.cards.notation import RANKS, Card
from rummy.rules.games.classic.card_points import CardPoints
from rummy.rules.games.classic.family import DECKS, Classic, classic_options
from rummy.rules.table.options import MAX_SEATS, Option, Options, between

_DECKS = Option(
    "decks",
    lambda _, seats: 2 if seats <= 6 else 3,
    "Decks of 52 cards in the pack. By default two, or three for seven or eight players.",
    between(1, 4),
)


class ThreeThirteen(Classic):
    name = "three_thirteen"
    title = "Three Thirteen"
    seats = between(2, MAX_SEATS)
    options = (
        *classic_options(jokers_per_deck=2, decks=_DECKS, most_seats=MAX_SEATS),
        Option("limit_wilds", False, "No meld has more wilds than natural cards."),
        Option("ace_high", False, "Q-K-A is a sequence too."),
        Option("rounds", 11, "Stop after this many rounds.", between(1, 11)),
        Option("wild_rank_always_wild", False, "Under limit_wilds, a card of the wild rank is never natural.", since=2),
        Option("on_misses", "skip", "What a third miss in a row does to a player.", ("skip", "remove"), since=3),
        CardPoints(
            "card_points",
            None,
            "What loose cards count, by rank, `wild` or `JK`. Jokers count as `wild` unless `JK` is given.",
            since=3,
        ),
    )

    final_turns = True
    winners_hand_counts = True

    def seats_in(self, rules_version: int) -> range:
        return self.seats if rules_version >= 3 else between(3, 6)

    def options_in(self, rules_version: int) -> list[Option]:
        options = super().options_in(rules_version)
        return options if rules_version >= 3 else [DECKS if option is _DECKS else option for option in options]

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
            house_points=tuple(options["card_points"].items()),
            max_points=None,
            declare_size=None,
        )

    def hand_size(self, round_number: int) -> int:
        return round_number + 2

    def wild_rank(self, round_number: int, cut_card: Card | None) -> str:
        return RANKS[self.hand_size(round_number) - 1]

    def last_round(self, options: Options) -> int:
        return options["rounds"]
