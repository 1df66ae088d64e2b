import pytest

from rummy.rules.table.commands import ReissueToken
from rummy.rules.table.rulings import MAX_REISSUES, MAX_RULINGS
from tests.support.staging import refusal, thirteen_card, types, win_round
from tests.support.table import Table


def test_an_adjustment_after_the_end_moves_chips_and_can_change_the_winner():
    table = thirteen_card(deals=1)
    win_round(table, 0)
    table.rule("adjust", seat=1, amount=40, from_seat=0)
    assert (table.state.totals, table.state.winners) == ([152, 168], (1,))


def test_an_adjustment_in_a_live_game_names_no_winner_and_lasts_through_the_next_score():
    table = thirteen_card()
    table.rule("adjust", seat=1, amount=5, from_seat=0)
    assert table.state.winners == ()
    win_round(table, 0)
    assert table.state.totals == [187, 133]


def test_an_adjustment_of_penalty_points_changes_one_total():
    table = Table("three_thirteen", 3)
    table.rule("adjust", seat=2, amount=-4)
    assert table.state.totals == [0, 0, -4]


@pytest.mark.parametrize(
    ("variant", "ruling", "field"),
    [
        ("deals", {"kind": "adjust", "seat": 0, "amount": 1}, "from_seat"),
        ("points", {"kind": "adjust", "seat": 0, "amount": 1, "from_seat": 0}, "from_seat"),
        ("pool", {"kind": "adjust", "seat": 0, "amount": 1, "from_seat": 1}, "from_seat"),
        ("pool", {"kind": "adjust", "seat": 0}, "amount"),
        ("pool", {"kind": "remove"}, "seat"),
        ("pool", {"kind": "remove", "seat": 2}, "seat"),
        ("pool", {"kind": "abort", "amount": 3}, "amount"),
    ],
)
def test_a_ruling_that_makes_no_sense_is_refused_by_field(variant, ruling, field):
    with refusal("invalid_request") as raised:
        Table(variant).rule(**ruling)
    assert raised.value.extra["errors"][0]["field"] == field


def test_a_player_who_is_ruled_out_leaves_as_any_other_does():
    table = thirteen_card(players=3)
    table.move("draw_stock")
    assert types(table.rule("remove", seat=0)) == ["ruling_made", "card_discarded", "player_removed"]


def test_an_ended_game_takes_notes_but_no_removal_or_abort():
    table = thirteen_card()
    table.rule("abort")
    assert types(table.rule("note")) == ["ruling_made"]
    for ruling in ({"kind": "abort"}, {"kind": "remove", "seat": 0}):
        with refusal("game_over"):
            table.rule(**ruling)


def test_rulings_are_limited_but_a_game_can_always_be_aborted():
    table = thirteen_card()
    for _ in range(MAX_RULINGS):
        table.rule("note")
    with refusal("limit_reached"):
        table.rule("note")
    assert types(table.rule("abort")) == ["ruling_made", "game_aborted"]


def test_reissues_are_limited():
    table = thirteen_card()
    for _ in range(MAX_REISSUES):
        table.do(ReissueToken(0, "default"))
    with refusal("limit_reached"):
        table.do(ReissueToken(None, "default"))
