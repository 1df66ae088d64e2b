import pytest

from tests.support.staging import go_out, refusal, rows, thirteen_card, types, win_round
from tests.support.table import Table


@pytest.mark.parametrize(("players", "options", "chips"), [(2, {}, 160), (6, {}, 480), (2, {"starting_chips": 0}, 0)])
def test_each_player_starts_with_80_chips_for_each_player(players, options, chips):
    assert Table("deals", players, **options).state.totals == [chips] * players


def test_losers_pay_the_winner_even_below_zero():
    table = thirteen_card(players=3, starting_chips=10)
    assert rows(win_round(table, 0)) == {0: ("declared", 0, 74), 1: ("shown", 32, -22), 2: ("shown", 32, -22)}


def test_every_deal_is_played_and_most_chips_wins():
    table = thirteen_card(winners=[1, 1, 0], deals=3)
    win_round(table, 1)
    assert types(win_round(table, 1))[-1] == "round_dealt"
    assert win_round(table, 0)[-1]["data"] == {"winners": [1], "totals": [128, 192]}


def test_nobody_drops_in_a_deal_that_was_dealt_to_two():
    with refusal("drop_not_allowed"):
        thirteen_card().move("drop")


def test_two_who_are_left_of_three_may_drop_until_the_next_deal():
    table = thirteen_card(players=3)
    table.move("leave", seat=2)
    table.move("drop")
    table.score()
    with refusal("drop_not_allowed"):
        table.move("drop")


def test_a_tie_is_a_shared_win():
    table = thirteen_card(winners=[0, 1])
    win_round(table, 0)
    assert win_round(table, 1)[-1]["data"]["winners"] == [0, 1]


def test_with_tie_break_the_leaders_alone_play_one_more_deal_for_no_chips():
    table = thirteen_card(players=3, winners=[0, 1, 1], tie_break=True)
    win_round(table, 0)
    win_round(table, 1)
    assert [player["state"] for player in table.view()["players"]] == ["playing", "playing", "sitting_out"]
    assert win_round(table, 1)[-1]["data"] == {"winners": [1], "totals": [272, 272, 176]}


def test_nobody_drops_in_a_tie_break_even_among_three():
    table = thirteen_card(players=3, winners=[0, 1, 2], deals=3, tie_break=True)
    for seat in range(3):
        win_round(table, seat)
    with refusal("drop_not_allowed"):
        table.move("drop")


def test_there_is_no_tie_break_without_a_tie():
    assert types(win_round(thirteen_card(deals=1, tie_break=True), 0))[-1] == "game_finished"


def test_under_rules_1_a_player_who_wins_the_tie_break_and_leaves_does_not_win_the_game():
    table = thirteen_card(winners=[0, 1, 0], tie_break=True, rules=1)
    win_round(table, 0)
    win_round(table, 1)
    go_out(table)
    table.move("leave", seat=0)
    assert table.score()[-1]["data"]["winners"] == [1]
