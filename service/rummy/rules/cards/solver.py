"""Finds a hand's best arrangement and best discard, exactly, by a branch-and-bound search over packed cards.

Wilds are kept as a count, and a meld as its *core*: its natural cards, the wilds they need, and the wilds they have
room for. The search takes the highest card left, the wild rank last, and either puts it in each core that could hold it
or leaves it loose. It remembers positions, gives up a branch that cannot beat the best so far, and, once fewer than two
wilds are left, rules out all cards with no partners in one step. Spare wilds go where there is room, or make a sequence
of their own. So it is never asked which wild goes where. If jokers and the wild rank differ in points, the wilds that
are left loose are the cheaper ones, as far as those have not been spent as natural cards.

Where two sequences are needed, each pure run is tried in turn, and the rest of the hand must hold one more sequence.

Discards are tried in order of preference, in one shared search. Throwing a card saves at most its own points from the
best arrangement of the whole hand, which rules most of them out unsearched.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

from rummy.rules.cards.melds import (
    LARGEST_HAND,
    LONGEST_SEQUENCE,
    SHORTEST_MELD,
    Arrangement,
    HandRules,
    Meld,
    in_reading_order,
    judge_hand,
    judge_meld,
)
from rummy.rules.cards.notation import JOKER, RANKS, SUITS, Card, without
from rummy.rules.cards.packed import (
    ALL_RANKS,
    FULL_SLOT,
    ONE_COPY,
    SLOT_BITS,
    SLOT_CARDS,
    Core,
    CoreFinder,
    meldable,
    pack_prices,
    pure_runs,
    rank_mask,
    top_slot,
    total_price,
    unpack,
)

# A card that counts costs its points times POINT, plus one. So the fewest points come first, then the fewest such
# cards, and only a hand that is wholly melded costs nothing.
POINT = 16
UNBOUNDED = 1 << 20

# The chosen cores, as a linked list.
CoreList: TypeAlias = "tuple[Core, CoreList] | None"
# A cost and its cores. A cost that is not under the budget given means only that nothing is cheaper than the budget.
Solution: TypeAlias = tuple[int, CoreList]


class _Tables:
    """What a search looks up, worked out once for each set of rules."""

    def __init__(self, rules: HandRules) -> None:
        # Wilds are charged from their pool, wherever else they appear.
        prices = {rank: rules.card_points(rank + SUITS[0]) * POINT + 1 for rank in RANKS}
        if rules.wild_rank:
            prices[rules.wild_rank] = 0
        self.prices = pack_prices(prices)
        self.slot_prices = [prices[card[0]] for card in SLOT_CARDS]
        joker = rules.card_points(JOKER)
        of_rank = rules.card_points(rules.wild_rank + SUITS[0]) if rules.wild_rank else joker
        self.wild_price = max(joker, of_rank) * POINT + 1
        self.cheap_wild_saves = abs(joker - of_rank) * POINT
        self.wild_rank_is_cheap = of_rank < joker
        self.wild_rank_counter = pack_prices({rank: int(rank == rules.wild_rank) for rank in RANKS})
        self.wild_rank = rank_mask(rules.wild_rank)
        self.plain_ranks = ALL_RANKS - self.wild_rank
        self.naturals = self.plain_ranks + rank_mask(rules.natural_wild_rank)
        # Outside the pure sequence, only the limit makes it useful for a wild to stand for itself.
        self.searched = self.naturals if rules.limit_wilds else self.plain_ranks
        self.core_finder = CoreFinder(rules)


_tables = lru_cache(maxsize=256)(_Tables)


class Search:
    """Searches one hand, and parts of it, remembering every position on the way.

    `cards` are packed and include those of the wild rank. `wilds` counts these too, along with the jokers.
    """

    def __init__(self, rules: HandRules) -> None:
        self._rules = rules
        self._tables = _tables(rules)
        self._solved: dict[tuple[int, int, int, int, bool], Solution] = {}
        self._lower_bounds: dict[tuple[int, int, int, int, bool], int] = {}

    def cheapest(self, cards: int, wilds: int, budget: int = UNBOUNDED) -> Solution:
        if not self._rules.needs_sequences:
            return self.cheapest_melds(cards, wilds, budget)
        tables = self._tables
        # The extra 1 keeps the cost above 0, since a hand with fewer than two sequences cannot be declared.
        cheap = self._cheap_wilds(cards, wilds)
        all_count = total_price(cards, tables.prices) + wilds * tables.wild_price - cheap * tables.cheap_wild_saves + 1
        best: Solution = (min(all_count, budget), None)
        for run in pure_runs(cards & tables.naturals, self._rules.ace_high):
            own = int(bool(run & tables.wild_rank))
            pure = (run, own, 0, 0, True)
            spent = own * tables.wild_rank_is_cheap
            alone = all_count - total_price(run, tables.prices) - own * tables.wild_price
            alone += spent * tables.cheap_wild_saves
            if alone < best[0]:
                best = alone, (pure, None)
            cost, cores = self._search(cards - run & tables.searched, wilds - own, cheap - spent, 0, True, best[0])
            if cost < best[0]:
                best = cost, (pure, cores)
                if not cost:
                    break
        return best

    def cheapest_melds(self, cards: int, wilds: int, budget: int = UNBOUNDED) -> Solution:
        """Finds the cheapest solution as if every meld were free, whatever sequences the hand holds."""
        return self._search(cards & self._tables.searched, wilds, self._cheap_wilds(cards, wilds), 0, False, budget)

    def _cheap_wilds(self, cards: int, wilds: int) -> int:
        """Counts the wilds of the kind that has fewer points, which is none if both kinds count alike."""
        tables = self._tables
        if not tables.cheap_wild_saves:
            return 0
        of_rank = total_price(cards, tables.wild_rank_counter)
        return of_rank if tables.wild_rank_is_cheap else wilds - of_rank

    def _search(self, cards: int, wilds: int, cheap: int, room: int, needs_sequence: bool, budget: int) -> Solution:
        """Finds the cheapest way to meld the cards.

        `cheap` is how many cheap wilds could be the loose ones, and `room` is how many more wilds the melds already
        made could take.
        """
        tables = self._tables
        lost = 0
        if wilds < 2:
            kept = meldable(cards if wilds else cards & tables.plain_ranks, wilds, self._rules.ace_high)
            if kept != cards:
                lost = total_price(cards - kept, tables.prices)
                if lost >= budget:
                    return lost, None
                cards = kept
                budget -= lost
        plain = cards & tables.plain_ranks
        if not plain:
            if wilds >= SHORTEST_MELD and not self._rules.limit_wilds:
                return lost, None
            if needs_sequence:
                return UNBOUNDED, None
            # With three or more wilds to place, cards of the wild rank may yet make a set, so the search goes on.
            if not cards or wilds < SHORTEST_MELD or wilds == room:
                loose = wilds - room
                return lost + loose * tables.wild_price - (cheap and min(loose, cheap) * tables.cheap_wild_saves), None

        position = (cards, wilds, cheap, room, needs_sequence)
        if solved := self._solved.get(position):
            return lost + solved[0], solved[1]
        if self._lower_bounds.get(position, 0) >= budget:
            return lost + budget, None

        best, best_cores = budget, None
        slot = top_slot(plain or cards)
        for core in tables.core_finder.holding(slot, cards, wilds):
            naturals, own, need, more_room, is_sequence = core
            left = wilds - own - need
            still_needs = needs_sequence and not is_sequence
            cheap_left = cheap - own if own and tables.wild_rank_is_cheap else cheap
            room_left = min(room + more_room, left)
            cost, cores = self._search(cards - naturals, left, cheap_left, room_left, still_needs, best)
            if cost < best:
                best, best_cores = cost, (core, cores)
                if not cost:
                    break
        # Melds take their copies first, so once one copy is left loose, all are.
        shift = SLOT_BITS * slot
        copies = cards >> shift & FULL_SLOT
        price = copies * tables.slot_prices[slot]
        if price < best:
            cost, cores = self._search(cards - (copies << shift), wilds, cheap, room, needs_sequence, best - price)
            if price + cost < best:
                best, best_cores = price + cost, cores

        if best < budget:
            self._solved[position] = best, best_cores
        else:
            self._lower_bounds[position] = budget
        return lost + best, best_cores


_KIND_ORDER = {"pure_sequence": 0, "impure_sequence": 1, "set": 2}


def least_points(cards: Iterable[Card], rules: HandRules) -> int:
    """Returns the uncapped points of the hand's best arrangement."""
    return Search(rules).cheapest(*_pack(tuple(cards), rules))[0] // POINT


def best_arrangement(cards: Iterable[Card], rules: HandRules) -> Arrangement:
    """Returns an arrangement that can be declared if there is one, or else one with the fewest uncapped points."""
    hand = tuple(cards)
    search = Search(rules)
    return _arrange(hand, search.cheapest(*_pack(hand, rules))[1], search, rules)


def best_discard(cards: Iterable[Card], rules: HandRules) -> tuple[Card, Arrangement]:
    """Returns the discard that allows a declaration, or else leaves the fewest points, and the hand that it leaves.

    Among equal discards it keeps wilds, and then throws the dearer card.
    """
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
    wilds = sorted(filter(rules.is_wild, loose), key=rules.card_points, reverse=True)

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
