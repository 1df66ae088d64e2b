import pytest

from rummy.rules.cards import best_arrangement, best_discard, least_points
from tests.support.hands import deals, three_thirteen

TWELVE_WILDS = "KS KS KH KH KD KD KC KC JK JK JK JK"


def best(cards, rules):
    return best_arrangement(cards.split(), rules)


def shown(arrangement):
    return [" ".join(meld.cards) for meld in arrangement.melds]


def test_a_set_is_passed_over_when_it_would_block_two_runs():
    hand = best("6D 7D 7C 7H 8D 8C 9C KH KS KD", three_thirteen())
    assert (hand.points, hand.loose) == (7, ("7H",))


def test_twelve_wilds_meld_a_lone_card_unless_wilds_are_limited():
    assert best(TWELVE_WILDS + " 2C", three_thirteen("K")).can_declare
    assert best(TWELVE_WILDS + " 2C", three_thirteen("K", limit_wilds=True)).counted == (("2C", 2),)


@pytest.mark.parametrize(
    ("rules", "sequence"),
    [
        (three_thirteen("5"), "9S JK JS QS KS"),
        (three_thirteen(), "JK QS KS"),
        (three_thirteen(), "AS 2S JK"),
        (three_thirteen("5"), "5S 6S 7S"),
        (deals(), "QS KS AS"),
        (deals(), "AS 2S 3S"),
        (deals(), "JK KS AS"),
    ],
)
def test_a_sequence_is_listed_with_each_wild_where_it_stands(rules, sequence):
    assert shown(best_arrangement(sorted(sequence.split()), rules)) == [sequence]


def test_each_game_gives_an_ace_its_own_value():
    assert best("AS 2S 3S 5H 6H 7H 9C 9D 9S AD KC 4D 8C", deals("Q")).points == 32
    assert best("AD 5C 9H", three_thirteen("3")).points == 15


def test_a_joker_does_not_hide_a_repeated_card():
    assert shown(best("7S 7S JK", deals("2"))) == []
    assert shown(best("7S 7S JK", three_thirteen("2"))) == ["7S 7S JK"]


def test_five_five_and_three_can_be_declared():
    assert best("3S 4S 5S 6S 7S 8H 9H TH JH QH KS KD KC", deals("2")).can_declare


def test_a_long_pure_run_is_split_to_make_two_sequences():
    assert best("2S 3S 4S 5S 6S 7S 9H 9D 9C KH KD KC KS", deals()).can_declare


def test_a_wild_stands_for_itself_to_make_the_pure_sequence():
    hand = best("4S 5S 6S 8H 9H JK 2H 2D 2C KH KD KC KS", deals("5"))
    assert hand.can_declare
    assert shown(hand)[0] == "4S 5S 6S"


def test_three_wilds_serve_as_the_second_sequence():
    assert best("4S 5S 6S JK JK 9C 2H 2D 2C KH KD KC KS", deals("9")).can_declare


def test_a_spare_wild_does_not_spoil_the_only_pure_sequence():
    assert best("4S 5S 6S 8H 9H JK JK 2H 2D 2C KH KD KC", deals()).can_declare


def test_melds_that_save_nothing_are_still_shown():
    hand = best("8H 9H JK KH KD KC 2S", deals())
    assert (shown(hand), hand.loose, hand.points) == (["8H 9H JK", "KH KD KC"], ("2S",), 49)


def test_a_hand_can_have_no_points_and_yet_be_unfit_to_declare():
    hand = best("4S 5S 6S JK JK", deals())
    assert (hand.points, hand.can_declare) == (0, False)


def test_a_wild_that_the_limit_keeps_out_costs_twenty():
    assert best("4S 5S JK JK JK", three_thirteen(limit_wilds=True)).counted == (("JK", 20),)


@pytest.mark.parametrize(
    ("rules", "cards"),
    [
        (three_thirteen("K"), TWELVE_WILDS + " KS KH"),
        (three_thirteen(), "AS 2S 3S 4S 5S 6S 7S 8S 9S TS JS QS KS JK"),
        (three_thirteen(ace_high=True, limit_wilds=True), "AS 2S 3S 4S 5S 6S 7S 8S 9S TS JS QS KS AS"),
    ],
)
def test_fourteen_cards_are_never_one_sequence(rules, cards):
    hand = best(cards, rules)
    assert hand.can_declare
    assert len(hand.melds) > 1


@pytest.mark.parametrize(
    ("rules", "cards", "discard"),
    [
        pytest.param(three_thirteen(), "4S 5S 6S 7S", "7S", id="the dearer of equals"),
        pytest.param(three_thirteen(), "4S 5S 6S JK", "6S", id="a wild is kept on a tie"),
        pytest.param(three_thirteen(), "2S 7H KD JK", "JK", id="but thrown when that is cheapest"),
        pytest.param(three_thirteen(), "KS KH KD 2C", "2C", id="a cheap card goes if that melds the rest"),
        pytest.param(deals(), "4S 5S 6S 8H 9H JK 2H 2D 2C KH KD KC KS 3D", "3D", id="a declaration is found"),
    ],
)
def test_the_best_discard(rules, cards, discard):
    assert best_discard(cards.split(), rules)[0] == discard


def test_the_last_card_can_be_discarded_but_an_empty_hand_cannot_be_declared():
    discard, kept = best_discard(["9C"], three_thirteen())
    assert (discard, kept.points, kept.can_declare) == ("9C", 0, False)
    assert kept == best("", three_thirteen())


def test_an_empty_hand_has_no_discard():
    with pytest.raises(ValueError, match="no card to discard"):
        best_discard([], deals())


@pytest.mark.parametrize("solve", [best_arrangement, best_discard, least_points])
def test_more_than_fourteen_cards_are_refused(solve):
    with pytest.raises(ValueError, match="at most 14 cards"):
        solve(["7S", "7H", "7D", "7C", "JK"] * 3, deals())
