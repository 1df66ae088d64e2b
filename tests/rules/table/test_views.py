"""What a view and a score sheet spell out, so that a client needs no rules of its own."""

import pytest

from rummy.rules.table.score_sheet import score_sheet
from rummy.rules.table.state import State
from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility
from tests.support.staging import go_out, staged, thirteen_card, win_round
from tests.support.table import Table


@pytest.mark.parametrize(
    ("variant", "options", "rounds", "cost"),
    [
        ("three_thirteen", {}, 11, None),
        ("deals", {"deals": 3, "tie_break": True}, 3, 80),
        ("points", {"max_points": 60}, 1, 60),
        ("pool", {}, None, 80),
    ],
)
def test_the_number_of_rounds_and_the_cost_of_a_wrong_declaration(variant, options, rounds, cost):
    seen = Table(variant, 3, **options).view(0)
    assert (seen["rounds"], seen["wrong_declaration_points"]) == (rounds, cost)


def test_a_log_whose_first_event_is_lost_still_has_a_view():
    assert view(State(), Visibility())["rounds"] is None


def test_a_final_turn_is_marked():
    table = Table("three_thirteen", 3, stacked=[staged("5S 6S 7S")])
    assert not table.view()["final_turn"]
    go_out(table)
    assert table.view()["final_turn"]


def test_the_cost_of_leaving_and_what_is_owed_until_the_deal_is_scored():
    table = thirteen_card(players=4, winners=[2], miss_penalty=55)
    table.move("drop")
    assert [table.view(seat)["leave_points"] for seat in (0, 1, None)] == [0, 55, None]
    table.move("leave")
    players = table.view()["players"]
    assert ([each["owes"] for each in players], players[1]["removed_for"]) == ([20, 55, None, None], "left")
    win_round(table, 2)
    assert [each["owes"] for each in table.view()["players"]] == [None] * 4


def test_what_the_next_miss_would_do():
    assert thirteen_card().view(0)["next_miss"] is None
    table, said = thirteen_card(turn_seconds=30), []
    for _ in range(3):
        said.append(table.view(0)["next_miss"])
        if len(said) < 3:
            table.miss()
            table.draw_and_throw()
    assert said == [{"effect": "skips", "points": 0}] * 2 + [{"effect": "removes", "points": 80}]


def test_the_start_the_changes_and_the_adjustments_add_up_to_the_totals():
    table = thirteen_card(winners=[0, 1])
    win_round(table, 0)
    table.rule("adjust", seat=0, amount=5, from_seat=1)
    win_round(table, 1)
    sheet = score_sheet(table.state, Visibility())
    assert [[row["change"] for row in each["players"]] for each in sheet["rounds"]] == [[32, -32], [-32, 32]]
    assert (sheet["starting_total"], sheet["totals"]) == (160, [165, 155])


@pytest.mark.parametrize(
    ("hand", "because"),
    [
        ("KS KH KD QS QH QD 9S 9H 9D 7S 7H 7D 4C", "no_pure_sequence"),
        ("3C 4C 5C KS KH KD 9S 9H 9D 7S 7H 7D JC", "no_second_sequence"),
        ("3C 4C 5C 3D 4D 5D 9S 9H 9D 7S 7H 7D JC", "not_melded"),
    ],
)
def test_the_sheet_names_the_rule_by_which_a_hand_counted(hand, because):
    winning = thirteen_card().state.players[0].hand
    table = Table("points", stacked=[staged(winning, hand, cut="2D")], decks=4, max_points=200)
    win_round(table, 0)
    rows = score_sheet(table.state, Visibility())["rounds"][0]["players"]
    assert [row["counted_because"] for row in rows] == [None, because]
