"""Lists the melds that the highest of some packed cards could join, each reduced to its natural cards."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import TypeAlias

from rummy.rules.cards import RANKS, Card
from rummy.rules.hands.hand_rules import LARGEST_HAND, LONGEST_SEQUENCE, SHORTEST_MELD, HandRules
from rummy.rules.hands.packed import FULL_SLOT, LANE_BITS, ONE_COPY, SLOT_BITS, SLOT_CARDS, SUITS_IN_LANE

# The natural cards, packed; how many of them are of the wild rank; the wilds that they need; the further wilds that
# they have room for; and whether they make a sequence. A plain tuple, because the search makes thousands.
Core: TypeAlias = tuple[int, int, int, int, bool]
# The cards that follow one card along its suit: one copy, the mask of its slot, and whether it is of the wild rank.
_Path: TypeAlias = tuple[tuple[int, int, bool], ...]

# A longer sequence splits into two that need no more wilds, though the halves might break the limit on wilds.
_LONGEST_UNSPLIT = 2 * SHORTEST_MELD - 1


class Cores:
    def __init__(self, rules: HandRules) -> None:
        self._rules = rules
        self._paths = [_paths(card, rules) for card in SLOT_CARDS]
        self._is_wild = [rules.is_wild(card) for card in SLOT_CARDS]

    def holding(self, slot: int, cards: int, wilds: int) -> Iterator[Core]:
        """Each core worth trying for the card in `slot`, which is the highest. Large cores come early."""
        rules = self._rules
        first = 1 << SLOT_BITS * slot
        is_wild = self._is_wild[slot]
        for path in self._paths[slot]:
            if rules.limit_wilds:
                yield from _limited_runs(first, is_wild, path, cards, wilds)
            else:
                yield from _runs(first, path, cards, wilds)
        shift = slot // SUITS_IN_LANE * LANE_BITS
        sets = _sets(cards >> shift, rules.sets_repeat_suits, rules.max_set_size, rules.limit_wilds)
        for naturals, count, need, room in sets:
            if count * is_wild + need <= wilds:
                yield naturals << shift, count * is_wild, need, room, False
        if wilds >= SHORTEST_MELD - 1 and not rules.limit_wilds:
            yield first, 0, SHORTEST_MELD - 1, LONGEST_SEQUENCE - SHORTEST_MELD, True


def _paths(card: Card, rules: HandRules) -> list[_Path]:
    """Aces are settled first, so every other card looks down only as far as the two."""
    rank, suit = card
    if rank == "A":
        ways = [RANKS[:0:-1], RANKS[1:]] if rules.ace_high else [RANKS[1:]]
    else:
        ways = [RANKS[RANKS.index(rank) - 1 : 0 : -1]]
    reach = (LONGEST_SEQUENCE if rules.limit_wilds else _LONGEST_UNSPLIT) - 1
    return [
        tuple((ONE_COPY[to + suit], ONE_COPY[to + suit] * FULL_SLOT, to == rules.wild_rank) for to in way[:reach])
        for way in ways
    ]


def _runs(naturals: int, path: _Path, cards: int, wilds: int) -> list[Core]:
    """With no limit, a wild never need stand for a card that is held: the two could swap places."""
    found: list[Core] = []
    gaps = 0
    for span, (copy, mask, _) in enumerate(path, start=2):
        if not cards & mask:
            gaps += 1
            if gaps > wilds:
                break
            continue
        naturals += copy
        if span >= SHORTEST_MELD:
            found.append((naturals, 0, gaps, LONGEST_SEQUENCE - span, True))
        elif wilds:
            found.append((naturals, 0, 1, LONGEST_SEQUENCE - SHORTEST_MELD, True))
    return found[::-1]


def _limited_runs(first: int, is_wild: bool, path: _Path, cards: int, wilds: int) -> Iterator[Core]:
    """Under the limit another meld may need a held card as its natural, so any may be passed over."""

    def extend(naturals: int, count: int, own: int, span: int) -> Iterator[Core]:
        gaps = span - count
        for reached in range(span, min(span + wilds - own - gaps, len(path)) + 1):
            copy, mask, wild = path[reached - 1]
            if cards & mask:
                yield from extend(naturals + copy, count + 1, own + wild, reached + 1)
        need = max(span, SHORTEST_MELD) - count
        if need <= count and need + own <= wilds:
            yield naturals, own, need, min(count, LONGEST_SEQUENCE - count) - need, True

    return extend(first, 1, int(is_wild), 1)


@lru_cache(maxsize=4096)
def _sets(lane: int, repeat_suits: bool, max_size: int | None, limit_wilds: bool) -> list[tuple[int, int, int, int]]:
    """The natural cards, their count, wilds needed and room of each set that holds the lane's highest card."""
    held = [(shift, copies) for shift in range(0, LANE_BITS, SLOT_BITS) if (copies := lane >> shift & FULL_SLOT)]
    choices = [range(copies + 1 if repeat_suits else 2) for _, copies in held]
    found = []
    for taken in product(*choices[:-1], choices[-1][1:]):
        count = sum(taken)
        need = max(SHORTEST_MELD - count, 0)
        largest = LARGEST_HAND if max_size is None else max_size
        room = min(largest - count, count if limit_wilds else largest) - need
        # A single natural card with wilds reads as a sequence.
        if count > 1 and room >= 0:
            naturals = sum(copies << shift for (shift, _), copies in zip(held, taken, strict=True))
            found.append((naturals, count, need, room))
    return sorted(found, key=lambda option: -option[1])
