"""One or two wilds that a player has left in a group of their own."""

import pytest

from rummy.reports.declarations import declarations
from rummy.rules.cards import judge_declaration
from rummy.rules.table.score_sheet import score_sheet
from rummy.rules.table.visibility import Visibility
from tests.support.forging import KEYRING, verified
from tests.support.hands import deals, three_thirteen
from tests.support.staging import refusal, staged
from tests.support.table import Table

SIXES_WILD = "9C TC JC QC KC, 6S 7S 8S, 4S 4H 4D 4C, 6H"
LIMITED = three_thirteen("5", limit_wilds=True)


def groups(text):
    return [group.split() for group in text.split(",")]


def finish_round(table):
    while table.state.status == "playing":
        table.draw_and_throw()
    table.score()


def declared(variant, text, rules=3):
    hand = text.replace(",", "")
    table = Table(variant, rules=rules, stacked=[staged(hand, cut="6D", stock="2H")])
    table.move("draw_stock")
    table.move("declare", "2H", melds=groups(text))
    return table


@pytest.mark.parametrize(
    ("text", "rules", "loose"),
    [
        (SIXES_WILD, deals("6"), ""),
        ("9C TC JC QC, 7S 8S JK, 4S 4H 4D 4C, 6H JK", deals("6"), ""),
        ("JK, 9C TC JC QC, 7S 8S JK, 4S 4H 4D 4C, 6H", deals("6"), ""),
        ("9C TC JC QC KC, 7S 8S 9S, 4S 4H 4D, 6H 2D", deals("6"), "6H 2D"),
        ("7S 8S 9S, JK 5H", three_thirteen("5"), ""),
        ("7S 8S, JK", three_thirteen("5"), "7S 8S JK"),
        ("7S 8S JK, 9H 9D JK, JK 5H", LIMITED, ""),
        ("7S 8S JK, JK 5H", LIMITED, "JK 5H"),
        ("7S 8S JK, JK, 5H", LIMITED, "5H"),
        ("7S 8S JK, JK 5S", LIMITED, ""),
        ("7S 8S JK, 5H, JK", three_thirteen("5", limit_wilds=True, house_points=(("JK", 50),)), "5H"),
    ],
)
def test_spare_wilds_are_melded_if_the_valid_melds_have_room(text, rules, loose):
    judged = judge_declaration(groups(text), rules)
    assert (list(judged.loose), judged.can_declare) == (loose.split(), not loose)
    assert [list(meld.cards) for meld in judged.melds] == groups(text)


def test_spare_wilds_are_no_second_sequence_and_do_not_spoil_the_pure_one():
    assert not judge_declaration(groups("9C TC JC QC KC, 7S 7H 7D, 4S 4H 4D, 6H JK"), deals("6")).can_declare
    assert judge_declaration(groups("TC JC QC KC, 7S 7H 7D 7C, 4S 4H 4D 4C, JK"), deals("6")).loose == ("JK",)


@pytest.mark.parametrize("variant", ["points", "deals", "pool"])
@pytest.mark.parametrize(("rules", "verdict"), [(3, "valid"), (2, "wrong"), (1, "wrong")])
def test_a_spare_wild_wins_from_version_3(variant, rules, verdict):
    table = declared(variant, SIXES_WILD, rules)
    table.score()
    row = score_sheet(table.state, Visibility())["rounds"][0]["players"][0]
    assert row["points"] == (0 if verdict == "valid" else 80)
    assert [each["verdict"] for each in declarations(table.events, [], Visibility())] == [verdict]
    for visibility in (None, Visibility()):
        assert verified(table.bundle(KEYRING, visibility)).reason is None


@pytest.mark.parametrize("rules", [2, 3])
def test_in_three_thirteen_a_spare_wild_goes_out_for_no_points_from_version_3(rules):
    table = Table("three_thirteen", 3, rules=rules, stacked=[staged("5S 6S 7S"), staged("", "5S 6S 7S JK", stock="2H")])
    table.move("draw_stock")
    table.move("declare", table.state.drawn)
    finish_round(table)
    table.move("draw_stock")
    if rules == 2:
        with refusal("invalid_declaration"):
            table.move("declare", "2H", melds=groups("5S 6S 7S, JK"))
        return
    table.move("declare", "2H", melds=groups("5S 6S 7S, JK"))
    finish_round(table)
    row = score_sheet(table.state, Visibility())["rounds"][1]["players"][1]
    assert (row["points"], row["counted"], row["explanation"]) == (0, [], "Every card is in a meld.")
