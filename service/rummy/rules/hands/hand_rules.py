"""The rules by which one round's hands are judged and counted."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rummy.rules.cards import DECK, JOKER, RANKS, Card

SHORTEST_MELD = 3
LARGEST_HAND = 14
LONGEST_SEQUENCE = len(RANKS)


@dataclass(frozen=True, kw_only=True)
class HandRules:
    wild_rank: str | None
    ace_high: bool  # Q-K-A is a sequence, as well as A-2-3.
    limit_wilds: bool  # No meld has more wilds than natural cards.
    wild_rank_always_wild: bool = False  # For that limit, a card of the wild rank is wild even in its own place.
    sets_repeat_suits: bool
    max_set_size: int | None
    needs_sequences: bool  # Two sequences, one of them pure: to declare, and for other melds to be free.
    ace_points: int
    wild_points: int
    max_points: int | None
    declare_size: int | None

    @cached_property
    def wild_cards(self) -> frozenset[Card]:
        return _wild_cards(self.wild_rank)

    @cached_property
    def points_by_card(self) -> Mapping[Card, int]:
        return _points_by_card(self.wild_rank, self.ace_points, self.wild_points)

    @property
    def natural_wild_rank(self) -> str | None:
        """The wild rank, if its cards may also stand for themselves."""
        return None if self.limit_wilds and self.wild_rank_always_wild else self.wild_rank

    def is_wild(self, card: Card) -> bool:
        return card in self.wild_cards

    def card_points(self, card: Card) -> int:
        return self.points_by_card[card]


# Each hand is judged with a new `HandRules`. Sharing these tables takes about a tenth off the time to solve it.
@lru_cache(maxsize=16)
def _wild_cards(wild_rank: str | None) -> frozenset[Card]:
    return frozenset((JOKER, *(card for card in DECK if card[0] == wild_rank)))


@lru_cache(maxsize=64)
def _points_by_card(wild_rank: str | None, ace_points: int, wild_points: int) -> Mapping[Card, int]:
    by_rank = {rank: min(number, 10) for number, rank in enumerate(RANKS, start=1)} | {"A": ace_points}
    return {card: by_rank[card[0]] for card in DECK} | dict.fromkeys(_wild_cards(wild_rank), wild_points)
