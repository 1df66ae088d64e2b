"""A slow, plain reading of the rule book that shares no code with the solver: it tries every grouping."""

from functools import cache, lru_cache
from itertools import combinations

SEQUENCES = ("pure_sequence", "impure_sequence")


def is_wild(card, rules):
    return card == "JK" or card[0] == rules.wild_rank


def value(cards, rules):
    values = dict(zip("A23456789TJQK", (rules.ace_points, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10), strict=True))
    values.update({"wild": rules.wild_points}, **dict(rules.house_points))
    values.setdefault("JK", values["wild"])
    return sum(values["JK" if card == "JK" else "wild" if is_wild(card, rules) else card[0]] for card in cards)


@lru_cache
def spelled_out_sequences(length, suit, ace_high):
    line = "A23456789TJQKA" if ace_high else "A23456789TJQK"
    starts = range(len(line) - length + 1) if length <= 13 else ()
    return [{rank + suit for rank in line[start : start + length]} for start in starts]


def kind(cards, rules):
    """Holds the cards against every meld of their size. Those that match are natural, and the rest must be wild."""
    plain = [card for card in cards if not is_wild(card, rules)]
    suits = {card[1] for card in plain} or set("SHDC")
    ranks = {card[0] for card in plain} or set("A23456789TJQK")
    if len(cards) < 3 or (plain and len(suits) > 1 and len(ranks) > 1):
        return "invalid"

    never_natural = rules.limit_wilds and rules.wild_rank_always_wild
    may_be_natural = plain if never_natural else [card for card in cards if card != "JK"]

    def fits(naturals):
        others = list(cards)
        for card in naturals:
            others.remove(card)
        too_many = rules.limit_wilds and len(others) > len(naturals)
        return not too_many and all(is_wild(card, rules) for card in others)

    readings = [
        sequence & set(may_be_natural)
        for suit in suits
        for sequence in spelled_out_sequences(len(cards), suit, rules.ace_high)
    ]
    if any(len(naturals) == len(cards) for naturals in readings):
        return "pure_sequence"
    if any(fits(naturals) for naturals in readings):
        return "impure_sequence"
    for rank in ranks:
        naturals = [card for card in may_be_natural if card[0] == rank]
        if fits(naturals if rules.sets_repeat_suits else set(naturals)) and len(cards) <= (rules.max_set_size or 99):
            return "set"
    return "invalid"


class BruteForce:
    """Answers for one hand, and for any part of it."""

    def __init__(self, cards, rules):
        self.rules = rules
        self.melds = {group: found for group in groups_of(sorted(cards)) if (found := kind(group, rules)) != "invalid"}
        self.groupings = cache(self._groupings)

    def best(self, cards):
        """The least uncapped points, and whether the cards can be declared."""
        hand, rules = tuple(sorted(cards)), self.rules
        groupings = self.groupings(hand)
        points = [value(hand, rules)]
        if rules.needs_sequences:
            groupings = {grouping for grouping in groupings if grouping[0] and grouping[1] == 2}
            rests = [less(hand, group) for group, found in self.melds.items() if found == "pure_sequence"]
            points += [value(rest, rules) for rest in rests if rest is not None]
        points += [loose_points for _, _, _, loose_points in groupings]
        right_size = len(hand) > 0 and rules.declare_size in (None, len(hand))
        return min(points), right_size and any(all_melded for _, _, all_melded, _ in groupings)

    def _groupings(self, hand):
        """Every (has a pure sequence, sequences up to two, is all melded, loose points) that a grouping can give."""
        if not hand:
            return {(False, 0, True, 0)}
        first = value(hand[:1], self.rules)
        found = {(pure, sequences, False, points + first) for pure, sequences, _, points in self.groupings(hand[1:])}
        for group in self.melds.keys() & groups_of(hand):
            if group[0] == hand[0]:
                is_pure, is_sequence = self.melds[group] == "pure_sequence", self.melds[group] in SEQUENCES
                for pure, sequences, melded, points in self.groupings(less(hand, group)):
                    found.add((pure or is_pure, min(sequences + is_sequence, 2), melded, points))
        least = {}
        for *shape, points in found:
            least[tuple(shape)] = min(points, least.get(tuple(shape), points))
        return {(*shape, points) for shape, points in least.items()}


def groups_of(hand):
    return {group for size in range(3, len(hand) + 1) for group in combinations(hand, size)}


def less(hand, group):
    """The hand without the group, or None if it does not hold it."""
    rest = list(hand)
    for card in group:
        if card not in rest:
            return None
        rest.remove(card)
    return tuple(rest)
