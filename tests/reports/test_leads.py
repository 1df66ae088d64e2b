from fractions import Fraction
from math import comb, exp, prod

import pytest

from benchmarks.leads import Club
from rummy.reports.leads import LEAD_SCORE, SignCounts, score, surprise
from rummy.reports.signs import KINDS, ODDS, SIGN_OF, USEFUL_DISCARD, Chance, find_chances

OTHERS = [f"other-{number}" for number in range(10)]


def add(sign_counts, giver, receivers, seen, chances, kind=USEFUL_DISCARD, setting=None):
    setting = setting or (ODDS[-1] if kind == USEFUL_DISCARD else "points")
    sightings = [{"seq": 1}] * seen + [None] * (chances - seen)
    sign_counts.add([Chance(kind, giver, tuple(receivers.split()), setting, each) for each in sightings])


def ordinary_app():
    sign_counts = SignCounts()
    for giver, receiver in zip(OTHERS, reversed(OTHERS), strict=True):
        for kind in KINDS:
            add(sign_counts, giver, receiver, 30 if kind == USEFUL_DISCARD else 6, 200, kind)
    return sign_counts


def score_of(sign_counts):
    return score(sign_counts.findings(("a", "b")))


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


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("seen_with_each_other_player", "is_lead"), [(1, True), (25, False)])
def test_a_player_who_does_the_same_for_everyone_is_no_lead(kind, seen_with_each_other_player, is_lead):
    sign_counts = ordinary_app()
    add(sign_counts, "a", "b", 50, 100, kind)
    for other in OTHERS:
        add(sign_counts, "a", other, seen_with_each_other_player, 50, kind)
    assert (score_of(sign_counts) >= LEAD_SCORE) == is_lead


def test_a_player_who_gets_as_much_from_everyone_is_no_lead():
    sign_counts = ordinary_app()
    add(sign_counts, "a", "b", 50, 100)
    for other in OTHERS:
        add(sign_counts, other, "b", 25, 50)
    assert score_of(sign_counts) < LEAD_SCORE


@pytest.mark.parametrize(("kind", "setting"), [(USEFUL_DISCARD, "1-in-2"), ("passed_up_win", "pool")])
def test_a_pair_is_held_against_chances_of_the_same_odds_or_variant(kind, setting):
    sign_counts = ordinary_app()
    add(sign_counts, "a", "b", 60, 100, kind, setting)
    add(sign_counts, "c", "d", 600, 1000, kind, setting)
    assert score_of(sign_counts) < 1


def test_a_player_who_overlooks_wins_everywhere_is_still_a_lead_for_dropping_strong_hands_to_one_player():
    sign_counts = ordinary_app()
    for other in [*OTHERS, "b"]:
        add(sign_counts, "a", other, 15, 50, "passed_up_win")
        add(sign_counts, "a", other, 15 if other == "b" else 0, 50, "gave_up_strong_hand")
    assert score_of(sign_counts) >= LEAD_SCORE


def test_a_habit_is_no_surer_for_being_shown_at_a_full_table():
    findings = []
    for rivals in ("c", "c d e f g"):
        sign_counts = ordinary_app()
        add(sign_counts, "a", rivals, 2, 20, "passed_up_win")
        add(sign_counts, "a", "b", 10, 20, "passed_up_win")
        findings.append(sign_counts.findings(("a", "b")))
    assert findings[0] == findings[1]


def test_kinds_that_are_no_lead_alone_add_up_to_one():
    def score_with(kinds):
        sign_counts = ordinary_app()
        for kind in KINDS[1:]:
            add(sign_counts, "a", "c", 6, 200, kind)
            add(sign_counts, "a", "b", 9 if kind in kinds else 1, 50, kind)
        return score_of(sign_counts)

    assert max(score_with([kind]) for kind in KINDS[1:]) < LEAD_SCORE < score_with(KINDS)


def test_in_a_small_club_the_pair_who_feed_most_rank_first_and_no_honest_pair_is_a_lead():
    club, sign_counts = Club("test", ordinary=4, friendships=1, hard_share=0), SignCounts()
    club.regulars = [club.regulars[0], club.regulars[-1]]
    for table in club.games(together=15, among_strangers=15):
        sign_counts.add(find_chances(table.events))
    scores = {pair: score(sign_counts.findings(pair)) for pair in sign_counts.pairs}
    assert club.colluders[max(scores, key=scores.get)] == "feeds"
    assert all(each < LEAD_SCORE for pair, each in scores.items() if pair not in club.colluders)


def test_in_a_small_club_a_pair_who_only_throw_rounds_are_the_one_lead():
    club, sign_counts = Club("test", ordinary=4, friendships=1, hard_share=0), SignCounts()
    thrower, partner = club.regulars[2]
    club.regulars, thrower.throws = [[thrower, partner]], 1
    for table in club.games(together=20, among_strangers=40):
        sign_counts.add(find_chances(table.events))
    [lead] = [pair for pair in sign_counts.pairs if score(sign_counts.findings(pair)) >= LEAD_SCORE]
    oddest = sign_counts.findings(lead)[0].favour
    assert (SIGN_OF[oddest.kind], oddest.giver, oddest.receiver) == ("throwing", thrower.id, partner.id)
