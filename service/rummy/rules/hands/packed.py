"""Cards packed into one integer, so that a few shifts look at a whole hand.

Each card has a slot of four bits that holds its number of copies, and each rank a lane of four slots. Twos are in the
lowest lane and aces in the highest. Adding and subtracting packed cards adds and removes them. Jokers have no slot.
"""

from collections.abc import Iterator, Mapping

from rummy.rules.cards import JOKER, RANKS, SUITS, Card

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
    """From the highest slot down."""
    unpacked = []
    while cards:
        card = SLOT_CARDS[top_slot(cards)]
        unpacked.append(card)
        cards -= ONE_COPY[card]
    return unpacked


def rank_mask(rank: str | None) -> int:
    return 0 if rank is None else FULL_LANE << LANE_BITS * LANE_RANKS.index(rank)


def pack_prices(prices: Mapping[str, int]) -> int:
    """A price for each rank, in the form that `total_price` takes."""
    return sum(prices[rank] << _ACE_LANE - LANE_BITS * lane for lane, rank in enumerate(LANE_RANKS))


def total_price(cards: int, prices: int) -> int:
    # The prices run the other way, so one lane of the product is the sum of every count times its own price.
    return _rank_counts(cards) * prices >> _ACE_LANE & FULL_LANE


def meldable(cards: int, wilds: int, ace_high: bool) -> int:
    """The cards less those that no meld could hold, given no wild or one."""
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
    """Each run of five, four or three cards. A longer run is two of these."""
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
    """One bit for each card held, moved up a lane to make room for low aces."""
    folded = cards | cards >> 1
    held = (folded | folded >> 2) & _EACH_SLOT
    return (held if ace_high else held & _BELOW_ACES) << LANE_BITS | held >> _ACE_LANE


def _off_line(line: int) -> int:
    return line >> LANE_BITS | (line & FULL_LANE) << _ACE_LANE
