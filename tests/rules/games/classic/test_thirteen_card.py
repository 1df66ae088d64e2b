import pytest

from rummy.rules.table.score_sheet import score_sheet
from rummy.rules.table.visibility import Visibility
from tests.support.http_game import WINNING_HAND
from tests.support.staging import go_out, refusal, rows, staged, thirteen_card, win_round
from tests.support.table import Table

NO_SEQUENCE = "AS AH KH KH QD QD JC JC 9S 9S 7D 7D 5C"


@pytest.mark.parametrize(("cut", "wild"), [("7D", "7"), ("JK", "A")])
def test_the_cut_cards_rank_is_wild_and_a_cut_joker_makes_aces_wild(cut, wild):
    seen = Table("deals", stacked=[staged(cut=cut)]).view()["round"]
    assert (seen["cut_card"], seen["wild_rank"], seen["stock_count"]) == (cut, wild, 78)


def test_without_the_wild_joker_no_card_is_cut():
    seen = Table("deals", wild_joker=False).view()["round"]
    assert (seen["cut_card"], seen["wild_rank"], seen["stock_count"]) == (None, None, 79)


@pytest.mark.parametrize("wild", ["JK", "7H"])
def test_a_wild_turned_up_by_the_deal_can_be_taken_but_not_once_a_player_has_discarded_it(wild):
    table = Table("deals", stacked=[staged(cut="7D", discard=wild)])
    table.move("draw_discard")
    table.move("discard", wild)
    assert "draw_discard" not in table.view(1)["legal_moves"]
    with refusal("discard_not_available"):
        table.move("draw_discard")


def test_a_wild_turned_up_by_the_deal_can_still_be_taken_after_a_drop():
    table = Table("deals", 3, stacked=[staged(discard="JK")])
    table.move("drop")
    assert table.move("draw_discard")[0]["data"]["card"] == "JK"


def test_a_valid_declaration_ends_the_deal_at_once():
    table = thirteen_card(players=3)
    go_out(table)
    assert (table.state.status, table.view()["turn"]) == ("scoring", None)


@pytest.mark.parametrize(("options", "points"), [({}, 80), ({"max_points": 100}, 100), ({"max_points": 200}, 117)])
def test_a_losers_points_are_capped(options, points):
    table = Table("deals", stacked=[staged(WINNING_HAND, NO_SEQUENCE, cut="2D")], **options)
    assert rows(win_round(table, 0))[1][1] == points
    row = score_sheet(table.state, Visibility())["rounds"][0]["players"][1]
    assert (row["uncapped_points"], row["basis"]) == (117, "cap" if points < 117 else "cards")


def test_a_wrong_declaration_costs_80_stays_hidden_and_the_others_play_on():
    table = thirteen_card(players=3, winners=[2])
    [declared] = go_out(table)
    assert declared["data"].keys() == {"seat", "card", "verdict", "turn"}
    assert (declared["data"]["verdict"], table.state.round.discards[-1]) == ("wrong", "TC")
    table.draw_and_throw()
    assert table.draw_and_throw()[-1]["data"]["turn"]["seat"] == 1
    scored = win_round(table, 2)
    assert rows(scored) == {0: ("wrong_declaration", 80, 160), 1: ("shown", 32, 208), 2: ("declared", 0, 352)}
    assert scored[0]["data"]["players"][0]["loose"] == []


def test_a_drop_costs_20_on_the_first_turn_and_40_later_and_the_last_player_left_wins():
    table = thirteen_card(players=3)
    assert table.view(0)["drop_points"] == 20
    table.draw_and_throw()
    table.move("drop")
    table.draw_and_throw()
    table.move("drop")
    assert rows(table.score()) == {0: ("dropped", 40, 200), 1: ("dropped", 20, 220), 2: ("last_left", 0, 300)}


def test_a_missed_turn_was_a_turn():
    table = thirteen_card(players=3, turn_seconds=5)
    for _ in range(3):
        table.miss()
    assert table.move("drop")[0]["data"]["points"] == 40


def test_each_deal_has_a_first_turn_of_its_own():
    table = thirteen_card(players=3, winners=[2], first_drop=11)
    win_round(table, 2)
    assert table.move("drop")[0]["data"]["points"] == 11


def test_a_drop_comes_on_ones_own_turn_and_before_the_draw():
    table = thirteen_card(players=3)
    with refusal("not_your_turn"):
        table.move("drop", seat=1)
    table.move("draw_stock")
    with refusal("wrong_phase"):
        table.move("drop")


@pytest.mark.parametrize(
    ("hand", "options", "verdict"),
    [
        pytest.param("QS KS AS AH 2H 3H 4H 9C 9D 9S 5C 5D 5H", {}, "valid", id="aces are high or low"),
        pytest.param("KS AS 2S 4H 5H 6H 7H 9C 9D 9S 5C 6C 7C", {}, "wrong", id="a sequence does not wrap"),
        pytest.param("3S 4S 5S 4H 5H 6H 7H 9C 9C 9S KC KD KH", {}, "wrong", id="a set does not repeat a suit"),
        pytest.param("3S 4S 5S 6S 9H 9C 9S JC JD JH KC KD KH", {}, "wrong", id="one sequence is not enough"),
        pytest.param("3S 4S JK 9H TH JK 7C 7D 7H 7S KC KD KH", {}, "wrong", id="one sequence must be pure"),
        pytest.param("3S 4S 5S 4H 5H 6H 9C 9D 9S 9H KC KD KH", {"max_set_size": 3}, "wrong", id="max_set_size"),
    ],
)
def test_what_makes_a_declaration_valid(hand, options, verdict):
    table = Table("deals", stacked=[staged(hand)], wild_joker=False, **options)
    assert go_out(table)[0]["data"]["verdict"] == verdict


def test_a_wild_counts_nothing():
    table = Table("deals", stacked=[staged(WINNING_HAND, "JK 2H 3C 3C 3D 3D 4H 4H 5C 5C 5D 5D 4S", cut="2D")])
    assert rows(win_round(table, 0))[1][1] == 44


def test_a_wrong_declaration_costs_max_points_whatever_leaving_costs():
    table = thirteen_card(winners=[1], max_points=60, miss_penalty=70)
    go_out(table)
    assert rows(table.score())[0] == ("wrong_declaration", 60, 100)


def test_with_take_discarded_wilds_a_discarded_wild_may_be_taken():
    for allowed in (False, True):
        table = Table("deals", stacked=[staged(stock="JK")], take_discarded_wilds=allowed)
        table.draw_and_throw()
        assert ("draw_discard" in table.view(1)["legal_moves"]) == allowed
