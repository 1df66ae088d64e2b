from fractions import Fraction
from math import comb, exp, prod

import pytest

from benchmarks.leads import Club
from rummy.audit.leads.scoring import LEAD_SCORE, Ledger, score, surprise
from rummy.audit.leads.signs import Favour, Sighting, Signs, find_signs

OTHERS = [f"other-{number}" for number in range(10)]


def add(ledger, giver, receiver, seen, chances, sign="feeding", variant="points"):
    favour, signs = Favour(sign, giver, receiver), Signs()
    signs.chances[favour] = chances
    signs.sightings[favour] = [Sighting(1, "", "")] * seen
    ledger.add(variant, signs)


def ordinary_app():
    ledger = Ledger()
    for giver, receiver in zip(OTHERS, reversed(OTHERS), strict=True):
        add(ledger, giver, receiver, 30, 200)
        add(ledger, giver, receiver, 6, 200, "throwing")
    return ledger


def score_of(ledger):
    return score(ledger.findings(("a", "b")))


@pytest.mark.parametrize(("seen", "chances"), [(3, 5), (12, 40), (40, 40)])
def test_the_tail_agrees_with_an_urn_counted_exactly(seen, chances):
    def rising(start, count):
        return prod(range(start, start + count))

    exact = sum(
        Fraction(comb(chances, count) * rising(2, count) * rising(8, chances - count), rising(10, chances))
        for count in range(seen, chances + 1)
    )
    assert exp(-surprise(seen, chances, 0.2, 2)) == pytest.approx(float(exact), rel=1e-3)


def test_the_same_rate_is_a_lead_in_a_large_sample_and_none_in_a_small_one():
    small, large = ordinary_app(), ordinary_app()
    add(small, "a", "b", 3, 5)
    add(large, "a", "b", 60, 100)
    assert score_of(small) < LEAD_SCORE < score_of(large)


@pytest.mark.parametrize("sign", ["feeding", "throwing"])
@pytest.mark.parametrize(("seen_with_each_other_player", "is_lead"), [(1, True), (25, False)])
def test_a_player_who_does_the_same_for_everyone_is_no_lead(sign, seen_with_each_other_player, is_lead):
    ledger = ordinary_app()
    add(ledger, "a", "b", 50, 100, sign)
    for other in OTHERS:
        add(ledger, "a", other, seen_with_each_other_player, 50, sign)
    assert (score_of(ledger) >= LEAD_SCORE) == is_lead


def test_a_player_who_gets_as_much_from_everyone_is_no_lead():
    ledger = ordinary_app()
    add(ledger, "a", "b", 50, 100)
    for other in OTHERS:
        add(ledger, other, "b", 25, 50)
    assert score_of(ledger) < LEAD_SCORE


def test_a_pair_is_held_against_the_variant_that_it_plays():
    ledger = ordinary_app()
    add(ledger, "a", "b", 60, 100, variant="pool")
    add(ledger, "c", "d", 600, 1000, variant="pool")
    assert score_of(ledger) < 1


def test_in_a_small_club_the_pair_who_feed_most_rank_first_and_no_honest_pair_is_a_lead():
    club, ledger = Club("test", ordinary=4, friendships=1, hard_share=0), Ledger()
    club.regulars = [club.regulars[0], club.regulars[-1]]
    for table in club.games(together=15, among_strangers=15):
        ledger.add(table.state.variant, find_signs(table.events))
    scores = {pair: score(ledger.findings(pair)) for pair in ledger.pairs}
    assert club.colluders[max(scores, key=scores.get)] == "feeds"
    assert all(each < LEAD_SCORE for pair, each in scores.items() if pair not in club.colluders)
