"""Who wins a game of one deal, and how the rest are placed."""

import pytest

from rummy.rules.table.result import result_of
from tests.support.http_game import WINNING_HAND
from tests.support.staging import go_out, staged, thirteen_card, win_round
from tests.support.table import Table


def places(table):
    return [seat["place"] for seat in result_of(table.state)["standings"]]


@pytest.mark.parametrize(
    ("variant", "options", "expected"),
    [
        ("points", {}, [1, 2]),
        ("deals", {"deals": 1}, [1, 2]),
        ("deals", {"deals": 1, "tie_break": True}, [1, 2]),
        ("points", {"rules": 2}, [1, 1]),
    ],
)
def test_a_game_of_one_deal_is_won_by_the_deals_winner_even_if_nobody_pays(variant, options, expected):
    table = Table(variant, stacked=[staged(WINNING_HAND, WINNING_HAND, cut="2D")], decks=3, **options)
    win_round(table, 0)
    assert (len(set(table.state.totals)), places(table)) == (1, expected)


def test_one_hand_of_gin_is_won_by_an_undercut_that_scores_nothing():
    hands = "2S 3S 4S 5S 6S 7S 8S 9S TS AH", "2D 3D 4D 5D 6D 7D 8D 9D TD AC"
    table = Table("gin", stacked=[staged(*hands, discard="KH", stock="KC")], rounds=1, undercut_bonus=0)
    for move in ("pass", "pass", "draw_stock"):
        table.move(move)
    table.move("knock", "KC")
    assert table.score()[0]["data"]["players"][1]["total"] == 0
    assert places(table) == [2, 1]


@pytest.mark.parametrize(("rules", "expected"), [(3, [1, 3, 2]), (2, [1, 2, 3])])
def test_a_finalist_who_leaves_is_placed_above_one_who_was_eliminated_before(rules, expected):
    table = thirteen_card("pool", 3, rules=rules)
    table.rule("adjust", seat=1, amount=90)
    win_round(table, 0)
    table.move("leave", seat=2)
    table.score()
    assert (places(table), result_of(table.state)["reason"]) == (expected, "last_left")


@pytest.mark.parametrize("variant", ["three_thirteen", "points", "deals", "pool"])
@pytest.mark.parametrize(("rules", "expected"), [(3, [3, 1, 4, 2]), (2, [2, 1, 2, 2])])
def test_those_who_went_out_are_placed_by_how_long_they_lasted(variant, rules, expected):
    table = Table(variant, 4, rules=rules)
    table.move("leave", seat=2)
    table.rule("remove", seat=0)
    table.move("leave", seat=3)
    table.score()
    assert places(table) == expected


def test_those_whom_one_miss_removes_share_a_place():
    table = Table("three_thirteen", [{"id": "a"}, {"id": "b"}, {"id": "c", "bot": "easy"}], turn_seconds=30)
    while table.state.status == "playing":
        table.draw_and_throw() if table.state.turn.seat == 2 else table.miss()
    table.score()
    assert places(table) == [2, 2, 1]


@pytest.mark.parametrize(("rules", "expected"), [(3, [2, 1, 3]), (2, [3, 1, 2])])
def test_whoever_played_a_tie_break_is_placed_above_those_who_did_not(rules, expected):
    table = thirteen_card(players=3, winners=[0, 1], tie_break=True, rules=rules)
    win_round(table, 0)
    win_round(table, 1)
    table.move("leave", seat=0)
    table.score()
    assert places(table) == expected


def test_an_adjustment_can_still_take_a_game_of_one_deal_from_its_winner():
    table = thirteen_card("points")
    go_out(table)
    table.score()
    table.rule("adjust", seat=1, amount=33, from_seat=0)
    assert places(table) == [2, 1]
