import pytest

from tests.support.staging import go_out, refusal, rows, thirteen_card, types, win_round
from tests.support.table import Table


def test_points_add_up_and_the_winner_adds_nothing():
    table = thirteen_card("pool", winners=[0, 0])
    win_round(table, 0)
    assert rows(win_round(table, 0)) == {0: ("declared", 0, 0), 1: ("shown", 32, 64)}


@pytest.mark.parametrize(("limit", "total", "out"), [(101, 100, []), (101, 101, [1]), (201, 200, []), (201, 201, [1])])
def test_a_total_that_reaches_the_limit_is_eliminated(limit, total, out):
    table = thirteen_card("pool", 3, limit=limit)
    table.rule("adjust", seat=1, amount=total - 32)
    assert win_round(table, 0)[0]["data"]["eliminated"] == out
    seen = table.view()["players"][1]
    assert (seen["state"], seen["hand_count"]) == (("eliminated", 0) if out else ("playing", 13))


def test_the_last_one_left_wins():
    table = thirteen_card("pool", winners=[1] * 4)
    for _ in range(4):
        scored = win_round(table, 1)
    assert scored[-1]["data"] == {"winners": [1], "totals": [128, 0]}


def test_under_rules_1_the_last_one_left_wins_even_over_the_limit():
    table = thirteen_card("pool", rules=1)
    table.rule("adjust", seat=1, amount=100)
    go_out(table)
    table.move("leave", seat=0)
    assert table.score()[-1]["data"] == {"winners": [1], "totals": [0, 132]}


@pytest.mark.parametrize(("limit", "first", "middle"), [(101, 20, 40), (201, 25, 50)])
def test_drops_cost_more_at_201_and_two_players_may_drop(limit, first, middle):
    table = thirteen_card("pool", limit=limit)
    assert table.view(0)["drop_points"] == first
    table.draw_and_throw()
    table.draw_and_throw()
    assert table.move("drop")[0]["data"]["points"] == middle


def test_the_limit_is_101_or_201():
    with refusal("invalid_request"):
        Table("pool", limit=150)


def test_after_200_deals_the_lowest_total_wins():
    table = Table("pool", first_drop=0)
    table.rule("adjust", seat=0, amount=1)
    while not table.state.ended:
        table.move("drop")
        scored = table.score()
    assert (len(table.state.scored), types(scored)[-1], table.state.winners) == (200, "game_finished", (1,))
