import pytest

from rummy.rules.cards import judge_meld
from tests.support.hands import deals, three_thirteen

SPADES = "AS 2S 3S 4S 5S 6S 7S 8S 9S TS JS QS KS"
FAMILY = three_thirteen("3", limit_wilds=True, wild_rank_always_wild=True)


@pytest.mark.parametrize(
    ("rules", "cards", "kind"),
    [
        pytest.param(deals(), "9H 7H 8H", "pure_sequence", id="cards may come in any order"),
        pytest.param(deals(), "AD 2D 3D", "pure_sequence", id="a high ace may still be low"),
        pytest.param(deals(), "QD KD AD", "pure_sequence", id="an ace may follow a king in Deals"),
        pytest.param(three_thirteen(ace_high=True), "QD KD AD", "pure_sequence", id="and with ace_high"),
        pytest.param(deals(), SPADES, "pure_sequence", id="a whole suit is one sequence"),
        pytest.param(deals("8"), "7H 8H 9H", "pure_sequence", id="a wild standing for itself is natural"),
        pytest.param(deals("8"), "7H 8C 9H", "impure_sequence", id="but not in another suit"),
        pytest.param(deals("2"), "7H 2H 9H", "impure_sequence", id="nor in another place"),
        pytest.param(three_thirteen("5"), "JS QS KS JK 9S", "impure_sequence", id="a wild may go inside a run"),
        pytest.param(three_thirteen(), "JS QS KS JK", "impure_sequence", id="or below it"),
        pytest.param(deals("4"), "4S 4H JK", "impure_sequence", id="three wilds are a sequence"),
        pytest.param(deals("4"), "9C 4H JK", "impure_sequence", id="a sequence comes before a set"),
        pytest.param(deals("J"), "JK JK 5S 5H", "set", id="wilds fill a set"),
        pytest.param(three_thirteen("2"), "7S 7S JK", "set", id="a set may repeat a suit in Three Thirteen"),
        pytest.param(three_thirteen(), "7S 7S 7H 7H 7D 7C", "set", id="and have any size"),
        pytest.param(deals(max_set_size=5), "7S 7H 7D 7C JK", "set", id="a larger set is made up with wilds"),
        pytest.param(three_thirteen(limit_wilds=True), "7S 7H JK JK", "set", id="the limit allows half wilds"),
        pytest.param(three_thirteen("7", limit_wilds=True), "7S 7H JK", "set", id="wilds are natural in their own set"),
        pytest.param(three_thirteen("7", limit_wilds=True), "7S 8S JK", "impure_sequence", id="and own place"),
        pytest.param(FAMILY, "3D 4D 5D", "impure_sequence", id="a rank that is always wild may be the one wild"),
        pytest.param(
            three_thirteen("3", wild_rank_always_wild=True), "3D 4D 5D", "pure_sequence", id="needs the limit"
        ),
    ],
)
def test_a_group_gets_the_reading_that_helps_its_holder_most(rules, cards, kind):
    assert judge_meld(cards.split(), rules).as_json() == {"kind": kind, "cards": cards.split(), "reason": None}


@pytest.mark.parametrize(
    ("rules", "cards", "cause"),
    [
        (deals(), "", "at least 3 cards, and this has 0"),
        (deals(), "JK JK", "at least 3 cards, and this has 2"),
        (deals(), "4S 5H 6S", "neither of one suit"),
        (deals(), "4S 5S 7S", "not consecutive"),
        (deals(), "4S 8S JK", "too few wilds"),
        (deals(), "4S 5S 5S 6S", "5S is repeated: a sequence"),
        (deals("2"), "7S 7S JK", "7S is repeated: the natural cards of a set"),
        (deals(), "7S 7H 7D 7C JK", "at most 4 cards, and this has 5"),
        (deals(), "KS AS 2S", "K-A-2"),
        (deals(), "KS JK 2S", "K-A-2 is no run"),
        (deals(), "KC AC 2C 3C", "K-A-2 is no run"),
        (deals("2"), "KC AC 2C 3C", "K-A-2 is no run"),
        (deals("K"), "QC KC AC 2C", "K-A-2 is no run"),
        (three_thirteen("3"), "KC AC 2C 3C", "K-A-2 is no run"),
        (FAMILY, "3D 4D JK", "2 to 1. In this game a card of the wild rank is never natural."),
        (FAMILY, "3H 3S JK", "3 to 0. In this game"),
        (three_thirteen(ace_high=True), "QS KS AS 2S", "K-A-2"),
        (three_thirteen(), "QS KS AS", "Aces are low"),
        (deals(), SPADES + " AS", "at most 13 cards"),
        (deals(), SPADES + " JK", "at most 13 cards"),
        (three_thirteen(limit_wilds=True), "7S JK JK", "more wilds than natural cards, and this has 2 to 1"),
        (three_thirteen(limit_wilds=True), "JK JK JK", "3 to 0"),
        (three_thirteen(limit_wilds=True), "7S 8S JK JK JK", "3 to 2"),
        (three_thirteen(limit_wilds=True), "7S 7H JK JK JK", "3 to 2"),
        (three_thirteen("2", limit_wilds=True), "9S 2S JK", "2 to 1"),
    ],
)
def test_a_group_that_is_no_meld_is_told_the_cause(rules, cards, cause):
    meld = judge_meld(cards.split(), rules)
    assert meld.kind == "invalid"
    assert cause in meld.reason
