import random
from collections import Counter
from dataclasses import replace

import pytest

from rummy.rules.cards import best_arrangement, best_discard, judge_groups, judge_meld, least_points
from tests.support import brute_force
from tests.support.hands import GAMES, SHAPES, any_house_points, any_rules, deal_hand, with_any_wild_rank


def draw_rules(rng, game):
    return any_rules(rng) if game == "mixed_options" else with_any_wild_rank(rng, GAMES[game])


def check_is_a_fair_arrangement(arrangement, hand, rules):
    assert sorted([card for meld in arrangement.melds for card in meld.cards] + [*arrangement.loose]) == sorted(hand)
    assert judge_groups([meld.cards for meld in arrangement.melds], rules, arrangement.loose) == arrangement
    assert arrangement.uncapped_points == brute_force.value([card for card, _ in arrangement.counted], rules)
    for meld in arrangement.melds:
        assert meld.kind == brute_force.kind(meld.cards, rules) != "invalid"
        assert meld.kind == "set" or reads_in_order(meld, rules), meld


def reads_in_order(meld, rules):
    line = "A23456789TJQKA" if rules.ace_high else "A23456789TJQK"
    return any(
        all(
            card[0] == rank or (meld.kind == "impure_sequence" and rules.is_wild(card))
            for card, rank in zip(meld.cards, line[start:], strict=False)
        )
        for start in range(len(line) - len(meld.cards) + 1)
    )


def check_hand(hand, rules):
    truth = brute_force.BruteForce(hand, rules)
    arrangement = best_arrangement(hand, rules)
    assert (arrangement.uncapped_points, arrangement.can_declare) == truth.best(hand), (hand, rules)
    assert least_points(hand, rules) == arrangement.uncapped_points, (hand, rules)
    assert best_arrangement(hand[::-1], rules) == arrangement, (hand, rules)
    check_is_a_fair_arrangement(arrangement, hand, rules)

    def preference(card):
        points, can_declare = truth.best(brute_force.less(hand, [card]))
        return not can_declare, points, brute_force.is_wild(card, rules), -brute_force.value([card], rules)

    discard, kept = best_discard(hand, rules)
    assert preference(discard) == min(map(preference, hand)), (hand, rules)
    assert (not kept.can_declare, kept.uncapped_points) == preference(discard)[:2], (hand, rules)
    assert best_discard(hand[::-1], rules) == (discard, kept), (hand, rules)
    check_is_a_fair_arrangement(kept, brute_force.less(hand, [discard]), rules)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("game", [*GAMES, "mixed_options"])
def test_the_solver_agrees_with_trying_every_grouping(game, shape):
    rng = random.Random(f"{game} {shape}")
    small = [*range(1, 11)] * (8 if game == "mixed_options" else 2)
    for size in small + ([13, 14] * 2 if shape == "nearly_out" else [rng.randint(11, 14)]):
        rules = draw_rules(rng, game)
        check_hand(deal_hand(rng, shape, size, rules), rules)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("game", ["three_thirteen", "three_thirteen_limit_wilds", "mixed_options"])
def test_the_solver_agrees_under_any_card_points(game, shape):
    rng = random.Random(f"points {game} {shape}")
    for size in [*range(1, 11)] * (8 if shape == "wild_heavy" else 3) + [rng.randint(11, 14)]:
        rules = replace(draw_rules(rng, game), house_points=any_house_points(rng))
        check_hand(deal_hand(rng, shape, size, rules), rules)


@pytest.mark.parametrize("game", [*GAMES, "mixed_options"])
def test_a_group_is_judged_as_if_held_against_every_possible_meld(game):
    rng = random.Random(game)
    kinds = Counter()
    for _ in range(2000):
        rules = draw_rules(rng, game)
        group = deal_hand(rng, rng.choice(SHAPES), rng.choice([3, 3, 4, rng.randint(0, 14)]), rules)
        meld = judge_meld(group, rules)
        assert meld.kind == brute_force.kind(group, rules), (group, rules)
        assert meld.cards == tuple(group)
        assert bool(meld.reason) == (meld.kind == "invalid")
        kinds[meld.kind] += 1
    assert len(kinds) == 4
