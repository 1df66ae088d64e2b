import pytest

from tests.support.staging import go_out, refusal, rows, staged, thirteen_card, types, win_round
from tests.support.table import Table


def three_thirteen():
    return Table("three_thirteen", 3, stacked=[staged("KS QH 9D", "AS 2H 4D", "AH 2D 5C", stock="9C")])


def test_a_player_who_has_just_drawn_first_discards_that_card():
    table = thirteen_card(players=3)
    table.move("draw_stock")
    thrown, removed = table.move("leave")
    assert (thrown["data"]["card"], removed["data"]["turn"]["seat"]) == ("TC", 1)


def test_leaving_out_of_turn_does_not_disturb_the_turn():
    table = thirteen_card(players=3, turn_seconds=30)
    turn = table.state.turn
    table.now += 5000
    table.move("leave", seat=1)
    assert table.state.turn == turn
    assert table.draw_and_throw()[-1]["data"]["turn"]["seat"] == 2


def test_a_removed_player_has_no_more_moves():
    table = thirteen_card(players=3)
    table.move("leave", seat=1)
    assert table.view(1)["legal_moves"] == []
    with refusal("not_your_turn"):
        table.move("leave", seat=1)


def test_leaving_costs_the_miss_penalty_and_the_last_player_wins_the_game():
    table = thirteen_card(miss_penalty=55, deals=6)
    table.move("leave", seat=1)
    scored = table.score()
    assert rows(scored) == {0: ("last_left", 0, 215), 1: ("removed", 55, 105)}
    assert types(scored) == ["round_scored", "game_finished"]


def test_a_player_who_dropped_and_then_leaves_pays_only_for_the_drop():
    table = thirteen_card(players=3, winners=[1])
    table.move("drop")
    table.move("leave", seat=0)
    assert rows(win_round(table, 1))[0] == ("dropped", 20, 220)


def test_leaving_while_a_round_is_scored_costs_nothing_more():
    table = thirteen_card(players=3)
    go_out(table)
    table.move("leave", seat=2)
    assert rows(table.score())[2] == ("shown", 32, 208)
    assert [len(player.hand) for player in table.state.players] == [13, 13, 0]


def test_under_rules_1_a_winner_may_leave_and_so_lose():
    table = thirteen_card(deals=1, rules=1)
    go_out(table)
    table.move("leave", seat=0)
    assert table.score()[-1]["data"] == {"winners": [1], "totals": [192, 128]}


def test_the_last_player_cannot_leave_a_game_that_is_theirs():
    table = thirteen_card()
    table.move("leave", seat=1)
    with refusal("wrong_phase"):
        table.move("leave", seat=0)


def test_leaving_before_the_first_deal_aborts_the_game():
    table = Table("deals", 3, wait_for_ready=True)
    assert types(table.move("leave", seat=2)) == ["player_removed", "game_aborted"]
    with refusal("game_over"):
        table.move("ready", seat=0)


def test_in_three_thirteen_a_leaver_scores_the_hand_as_it_stands_and_it_is_not_shown():
    table = three_thirteen()
    table.move("draw_stock")
    table.move("leave", seat=1)
    table.move("leave", seat=2)
    scored = table.score()
    assert rows(scored) == {0: ("last_left", 29, 29), 1: ("removed", 7, 7), 2: ("removed", 8, 8)}
    assert [row["loose"] for row in scored[0]["data"]["players"][1:]] == [[], []]
    assert table.state.winners == (0,)


def cannot_go(table, seat):
    assert "leave" not in table.view(seat)["legal_moves"]
    with refusal("wrong_phase"):
        table.move("leave", seat=seat)
    with refusal("wrong_phase"):
        table.rule("remove", seat=seat)
    with refusal("wrong_phase"):
        table.rule("substitute", seat=seat, player={"id": "someone else"})


@pytest.mark.parametrize(("variant", "options"), [("points", {}), ("deals", {"deals": 1, "tie_break": True})])
def test_nobody_goes_while_the_last_round_is_scored_so_the_player_who_declared_wins(variant, options):
    table = thirteen_card(variant, **options)
    go_out(table)
    cannot_go(table, 0)
    cannot_go(table, 1)
    assert table.score()[-1]["data"]["winners"] == [0]


def test_a_player_who_has_dropped_from_the_last_deal_stays():
    table = thirteen_card("points", players=3)
    table.move("drop")
    cannot_go(table, 0)
    assert types(table.move("leave", seat=2)) == ["player_removed"]


def test_in_the_last_final_turns_only_those_with_a_turn_to_come_may_leave():
    table = Table("three_thirteen", 4, stacked=[staged("5S 6S 7S")], rounds=1)
    go_out(table)
    table.draw_and_throw()
    assert ["leave" in table.view(seat)["legal_moves"] for seat in range(4)] == [False, False, True, True]


def test_in_pool_nobody_goes_while_a_deal_that_may_end_the_game_is_scored():
    table = thirteen_card("pool", winners=[0, 0])
    go_out(table)
    assert "leave" in table.view(0)["legal_moves"]  # no hand can take a total from 0 to 101
    table.score()
    table.draw_and_throw()
    go_out(table)
    cannot_go(table, 0)
    cannot_go(table, 1)
    table.score()
    assert "leave" in table.view(0)["legal_moves"]


def test_in_pool_a_player_who_has_dropped_may_leave_unless_the_drop_eliminates_them():
    table = thirteen_card("pool", players=3)
    for seat in range(3):
        table.rule("adjust", seat=seat, amount=80)
    table.move("drop")
    assert "leave" in table.view(0)["legal_moves"]
    table.rule("adjust", seat=0, amount=1)
    cannot_go(table, 0)
