"""The rules by which one round's hands are judged and counted."""

from dataclasses import dataclass

from rummy.rules.cards import JOKER, RANKS, Card

SHORTEST_MELD = 3
LARGEST_HAND = 14
LONGEST_SEQUENCE = len(RANKS)

_RANK_POINTS = {rank: min(number, 10) for number, rank in enumerate(RANKS, start=1)}


@dataclass(frozen=True, kw_only=True)
class HandRules:
    wild_rank: str | None
    ace_high: bool  # Q-K-A is a sequence, as well as A-2-3.
    limit_wilds: bool  # No meld has more wilds than natural cards.
    sets_repeat_suits: bool
    max_set_size: int | None
    needs_sequences: bool  # Two sequences, one of them pure: to declare, and for other melds to be free.
    ace_points: int
    wild_points: int
    max_points: int | None
    declare_size: int | None

    def is_wild(self, card: Card) -> bool:
        return card == JOKER or card[0] == self.wild_rank

    def card_points(self, card: Card) -> int:
        if self.is_wild(card):
            return self.wild_points
        return self.ace_points if card[0] == "A" else _RANK_POINTS[card[0]]
