"""What a bot reads from its seat's view, and which of its cards it will part with."""

from collections import Counter
from functools import cached_property

from rummy.rules.cards import Arrangement, best_arrangement, best_discard
from rummy.rules.cards.notation import Card, full_pack, without
from rummy.rules.games import CLASSIC
from rummy.rules.table.commands import MoveType
from rummy.rules.table.views import PlayerView, View

# Counted in one player's own turns. Nearly every round is over well before this many.
LONG_ROUND_TURNS = 30


class Position:
    def __init__(self, view: View) -> None:
        if view["round"] is None or view["you"] is None:
            raise ValueError("A bot needs a seat's view of a round.")
        self.view, self.table, self.options, self.seat = view, view["round"], view["options"], view["you"]
        self.player = view["players"][self.seat]
        self.hand = tuple(self.player["hand"] or ())
        self.variant = CLASSIC[view["variant"]]
        self.rules = self.variant.hand_rules(self.options, self.table["wild_rank"])
        self.size = self.variant.hand_size(self.table["number"])
        self.is_final_turn = self.table["first_out"] is not None
        self.is_long_round = self.player["turns"] > LONG_ROUND_TURNS

    def may(self, move: MoveType) -> bool:
        return move in self.view["legal_moves"]

    @property
    def top_discard(self) -> Card:
        return self.table["discards"][-1]

    @cached_property
    def rivals(self) -> list[PlayerView]:
        """The other players who are still in the round, starting with the next to play."""
        players = self.view["players"]
        return [each for each in players[self.seat + 1 :] + players[: self.seat] if each["state"] == "playing"]

    @cached_property
    def pack(self) -> list[Card]:
        return full_pack(*self.variant.pack(self.options))

    @cached_property
    def unseen(self) -> Counter[Card]:
        """The cards that could be in the stock: all but those held, discarded, cut, shown or seen to be taken."""
        cards = Counter(self.pack)
        cards.subtract(self.table["discards"])
        if cut_card := self.table["cut_card"]:
            cards[cut_card] -= 1
        for player in self.view["players"]:
            cards.subtract(player["hand"] or player["taken"])
        return +cards


def cheapest_discard(position: Position, hand: tuple[Card, ...]) -> tuple[Card, Arrangement]:
    """Returns the discard that leaves the fewest points, and what it leaves. It keeps any wild that may be of use."""
    rules = position.rules
    card, kept = best_discard(hand, rules)
    if kept.can_declare or not rules.is_wild(card) or not _keeps_wilds(position, hand):
        return card, kept
    choices = [(each, best_arrangement(without(hand, each), rules)) for each in sorted({*hand} - rules.wild_cards)]
    return min(choices, key=lambda choice: (choice[1].uncapped_points, -rules.card_points(choice[0])))


def wants_wild_on_top(position: Position) -> bool:
    top = position.top_discard
    return position.rules.is_wild(top) and _keeps_wilds(position, (*position.hand, top))


def _keeps_wilds(position: Position, hand: tuple[Card, ...]) -> bool:
    """Says whether wilds are worth holding: the bot has turns to come, and a finished hand has room for them all."""
    room = position.size // 2 if position.rules.limit_wilds else position.size
    return not position.is_final_turn and sum(map(position.rules.is_wild, hand)) <= room
