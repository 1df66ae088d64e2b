"""Arranges a hand of Gin for the least deadwood, alone or with lay-offs on the knocker's melds.

The verifier compares arrangements exactly, so the choice between equally good ones is part of the rules. It depends
only on which cards are held, and never on their order.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, takewhile
from typing import NamedTuple, TypeAlias

from rummy.rules.cards.melds import SHORTEST_MELD
from rummy.rules.cards.notation import DECK, RANKS, SUITS, Card
from rummy.rules.table.payloads import LayOff

Group: TypeAlias = tuple[Card, ...]

POINTS = {card: min(RANKS.index(card[0]) + 1, 10) for card in DECK}
_PLACE = {card: (RANKS.index(card[0]), SUITS.index(card[1])) for card in DECK}
_BIT = {card: 1 << place for place, card in enumerate(DECK)}


class Layout(NamedTuple):
    melds: list[Group]
    loose: list[Card]
    laid_off: list[LayOff]

    @property
    def deadwood(self) -> int:
        return sum(POINTS[card] for card in self.loose)


def in_order(cards: Iterable[Card]) -> list[Card]:
    """Sorts cards from the ace up to the king."""
    return sorted(cards, key=_PLACE.__getitem__)


def is_set(meld: Sequence[Card]) -> bool:
    return meld[0][0] == meld[1][0]


def least_deadwood(hand: Iterable[Card], knockers_melds: Sequence[Group] = ()) -> Layout:
    """Finds the melds, and the lay-offs on any of the knocker's melds, that together leave the least deadwood."""
    cards = in_order(hand)
    # A chain of lay-offs is chosen like a meld. Two chains from one end share their first card, so at most one is.
    groups: list[tuple[Group, int | None]] = [(meld, None) for meld in melds_in(cards)]
    groups += [(chain, onto) for onto, meld in enumerate(knockers_melds) for chain in _chains(meld, cards)]
    chosen = [groups[index] for index in _dearest_disjoint([group for group, _ in groups])]
    used = {card for group, _ in chosen for card in group}
    return Layout(
        [group for group, onto in chosen if onto is None],
        [card for card in cards if card not in used],
        [{"card": card, "meld": onto} for group, onto in chosen if onto is not None for card in group],
    )


def melds_in(cards: Sequence[Card]) -> list[Group]:
    """Lists every run and set among cards that are in order, the longest first."""
    melds: list[Group] = []
    for card in cards:
        run = (card, *_held_along(RANKS[_PLACE[card][0] + 1 :], card[1], cards))
        melds += [run[:length] for length in range(SHORTEST_MELD, len(run) + 1)]
        higher_suits = [other for other in cards if other[0] == card[0] and _PLACE[other] > _PLACE[card]]
        melds += [(card, *others) for count in (2, 3) for others in combinations(higher_suits, count)]
    return sorted(melds, key=len, reverse=True)


def _chains(meld: Group, cards: Sequence[Card]) -> Iterator[Group]:
    """Yields each way to lay cards off at one place of a meld that is in order, starting next to the meld."""
    if is_set(meld):
        yield from ((card,) for card in cards if card[0] == meld[0][0])
        return
    below, above = RANKS[: _PLACE[meld[0]][0]][::-1], RANKS[_PLACE[meld[-1]][0] + 1 :]
    for ranks in (below, above):
        chain = _held_along(ranks, meld[0][1], cards)
        yield from (chain[:length] for length in range(len(chain), 0, -1))


def _held_along(ranks: str, suit: str, cards: Sequence[Card]) -> Group:
    return tuple(takewhile(cards.__contains__, (rank + suit for rank in ranks)))


def _dearest_disjoint(groups: Sequence[Group]) -> tuple[int, ...]:
    """Returns the indexes of the groups that hold the most points with no card twice. Earlier groups win ties."""
    masks = [sum(_BIT[card] for card in group) for group in groups]
    points = [sum(POINTS[card] for card in group) for group in groups]

    @cache
    def best(first: int, used: int) -> tuple[int, tuple[int, ...]]:
        found: tuple[int, tuple[int, ...]] = 0, ()
        for index in range(first, len(groups)):
            if not masks[index] & used:
                more, rest = best(index + 1, used | masks[index])
                if points[index] + more > found[0]:
                    found = points[index] + more, (index, *rest)
        return found

    return best(0, 0)[1]
