"""Drafts: the melds that some cards make or could grow into, with the unseen cards that would fill each hole."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from rummy.rules.cards import HandRules
from rummy.rules.cards.melds import LARGEST_HAND, SHORTEST_MELD
from rummy.rules.cards.notation import JOKER, RANKS, SUITS, Card

# Anything longer is two melds.
_LONGEST = 2 * SHORTEST_MELD - 1


class Draft(NamedTuple):
    cards: tuple[Card, ...]
    holes: tuple[float, ...]  # for each missing card, its outs: how many unseen natural cards would do
    spare_outs: float  # the unseen cards that would make the finished meld longer
    is_sequence: bool


def draft_sequences(hand: Sequence[Card], outs: Mapping[Card, float], rules: HandRules) -> Iterator[Draft]:
    """Cards of the wild rank stand for themselves here."""
    ranks = RANKS + "A" * rules.ace_high
    for suit in SUITS:
        line = [rank + suit for rank in ranks]
        wanted = [*(outs.get(card, 0) for card in line), 0]  # the 0 stands beyond both ends
        held = [place for place, card in enumerate(line) if card in hand]
        for first, low in enumerate(held):
            for last in range(first + 1, len(held)):
                high, places = held[last], held[first : last + 1]
                holes = tuple(wanted[place] for place in range(low, high) if place not in places)
                if high - low >= _LONGEST or len(holes) > 2:
                    break
                ends = wanted[low - 1] + wanted[high + 1]
                cards = tuple(line[place] for place in places)
                yield Draft(cards, (ends,) if high - low == 1 else holes, ends, True)


def draft_sets(hand: Sequence[Card], outs: Mapping[Card, float], rules: HandRules) -> Iterator[Draft]:
    largest = min(rules.max_set_size or LARGEST_HAND, _LONGEST)
    by_rank: dict[str, list[Card]] = {}
    for card in sorted(hand if rules.sets_repeat_suits else set(hand)):
        if card != JOKER and card[0] != rules.wild_rank:
            by_rank.setdefault(card[0], []).append(card)
    for rank, held in by_rank.items():
        for count in range(2, min(len(held), largest) + 1):
            for cards in dict.fromkeys(combinations(held, count)):
                fitting = [rank + suit for suit in SUITS if rules.sets_repeat_suits or rank + suit not in cards]
                wanted = sum(outs.get(card, 0) for card in fitting)
                if count < SHORTEST_MELD:
                    yield Draft(cards, (wanted,), wanted / 2 if largest > SHORTEST_MELD else 0, False)
                else:
                    yield Draft(cards, (), wanted if count < largest else 0, False)
