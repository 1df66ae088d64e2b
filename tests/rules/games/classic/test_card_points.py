"""A house's own points for loose cards, in Three Thirteen."""

import pytest

from rummy.bots import choose_move
from rummy.rules.cards import best_arrangement, least_points
from rummy.rules.cards.melds import MAX_CARD_POINTS
from rummy.rules.cards.notation import RANKS
from rummy.rules.table.score_sheet import score_sheet
from rummy.rules.table.visibility import Visibility
from tests.support.hands import three_thirteen
from tests.support.staging import go_out, refusal, staged
from tests.support.table import Table


@pytest.mark.parametrize(
    ("card_points", "hand", "counted"),
    [
        (None, "JS QD KC", {"JS": 10, "QD": 10, "KC": 10}),
        ({"J": 11, "Q": 12, "K": 13}, "JS QD KC", {"JS": 11, "QD": 12, "KC": 13}),
        ({"A": 15, "T": 0}, "AS TD 9C", {"AS": 15, "TD": 0, "9C": 9}),
        ({"JK": 50}, "JK 3D 9C", {"JK": 50, "3D": 20, "9C": 9}),
        ({"wild": 15, "3": 99}, "JK 3D 9C", {"JK": 15, "3D": 15, "9C": 9}),
    ],
)
def test_a_hand_is_scored_and_explained_by_the_houses_points(card_points, hand, counted):
    stacked = [staged("5S 6S 7S", hand)]
    table = Table("three_thirteen", stacked=stacked, card_points=card_points, limit_wilds=True)
    go_out(table)
    table.draw_and_throw()
    table.score()
    row = score_sheet(table.state, Visibility())["rounds"][0]["players"][1]
    assert {each["card"]: each["points"] for each in row["counted"]} == counted
    assert table.state.totals == [0, sum(counted.values())]


def test_names_are_read_as_people_type_them():
    typed = {"Jokers": 50, "🃏": 50, " WILD ": 25, "kings": 13, "q": 12, "10": 5, "Ace": 15, "2": None}
    stored = Table("three_thirteen", card_points=typed).events[0]["data"]["options"]["card_points"]
    assert stored == {"A": 15, "T": 5, "Q": 12, "K": 13, "wild": 25, "JK": 50}


@pytest.mark.parametrize(
    ("card_points", "cause"),
    [
        ([11], "Must be an object"),
        ({"11": 11}, "'11' is not a rank"),
        ({"KS": 11}, "'KS' is not a rank"),
        ({"10": 5, "t": 6}, "Gives T both 5 and 6"),
        *(({"k": bad}, "for K must be a whole number from 0 to 250") for bad in (-1, 251, 1.5, True, "13", {})),
    ],
)
def test_bad_points_are_refused_with_the_cause(card_points, cause):
    with refusal("invalid_request") as raised:
        Table("three_thirteen", card_points=card_points)
    assert "options.card_points" in raised.value.detail and cause in raised.value.detail


@pytest.mark.parametrize(("variant", "rules"), [("three_thirteen", 2), ("points", 3), ("gin", 3)])
def test_other_games_have_no_such_option(variant, rules):
    with refusal("invalid_request") as raised:
        Table(variant, 3 if rules == 2 else 2, rules=rules, card_points={"K": 13})
    assert "Unknown option" in raised.value.detail


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_a_bot_throws_the_card_that_the_house_makes_dear(level):
    table = Table("three_thirteen", stacked=[staged("2S 6D 9C", stock="KH")], card_points={"2": 50})
    table.move("draw_stock")
    assert choose_move(level, table.view(0)).card == "2S"


@pytest.mark.parametrize(
    ("hand", "house", "loose"),
    [
        ("9S 9D JK JK 5C", {"JK": 50}, "5C"),
        ("9S 9D JK JK 5C", {"JK": 1}, "JK"),
        # Standing for itself, the cheap five makes room for one more joker.
        ("6H 7H 5H JK JK JK JK", {"wild": 1, "JK": 50}, "JK"),
    ],
)
def test_the_wilds_that_stay_loose_are_the_cheapest_that_can(hand, house, loose):
    rules = three_thirteen("5", limit_wilds=True, house_points=tuple(house.items()))
    found = best_arrangement(hand.split(), rules)
    assert list(found.loose) == loose.split()


def test_the_dearest_possible_hand_does_not_overflow_the_solver():
    rules = three_thirteen(house_points=tuple((rank, MAX_CARD_POINTS) for rank in RANKS))
    hand = "AS AS 2H 2H 4D 4D 6C 6C 8S 8S TH TH QD QD".split()
    assert best_arrangement(hand, rules).points == least_points(hand, rules) == 14 * MAX_CARD_POINTS
