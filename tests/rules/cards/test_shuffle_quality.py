"""Chi-square tests of card against position. The seeds are fixed, so each gives the same answer on every run."""

import hashlib
import math
from collections import Counter

import pytest

from rummy.rules.cards.shuffle import Shuffler

CARDS, SHUFFLES = 106, 2000
CHANCE = 3.3  # standard deviations: p = 0.001 over both tails


def seed(number):
    return hashlib.sha256(b"%d" % number).hexdigest()


def deviations(chi_square, freedom):
    """Wilson and Hilferty's normal approximation."""
    variance = 2 / (9 * freedom)
    return ((chi_square / freedom) ** (1 / 3) - (1 - variance)) / math.sqrt(variance)


def chi_square(counts, cells):
    expected = counts.total() / cells
    return sum(count**2 for count in counts.values()) / expected - counts.total()


def bias(shuffler_for):
    counts = Counter()
    for number in range(SHUFFLES):
        counts.update(enumerate(shuffler_for(number).shuffled(range(CARDS))))
    # Each shuffle fills every row and column exactly once, which inflates the statistic by n / (n - 1).
    return deviations(chi_square(counts, CARDS**2) * (CARDS - 1) / CARDS, (CARDS - 1) ** 2)


@pytest.mark.parametrize(
    "shuffler_for",
    [
        lambda number: Shuffler(seed(number), [None, None], "deal:1"),
        lambda number: Shuffler(seed(0), [str(number), None], "deal:1"),
        lambda number: Shuffler(seed(0), [None, None], f"deal:{number}"),
    ],
    ids=["seeds", "entropy", "rounds"],
)
def test_every_card_is_as_likely_in_every_position(shuffler_for):
    assert abs(bias(shuffler_for)) < CHANCE


class SwapsWithAnyCard(Shuffler):
    def below(self, count):
        return super().below(CARDS)


class NeverLeavesACardInPlace(Shuffler):
    def below(self, count):
        return super().below(count - 1)


class ReducesAByte(Shuffler):
    def below(self, count):
        return super().below(256) % count


@pytest.mark.parametrize("biased", [SwapsWithAnyCard, NeverLeavesACardInPlace, ReducesAByte])
def test_the_same_test_catches_a_biased_shuffle(biased):
    assert bias(lambda number: biased(seed(number), [None, None], "deal:1")) > CHANCE


def test_every_order_of_a_small_pile_is_as_likely():
    shufflers = (Shuffler(seed(number), [None], "reshuffle:1:1") for number in range(6000))
    orders = Counter(tuple(shuffler.shuffled("abcde")) for shuffler in shufflers)
    assert abs(deviations(chi_square(orders, 120), 119)) < CHANCE


def test_rejection_keeps_even_a_choice_that_does_not_divide_the_words_fair():
    shuffler = Shuffler(seed(0), [None], "dealer")
    thirds = Counter(shuffler.below(3 * 2**30) // 2**30 for _ in range(3000))
    assert deviations(chi_square(thirds, 3), 2) < CHANCE
