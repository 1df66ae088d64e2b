import pytest

from rummy.rules.cards import best_arrangement, judge_groups
from tests.support.hands import deals, three_thirteen


def judged(groups, rules, loose=""):
    return judge_groups([group.split() for group in groups.split("|")], rules, loose.split())


@pytest.mark.parametrize(
    "groups",
    [
        "3S 4S 5S 6S | 8H 9H JK | KS KD KC | 4D 4H 4C",
        "3S 4S 5S 6S 7S | 8H 9H TH JH QH | KS KD KC",
        "3S 4S 5S 6S 7S 8S 9S | 8H 9H TH JH QH KH",
        "AS 2S 3S 4S 5S 6S 7S 8S 9S TS | JK 2D 2C",
    ],
)
def test_any_split_with_two_sequences_one_pure_is_a_valid_declaration(groups):
    hand = judged(groups, deals("2"))
    assert (hand.can_declare, hand.points, hand.reasons, hand.loose, hand.counted) == (True, 0, (), (), ())


def test_with_no_pure_sequence_every_card_counts_up_to_the_cap():
    hand = judged("TS JS JK | 8H 9H JK | KS KD KC | QD QH QC QS", deals())
    assert (hand.uncapped_points, hand.points, len(hand.counted), hand.loose) == (107, 80, 13, ())
    assert not hand.can_declare
    assert "no pure sequence" in hand.reasons[0]


def test_with_one_sequence_the_sets_still_count():
    hand = judged("TS JS QS KS | 2H 2D 2C | 3H 3D 3C | 4H 4D JK", deals())
    assert hand.points == 6 + 9 + 8
    assert "no second sequence" in hand.reasons[0]


def test_with_two_sequences_only_cards_outside_melds_count():
    hand = judged("TS JS QS | 5H 6H JK | 3H 3D 3C | AD 9C", deals("4"), loose="4S 7D")
    assert hand.loose == ("AD", "9C", "4S", "7D")
    assert hand.counted == (("AD", 10), ("9C", 9), ("4S", 0), ("7D", 7))
    assert hand.reasons == (
        "AD 9C is not a meld. A meld needs at least 3 cards, and this has 2.",
        "4S 7D are in no meld.",
    )


def test_a_long_run_sent_as_one_group_is_one_sequence():
    assert not judged("2S 3S 4S 5S 6S 7S | 9H 9D 9C | KH KD KC KS", deals()).can_declare


def test_no_points_is_not_enough_to_declare():
    hand = judged("2S 3S 4S | 5S 6S 7S | 9H 9D 9C | KH KD KC", deals(), loose="JK")
    assert (hand.points, hand.can_declare, hand.reasons) == (0, False, ("JK is in no meld.",))


def test_a_deals_declaration_needs_thirteen_cards():
    assert judged("2S 3S 4S | 5S 6S 7S", deals()).reasons == ("A declaration needs exactly 13 cards, and this has 6.",)


def test_three_thirteen_needs_no_sequence():
    assert judged("9H 9D 9C | KH KH JK", three_thirteen()).can_declare


def test_an_unmelded_wild_costs_twenty_in_three_thirteen_and_nothing_is_capped():
    assert judged("9H 9D 9C", three_thirteen("5"), loose="JK JK 5S 5D AS JD").points == 80 + 1 + 10


def test_an_empty_group_spoils_a_declaration():
    hand = judged("9H 9D 9C |", three_thirteen())
    assert not hand.can_declare
    assert hand.reasons[0].startswith("An empty group is not a meld.")


@pytest.mark.parametrize(
    ("cards", "why"),
    [
        ("JK 3D 9D", " A meld may not have more wilds than natural cards."),
        ("7S 7H JK JK JK", " A meld may not have more wilds than natural cards."),
        ("KC AC 2C", " K-A-2 is no run: a sequence cannot turn the corner at the ace."),
        ("JK 5S 9D", ""),
    ],
)
def test_cards_that_the_solver_leaves_loose_are_told_the_rule_that_kept_them_so(cards, why):
    [reason] = best_arrangement(cards.split(), three_thirteen("3", limit_wilds=True)).reasons
    assert reason.endswith(f"in no meld.{why}")


def test_the_wild_limit_is_not_blamed_for_a_wild_that_a_meld_has_room_for():
    assert judged("7S 7H 7D", three_thirteen(limit_wilds=True), loose="JK").reasons == ("JK is in no meld.",)
