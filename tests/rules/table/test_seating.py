import pytest

from rummy.rules.table.commands import CallTime
from tests.support.staging import refusal, types
from tests.support.table import Table


@pytest.mark.parametrize(
    ("variant", "players"), [("three_thirteen", 1), ("three_thirteen", 9), ("deals", 1), ("pool", 7)]
)
def test_a_table_of_the_wrong_size_is_refused(variant, players):
    with refusal("invalid_request"):
        Table(variant, players, first_dealer=None)


def test_two_players_cannot_share_an_id():
    with refusal("invalid_request") as raised:
        Table("deals", [{"id": "a"}, {"id": "a"}])
    assert raised.value.extra["errors"][0]["field"] == "players.1.id"


@pytest.mark.parametrize(
    "option",
    [
        {"rounds": 3},
        {"decks": 1},
        {"decks": 2.0},
        {"deals": True},
        {"tie_break": 1},
        {"turn_seconds": 0},
        {"first_dealer": 2},
    ],
    ids=str,
)
def test_an_unknown_or_impossible_option_is_refused_by_name(option):
    with refusal("invalid_request") as raised:
        Table("deals", **option)
    assert [error["field"] for error in raised.value.extra["errors"]] == [f"options.{next(iter(option))}"]


def test_the_deal_waits_until_every_human_is_ready():
    table = Table("deals", [{"id": "a"}, {"id": "b"}, {"id": "c", "bot": "easy"}], wait_for_ready=True)
    assert types(table.move("ready", seat=1)) == ["player_ready"]
    assert (table.state.status, table.view(0)["legal_moves"]) == ("waiting", ["leave", "ready"])
    with refusal("wrong_phase"):
        table.move("ready", seat=1)
    with refusal("wrong_phase"):
        table.move("draw_stock", seat=0)
    assert types(table.move("ready", seat=0))[-1] == "round_dealt"


def test_any_players_entropy_changes_the_deal():
    def deal(*entropy):
        table = Table("deals", wait_for_ready=True)
        for seat, text in enumerate(entropy):
            table.move("ready", seat=seat, entropy=text)
        return table.state.round.stock

    assert deal("a", "b") == deal("a", "b")
    assert len({deal("a", "b"), deal("x", "b"), deal("a", "x"), deal("b", "a"), deal("ab", ""), deal("ab", None)}) == 6


def test_a_game_that_is_still_waiting_after_ready_seconds_is_aborted():
    table = Table("deals", wait_for_ready=True, ready_seconds=5)
    table.now += 4999
    with refusal("wrong_phase"):
        table.do(CallTime())
    table.now += 1
    assert types(table.do(CallTime())) == ["game_aborted"]
