import pytest

from rummy.rules.table.result import result_of
from tests.support.staging import go_out, refusal, thirteen_card, win_round


def column(table, name):
    return [standing[name] for standing in result_of(table.state)["standings"]]


def heading(table):
    result = result_of(table.state)
    return result["status"], result["reason"], result["revision"]


def finished(**options):
    table = thirteen_card(deals=1, **options)
    win_round(table, 0)
    return table


def test_it_is_null_until_the_game_ends():
    table = thirteen_card(deals=1)
    go_out(table)
    assert result_of(table.state) is None
    table.score()
    assert result_of(table.state) == {
        "revision": len(table.events),
        "status": "finished",
        "reason": "played_out",
        "stacked": True,
        "variant": "deals",
        "reference": None,
        "settle_by": "net",
        "standings": [
            {
                "seat": 0,
                "id": "p0",
                "bot": None,
                "place": 1,
                "total": 192,
                "net": 32,
                "state": "playing",
                "entries": 1,
                "shares": 1,
                "stand_in": False,
            },
            {
                "seat": 1,
                "id": "p1",
                "bot": None,
                "place": 2,
                "total": 128,
                "net": -32,
                "state": "playing",
                "entries": 1,
                "shares": 0,
                "stand_in": False,
            },
        ],
    }


def test_equals_share_a_place_and_the_removed_come_last_whatever_their_total():
    table = thirteen_card("points", players=5, miss_penalty=1, decks=4, winners=[])
    table.move("leave", seat=4)
    for _ in range(2):
        table.move("drop")
    table.draw_and_throw()
    table.draw_and_throw()
    table.move("drop")
    table.score()
    assert (column(table, "net"), column(table, "place")) == ([-20, -20, -40, 81, -1], [2, 2, 4, 1, 5])


def test_in_pool_the_latest_to_be_eliminated_comes_first_and_outlasting_the_others_is_playing_it_out():
    table = thirteen_card("pool", players=3, winners=[0, 0])
    table.rule("adjust", seat=1, amount=70)
    win_round(table, 0)
    table.rule("adjust", seat=2, amount=90)
    win_round(table, 0)
    assert (column(table, "total"), column(table, "place")) == ([0, 102, 154], [1, 3, 2])
    assert (column(table, "state")[1:], heading(table)[1]) == (["eliminated"] * 2, "played_out")
    assert result_of(table.state)["settle_by"] == "shares"
    assert (column(table, "entries"), column(table, "shares")) == ([1, 1, 1], [1, 0, 0])


@pytest.mark.parametrize(
    ("holders", "stand_in"),
    [
        ([("p1", "easy")], True),
        ([("p1", "easy"), ("p1", "hard")], True),
        ([("cy", None), ("p1", "easy")], True),
        ([("p1", "easy"), ("p1", None)], False),
        ([("house", "easy")], False),
        ([("house", "easy"), ("house", "hard")], False),
    ],
)
def test_a_bot_is_a_stand_in_only_under_the_id_of_a_human(holders, stand_in):
    table = thirteen_card()
    for id, bot in holders:
        table.rule("substitute", seat=1, player={"id": id, "bot": bot})
    table.rule("abort")
    assert column(table, "stand_in") == [False, stand_in]


def test_the_winner_of_a_tie_break_is_first_alone():
    table = thirteen_card(winners=[0, 1, 1], tie_break=True)
    for seat in (0, 1, 1):
        win_round(table, seat)
    assert (column(table, "net"), column(table, "place")) == ([0, 0], [2, 1])


def test_a_game_that_the_others_left_says_so():
    table = thirteen_card()
    table.move("leave", seat=0)
    table.score()
    assert (heading(table)[1], column(table, "place")) == ("last_left", [2, 1])


def test_an_aborted_game_has_no_places_and_no_net():
    table = thirteen_card()
    win_round(table, 0)
    table.rule("abort")
    assert heading(table) == ("aborted", "ruling", len(table.events))
    assert [column(table, name) for name in ("place", "net", "total")] == [[None, None], [0, 0], [192, 128]]
    assert column(table, "entries") == column(table, "shares") == [0, 0]


def test_the_revision_moves_only_with_the_result():
    table = finished()
    ended = heading(table)
    table.rule("note")
    table.rule("adjust", seat=1, amount=0, from_seat=0)
    assert heading(table) == ended
    table.rule("adjust", seat=1, amount=40, from_seat=0)
    assert (heading(table)[2], column(table, "place")) == (len(table.events), [2, 1])


@pytest.mark.parametrize("rules", [1, 2])
def test_a_void_game_stays_finished_with_no_winner_and_that_is_final(rules):
    table = finished(rules=rules)
    table.rule("void")
    voided = len(table.events)
    for kind, more in (("void", {}), ("adjust", {"seat": 1, "amount": 40, "from_seat": 0})):
        with refusal("game_over"):
            table.rule(kind, **more)
    table.rule("note")
    assert (table.state.status, table.state.winners, heading(table)) == ("finished", (), ("void", "ruling", voided))
    assert (column(table, "place"), column(table, "net")) == ([None, None], [0, 0])
    assert column(table, "entries") == column(table, "shares") == [0, 0]


def test_only_a_finished_game_can_be_voided():
    table = thirteen_card()
    with refusal("wrong_phase"):
        table.rule("void")
    table.rule("abort")
    with refusal("game_over"):
        table.rule("void")
