import pytest

from tests.support.http_game import WINNING_HAND
from tests.support.staging import refusal, thirteen_card

GOOD = [WINNING_HAND[:5], WINNING_HAND[5:10], WINNING_HAND[10:]]
BADLY_GROUPED = [WINNING_HAND[:4], WINNING_HAND[4:10], WINNING_HAND[10:]]


@pytest.fixture
def table():
    table = thirteen_card()
    table.move("draw_stock")
    return table


def test_with_no_melds_sent_the_best_arrangement_is_judged(table):
    [declared] = table.move("declare", "TC")
    assert declared["data"]["verdict"] == "valid"
    assert table.state.round.discards[-1] == "TC"


def test_melds_that_are_sent_are_judged_as_sent_even_if_the_hand_could_win(table):
    [declared] = table.move("declare", "TC", melds=BADLY_GROUPED)
    assert declared["data"]["verdict"] == "wrong"
    assert [meld["kind"] for meld in declared["secret"]["melds"]] == ["pure_sequence", "invalid", "set"]


def test_valid_melds_are_shown_as_they_were_sent(table):
    [declared] = table.move("declare", "TC", melds=GOOD)
    assert [meld["cards"] for meld in declared["data"]["melds"]] == GOOD
    assert sorted(table.view(1)["players"][0]["hand"]) == sorted(WINNING_HAND)


@pytest.mark.parametrize(
    ("melds", "code"),
    [
        ([*GOOD[:2], ["KS", "KD", "KH"]], "card_not_in_hand"),
        ([*GOOD[:2], ["KS", "KD", "KC", "KC"]], "card_not_in_hand"),
        ([*GOOD, ["TC"]], "card_not_in_hand"),
        (GOOD[:2], "invalid_declaration"),
        ([], "invalid_declaration"),
    ],
)
def test_melds_that_are_not_the_hand_less_the_discard_are_refused_without_penalty(table, melds, code):
    with refusal(code):
        table.move("declare", "TC", melds=melds)
    assert table.move("declare", "TC")[0]["data"]["verdict"] == "valid"
