import pytest

from rummy.bots import choose_move
from rummy.rules.table.commands import Move
from tests.support.table import Table

RIVAL = "2H 4H 6H 8H TH QH 3D 5D JD KD".split()


def dealt(hand, discard="QC", stock="KC"):
    return Table("gin", stacked=[{"hands": [hand.split(), RIVAL], "discard": discard, "stock": stock.split()}])


def choice(table, level):
    return choose_move(level, table.view(0))


def after_a_draw(hand, stock):
    table = dealt(hand, stock=stock)
    for kind in ("pass", "pass", "draw_stock"):
        table.move(kind)
    return table


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_a_bot_takes_the_first_discard_only_for_a_meld(level):
    hand = "AS 2S 3S 7C 8C 9D 9H JS KS KH"
    assert choice(dealt(hand, discard="9C"), level) == Move(0, "draw_discard")
    assert choice(dealt(hand, discard="AC"), level) == Move(0, "pass")


def test_the_easy_bot_knocks_at_once_and_the_hard_one_plays_on_for_gin():
    table = after_a_draw("AS 2S 3S 7C 8C 9C 9D 9H 9S 2C", stock="KC")
    assert choice(table, "easy") == Move(0, "knock", "KC")
    assert choice(table, "hard") == Move(0, "discard", "KC")


@pytest.mark.parametrize("level", ["easy", "hard"])
@pytest.mark.parametrize(("drawn", "thrown"), [("KC", "KC"), ("TC", None)])
def test_a_bot_never_misses_gin_or_big_gin(level, drawn, thrown):
    table = after_a_draw("AS 2S 3S 4S 7C 8C 9C 9D 9H 9S", stock=drawn)
    assert choice(table, level) == Move(0, "knock", thrown)


def test_the_hard_bot_keeps_a_dear_pair_that_may_fill_and_the_easy_one_does_not():
    table = after_a_draw("AS 2S 3S 7C 7D 7H TS JS 9D 3C", stock="AD")
    assert choice(table, "easy").card in ("TS", "JS")
    assert choice(table, "hard").card == "9D"


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_a_bot_breaks_a_meld_to_go_gin(level):
    # The least deadwood of all eleven cards keeps the fives together, and leaves two twos loose.
    table = after_a_draw("2D 2C 2S 3S 4S 5H 5S 6C 7C 8C", stock="5C")
    assert choice(table, level) == Move(0, "knock", "5H")
