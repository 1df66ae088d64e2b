"""The branch-and-bound search for the cheapest way to meld some packed cards."""

from functools import lru_cache
from typing import TypeAlias

from rummy.rules.cards import RANKS, SUITS
from rummy.rules.hands.cores import Core, CoreFinder
from rummy.rules.hands.hand_rules import SHORTEST_MELD, HandRules
from rummy.rules.hands.packed import (
    ALL_RANKS,
    FULL_SLOT,
    SLOT_BITS,
    SLOT_CARDS,
    meldable,
    pack_prices,
    pure_runs,
    rank_mask,
    top_slot,
    total_price,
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
        self.wild_price = rules.wild_points * POINT + 1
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
        self._solved: dict[tuple[int, int, int, bool], Solution] = {}
        self._lower_bounds: dict[tuple[int, int, int, bool], int] = {}

    def cheapest(self, cards: int, wilds: int, budget: int = UNBOUNDED) -> Solution:
        if not self._rules.needs_sequences:
            return self.cheapest_melds(cards, wilds, budget)
        tables = self._tables
        # One more, since with fewer than two sequences even a wholly melded hand cannot be declared.
        all_count = total_price(cards, tables.prices) + wilds * tables.wild_price + 1
        best: Solution = (min(all_count, budget), None)
        for run in pure_runs(cards & tables.naturals, self._rules.ace_high):
            own = int(bool(run & tables.wild_rank))
            pure = (run, own, 0, 0, True)
            alone = all_count - total_price(run, tables.prices) - own * tables.wild_price
            if alone < best[0]:
                best = alone, (pure, None)
            cost, cores = self._search(cards - run & tables.searched, wilds - own, 0, True, best[0])
            if cost < best[0]:
                best = cost, (pure, cores)
                if not cost:
                    break
        return best

    def cheapest_melds(self, cards: int, wilds: int, budget: int = UNBOUNDED) -> Solution:
        """The cheapest solution if every meld is free, whatever sequences the hand holds."""
        return self._search(cards & self._tables.searched, wilds, 0, False, budget)

    def _search(self, cards: int, wilds: int, room: int, needs_sequence: bool, budget: int) -> Solution:
        """`room` is how many of the wilds the melds already made could still take."""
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
            # Else there may yet be a set of the wild rank.
            if not cards or wilds < SHORTEST_MELD or wilds == room:
                return lost + (wilds - room) * tables.wild_price, None

        position = (cards, wilds, room, needs_sequence)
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
            cost, cores = self._search(cards - naturals, left, min(room + more_room, left), still_needs, best)
            if cost < best:
                best, best_cores = cost, (core, cores)
                if not cost:
                    break
        # Melds take their copies first, so once one copy is left loose, all are.
        shift = SLOT_BITS * slot
        copies = cards >> shift & FULL_SLOT
        price = copies * tables.slot_prices[slot]
        if price < best:
            cost, cores = self._search(cards - (copies << shift), wilds, room, needs_sequence, best - price)
            if price + cost < best:
                best, best_cores = price + cost, cores

        if best < budget:
            self._solved[position] = best, best_cores
        else:
            self._lower_bounds[position] = budget
        return lost + best, best_cores
