"""Cards packed into one integer, so that a few shifts look at a whole hand, and the melds that such cards can make.

Each card has a slot of four bits that holds its number of copies, and each rank a lane of four slots. Twos are in the
lowest lane and aces in the highest. Adding and subtracting packed cards adds and removes them. Jokers have no slot.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import product
from typing import TypeAlias

from rummy.rules.cards.melds import LARGEST_HAND, LONGEST_SEQUENCE, SHORTEST_MELD, HandRules
from rummy.rules.cards.notation import JOKER, RANKS, SUITS, Card

SLOT_BITS = 4
SUITS_IN_LANE = len(SUITS)
LANE_BITS = SLOT_BITS * SUITS_IN_LANE
LANE_RANKS = RANKS[1:] + "A"
SLOT_CARDS = tuple(rank + suit for rank in LANE_RANKS for suit in reversed(SUITS))
ONE_COPY = {JOKER: 0} | {card: 1 << SLOT_BITS * slot for slot, card in enumerate(SLOT_CARDS)}
FULL_SLOT = 0xF
FULL_LANE = 0xFFFF
ALL_RANKS = (1 << LANE_BITS * len(LANE_RANKS)) - 1

_ACE_LANE = LANE_BITS * LANE_RANKS.index("A")
_EACH_SLOT = sum(ONE_COPY.values())
_EACH_LANE = sum(1 << LANE_BITS * lane for lane in range(len(LANE_RANKS)))
_FIRST_SLOTS = _EACH_LANE * FULL_SLOT
_BELOW_ACES = (1 << _ACE_LANE) - 1
# Added to a lane's count, these carry into its second slot when the count reaches three, or two.
_CARRY_AT = (_EACH_LANE * 13, _EACH_LANE * 14)


def top_slot(cards: int) -> int:
    return (cards.bit_length() - 1) // SLOT_BITS


def unpack(cards: int) -> list[Card]:
    """Lists packed cards, from the highest slot down."""
    unpacked = []
    while cards:
        card = SLOT_CARDS[top_slot(cards)]
        unpacked.append(card)
        cards -= ONE_COPY[card]
    return unpacked


def rank_mask(rank: str | None) -> int:
    return 0 if rank is None else FULL_LANE << LANE_BITS * LANE_RANKS.index(rank)


def pack_prices(prices: Mapping[str, int]) -> int:
    """Packs a price for each rank into the form that `total_price` takes."""
    return sum(prices[rank] << _ACE_LANE - LANE_BITS * lane for lane, rank in enumerate(LANE_RANKS))


def total_price(cards: int, prices: int) -> int:
    # The prices run the other way, so one lane of the product is the sum of every count times its own price.
    return _rank_counts(cards) * prices >> _ACE_LANE & FULL_LANE


def meldable(cards: int, wilds: int, ace_high: bool) -> int:
    """Returns the cards less those that no meld could hold, given no wild or one."""
    line = _line(cards, ace_high)
    if wilds:
        in_runs = line & (line >> 16 | line >> 32 | line << 16 | line << 32)
    else:
        starts = line & line >> 16 & line >> 32
        in_runs = starts | starts << 16 | starts << 32
    in_sets = _rank_counts(cards) + _CARRY_AT[wilds] >> SLOT_BITS & _EACH_LANE
    if not in_runs:
        return cards & in_sets * FULL_LANE
    return cards & (_off_line(in_runs) * FULL_SLOT | in_sets * FULL_LANE)


def pure_runs(cards: int, ace_high: bool) -> Iterator[int]:
    """Yields each pure run of five, four or three cards. A longer run is two of these."""
    line = _line(cards, ace_high)
    threes = line & line >> 16 & line >> 32
    fours = threes & line >> 48
    fives = fours & line >> 64
    for starts, shape in ((fives, 0x1_0001_0001_0001_0001), (fours, 0x1_0001_0001_0001), (threes, 0x1_0001_0001)):
        while starts:
            start = starts.bit_length() - 1
            starts -= 1 << start
            yield _off_line(shape << start)


def _rank_counts(cards: int) -> int:
    pairs = cards + (cards >> 4)
    return pairs + (pairs >> 8) & _FIRST_SLOTS


def _line(cards: int, ace_high: bool) -> int:
    """Returns one bit for each card held, moved up a lane to make room for low aces."""
    folded = cards | cards >> 1
    held = (folded | folded >> 2) & _EACH_SLOT
    return (held if ace_high else held & _BELOW_ACES) << LANE_BITS | held >> _ACE_LANE


def _off_line(line: int) -> int:
    return line >> LANE_BITS | (line & FULL_LANE) << _ACE_LANE


# The natural cards, packed; how many of them are of the wild rank; the wilds that they need; the further wilds that
# they have room for; and whether they make a sequence. A plain tuple, because the search makes thousands.
Core: TypeAlias = tuple[int, int, int, int, bool]
# The cards that follow one card along its suit: one copy, the mask of its slot, and whether it is of the wild rank.
_Path: TypeAlias = tuple[tuple[int, int, bool], ...]

# A longer sequence splits into two that need no more wilds, though the halves might break the limit on wilds.
_LONGEST_UNSPLIT = 2 * SHORTEST_MELD - 1


class CoreFinder:
    def __init__(self, rules: HandRules) -> None:
        self._rules = rules
        self._is_wild = [rules.is_wild(card) for card in SLOT_CARDS]
        self._paths = [_paths(card, rules) for card in SLOT_CARDS]
        self._wild_above = [_wild_above(card, rules) for card in SLOT_CARDS]

    def holding(self, slot: int, cards: int, wilds: int) -> Iterator[Core]:
        """Yields each core worth trying for the card in `slot`, the larger ones first."""
        rules = self._rules
        first = 1 << SLOT_BITS * slot
        for path in self._paths[slot]:
            if not rules.limit_wilds:
                yield from _runs(first, path, cards, wilds)
                continue
            above, distance = self._wild_above[slot]
            if distance <= wilds and cards & above * FULL_SLOT:
                yield from _limited_runs(first + above, 2, 1, 1 + distance, path, cards, wilds)
            yield from _limited_runs(first, 1, 0, 1, path, cards, wilds)
        shift = slot // SUITS_IN_LANE * LANE_BITS
        sets = _sets(cards >> shift & FULL_LANE, rules.sets_repeat_suits, rules.max_set_size, rules.limit_wilds)
        is_wild = self._is_wild[slot]
        for naturals, count, need, room in sets:
            if count * is_wild + need <= wilds:
                yield naturals << shift, count * is_wild, need, room, False
        if wilds >= SHORTEST_MELD - 1 and not rules.limit_wilds:
            yield first, 0, SHORTEST_MELD - 1, LONGEST_SEQUENCE - SHORTEST_MELD, True


def _paths(card: Card, rules: HandRules) -> list[_Path]:
    """Lists the ways in which a sequence can go on from this card, through cards that the search has yet to place."""
    rank, suit = card[0], card[1]
    if rank == rules.wild_rank:
        ways = []
    elif rank == "A":
        ways = [RANKS[:0:-1], RANKS[1:]] if rules.ace_high else [RANKS[1:]]
    else:
        ways = [RANKS[0 if rules.wild_rank == "A" else 1 : RANKS.index(rank)][::-1]]
    reach = (LONGEST_SEQUENCE if rules.limit_wilds else _LONGEST_UNSPLIT) - 1
    return [_steps(way[:reach], suit, rules.wild_rank) for way in ways]


@lru_cache(maxsize=2048)
def _steps(ranks: str, suit: str, wild_rank: str | None) -> _Path:
    return tuple((ONE_COPY[rank + suit], ONE_COPY[rank + suit] * FULL_SLOT, rank == wild_rank) for rank in ranks)


def _wild_above(card: Card, rules: HandRules) -> tuple[int, int]:
    """Returns the card of the wild rank that could top this card's sequence and how far above it lies, or zeros."""
    higher = (RANKS + "A" * rules.ace_high)[RANKS.index(card[0]) + 1 :]
    if card[0] == "A" or rules.wild_rank is None or rules.wild_rank not in higher:
        return 0, 0
    return ONE_COPY[rules.wild_rank + card[1]], higher.index(rules.wild_rank) + 1


def _runs(naturals: int, path: _Path, cards: int, wilds: int) -> list[Core]:
    """Lists the runs along a path when wilds have no limit. A wild then never need stand for a card that is held."""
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


def _limited_runs(
    naturals: int, count: int, own: int, span: int, path: _Path, cards: int, wilds: int
) -> Iterator[Core]:
    """Yields the runs along a path under `limit_wilds`. It may pass over a held card, which another meld may need."""
    gaps = span - count
    # Once each half has three natural cards, and as many as there are wilds to use, the halves do as well apart.
    if count >= 2 * max(SHORTEST_MELD, wilds - own):
        return
    for step, (copy, mask, is_wild) in enumerate(path[: wilds - own - gaps + 1], start=1):
        if cards & mask and own + is_wild + gaps + step - 1 <= wilds:
            yield from _limited_runs(naturals + copy, count + 1, own + is_wild, span + step, path[step:], cards, wilds)
    need = max(span, SHORTEST_MELD) - count
    room = min(count, LONGEST_SEQUENCE - count) - need
    if room >= 0 and need + own <= wilds and count < 2 * max(SHORTEST_MELD, gaps):
        yield naturals, own, need, room, True


@lru_cache(maxsize=4096)
def _sets(lane: int, repeat_suits: bool, max_size: int | None, limit_wilds: bool) -> list[tuple[int, int, int, int]]:
    """Lists each set that holds the lane's highest card: its natural cards, their count, wilds needed, and room."""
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
