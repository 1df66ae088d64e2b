"""Finds a hand's best arrangement and best discard, exactly.

Wilds are kept as a count, and a meld as its *core*: its natural cards, the wilds they need, and the wilds they have
room for. The search (`search.py`) takes the highest card left, the wild rank last, and either puts it in each core that
could hold it (`cores.py`) or leaves it loose. It remembers positions, gives up a branch that cannot beat the best so
far, and, once fewer than two wilds are left, rules out all cards with no partners in one step (`packed.py`). Spare
wilds go where there is room, or make a sequence of their own. So it is never asked which wild goes where.

Where two sequences are needed, each pure run is tried in turn, and the rest of the hand must hold one more sequence.

Discards are tried in order of preference, in one shared search. Throwing a card saves at most its own points from the
best arrangement of the whole hand, which rules most of them out unsearched.
"""

from collections.abc import Iterable

from rummy.rules.cards import Card, without
from rummy.rules.hands.arrangement import Arrangement, judge_hand
from rummy.rules.hands.cores import Core
from rummy.rules.hands.hand_rules import LARGEST_HAND, LONGEST_SEQUENCE, SHORTEST_MELD, HandRules
from rummy.rules.hands.melds import Meld, in_reading_order, judge_meld
from rummy.rules.hands.packed import ONE_COPY, unpack
from rummy.rules.hands.search import POINT, UNBOUNDED, CoreList, Search

_KIND_ORDER = {"pure_sequence": 0, "impure_sequence": 1, "set": 2}


def least_points(cards: Iterable[Card], rules: HandRules) -> int:
    """The uncapped points of the best arrangement."""
    return Search(rules).cheapest(*_pack(tuple(cards), rules))[0] // POINT


def best_arrangement(cards: Iterable[Card], rules: HandRules) -> Arrangement:
    """One that can be declared if there is one, else one with the least uncapped points."""
    hand = tuple(cards)
    search = Search(rules)
    return _arrange(hand, search.cheapest(*_pack(hand, rules))[1], search, rules)


def best_discard(cards: Iterable[Card], rules: HandRules) -> tuple[Card, Arrangement]:
    """One that allows a declaration, else leaves the least. Of equals it keeps wilds, then throws the dearer card."""
    hand = tuple(cards)
    if not hand:
        raise ValueError("An empty hand has no card to discard.")
    packed, wilds = _pack(hand, rules)
    search = Search(rules)
    whole_hand = search.cheapest(packed, wilds)[0] // POINT
    may_declare = rules.declare_size in (None, len(hand) - 1)

    discard, best_cores, budget = hand[0], None, UNBOUNDED
    for is_wild, saving, card in sorted({(rules.is_wild(card), -rules.card_points(card), card) for card in hand}):
        if max(whole_hand + saving, 0) * POINT >= budget:
            continue
        cost, cores = search.cheapest(packed - ONE_COPY[card], wilds - is_wild, budget)
        if cost < budget:
            discard, best_cores = card, cores
            # A later card must leave fewer points, or turn no points into a declaration.
            budget = cost // POINT * POINT or int(cost > 0 and may_declare)
    return discard, _arrange(without(hand, discard), best_cores, search, rules)


def _pack(hand: tuple[Card, ...], rules: HandRules) -> tuple[int, int]:
    if len(hand) > LARGEST_HAND:
        raise ValueError(f"A hand has at most {LARGEST_HAND} cards, and this has {len(hand)}.")
    return sum(ONE_COPY[card] for card in hand), sum(card in rules.wild_cards for card in hand)


def _arrange(hand: tuple[Card, ...], chosen: CoreList, search: Search, rules: HandRules) -> Arrangement:
    cores = _cores_of(chosen)
    if rules.needs_sequences and len(cores) < 2:
        # Melds that save no points are still worth showing.
        packed, wilds = _pack(hand, rules)
        for naturals, own, *_ in cores:
            packed, wilds = packed - naturals, wilds - own
        cores += _cores_of(search.cheapest_melds(packed, wilds)[1])

    loose = sorted(hand, key=lambda card: ONE_COPY[card])
    groups = []
    for core in cores:
        groups.append(unpack(core[0]))
        for card in groups[-1]:
            loose.remove(card)
    if not rules.wild_cards.isdisjoint(loose):
        groups += _place_wilds(loose, groups, cores, rules)
    melds = [_meld(group, rules) for group in groups]
    melds.sort(key=lambda meld: _KIND_ORDER[meld.kind])
    return judge_hand(melds, tuple(loose), rules)


def _cores_of(chosen: CoreList) -> list[Core]:
    cores = []
    while chosen:
        core, chosen = chosen
        cores.append(core)
    return cores


def _place_wilds(loose: list[Card], groups: list[list[Card]], cores: list[Core], rules: HandRules) -> list[list[Card]]:
    """Moves wilds from `loose` into the groups, and returns any sequences that the spare ones make on their own."""
    wilds = [card for card in loose if rules.is_wild(card)]

    def take(count: int) -> list[Card]:
        taken = wilds[:count]
        del wilds[:count]
        for card in taken:
            loose.remove(card)
        return taken

    for group, (_, _, need, _, _) in zip(groups, cores, strict=True):
        group += take(need)
    if len(wilds) >= SHORTEST_MELD and not rules.limit_wilds:
        return [take(SHORTEST_MELD), take(len(wilds))] if len(wilds) > LONGEST_SEQUENCE else [take(len(wilds))]
    # Groups that already hold a wild come first, which keeps pure sequences pure.
    for group, (_, _, _, room, _) in sorted(zip(groups, cores, strict=True), key=lambda pair: not pair[1][2]):
        group += take(room)
    return []


def _meld(group: list[Card], rules: HandRules) -> Meld:
    if not rules.wild_cards.isdisjoint(group):
        # Wilds may have landed so as to give a better reading than the one planned.
        meld = judge_meld(group, rules)
        return Meld(meld.kind, tuple(in_reading_order(group, rules))) if meld.is_sequence else meld
    if group[0][0] == group[1][0]:
        return Meld("set", tuple(group))
    # Unpacked cards run downward from the ace, even when it is low.
    if group[0][0] == "A" and group[-1][0] == "2":
        return Meld("pure_sequence", (group[0], *group[:0:-1]))
    return Meld("pure_sequence", tuple(group[::-1]))
