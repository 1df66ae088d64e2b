"""The best defence, against a brute force that shares no code with the rules."""

import random
from functools import cache
from itertools import combinations

import pytest

from rummy.rules.games.gin.melds import least_deadwood

RANKS = "A23456789TJQK"


def value(cards):
    return sum(min(RANKS.index(card[0]) + 1, 10) for card in cards)


def is_meld(cards):
    ranks = sorted(RANKS.index(card[0]) for card in cards)
    is_run = len({card[1] for card in cards}) == 1 and ranks == list(range(ranks[0], ranks[0] + len(ranks)))
    return len(cards) >= 3 and (is_run or ranks[0] == ranks[-1])


@cache
def least_alone(hand):
    groups = (group for size in (3, 4, 5) for group in combinations(hand, size))  # a longer run is two shorter ones
    return min([value(hand), *(least_alone(hand - set(group)) for group in groups if is_meld(group))])


@cache
def least_against(hand, melds):
    """Tries every card on every meld, one at a time as at a real table, and stopping at every point."""
    tries = [
        least_against(hand - {card}, melds - {meld} | {meld | {card}})
        for card in hand
        for meld in melds
        if is_meld(meld | {card})
    ]
    return min([least_alone(hand), *tries])


def random_showdown(dice):
    """The cards come from a few neighbouring ranks, so that melds and lay-offs compete for them."""
    width = dice.choice([5, 6, 8, 13])
    start = dice.randint(0, 13 - width)
    pack, melds = [rank + suit for rank in RANKS[start : start + width] for suit in "SHDC"], []
    for size in dice.choice([(3, 3, 3), (3, 4), (4, 4), (3, 5), (3,)]):
        while not is_meld(meld := tuple(pack[at] for at in sorted(dice.sample(range(len(pack)), 3)))):
            if not any(map(is_meld, combinations(pack, 3))):
                return dice.sample(pack, 10), melds
        for card in pack:
            meld += (card,) if len(meld) < size and card not in meld and is_meld((*meld, card)) else ()
        melds.append(tuple(card for card in pack if card in meld))
        pack = [card for card in pack if card not in meld]
    return dice.sample(pack, 10), melds


@pytest.mark.parametrize("seed", range(4))
def test_the_defence_is_legal_and_none_leaves_less_deadwood(seed):
    dice, helped = random.Random(seed), 0
    for _ in range(50):
        hand, melds = random_showdown(dice)
        alone, defence = least_deadwood(hand), least_deadwood(hand, melds)
        assert value(alone.loose) == least_alone(frozenset(hand)), hand
        assert value(defence.loose) == least_against(frozenset(hand), frozenset(map(frozenset, melds))), (hand, melds)
        assert defence == least_deadwood(hand[::-1], melds)

        grown = [list(meld) for meld in melds]
        for each in defence.laid_off:
            grown[each["meld"]].append(each["card"])
            assert is_meld(grown[each["meld"]])
        assert all(map(is_meld, defence.melds))
        melded = [card for meld in defence.melds for card in meld]
        assert sorted([*melded, *defence.loose, *(each["card"] for each in defence.laid_off)]) == sorted(hand)
        helped += defence.deadwood < alone.deadwood
    assert helped > 10
