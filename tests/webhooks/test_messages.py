"""What each event is told as, when the worker comes to it only after later events."""

import json

from rummy.rules.table.result import result_of
from rummy.store.game import Game
from rummy.webhooks.messages import has_payload, payloads_of
from tests.support.forging import eventful_pool
from tests.support.staging import thirteen_card, win_round
from tests.support.table import Table


def told(table, type, *fields, after=0):
    payloads = list(payloads_of(Game(table.id, table.state, None, b"", table.events), table.events[after:]))
    assert {each.event["seq"] for each in payloads} == {
        each["seq"] for each in table.events[after:] if has_payload(each)
    }
    found = [json.loads(each.body)["data"] for each in payloads if each.type == type]
    return [tuple(data[name] for name in fields) for data in found]


def test_each_result_is_as_it_stood_at_its_event():
    table = thirteen_card("points")
    table.rule("note")
    win_round(table, 0)
    finished = result_of(table.state)
    table.rule("adjust", seat=1, amount=100, from_seat=0)
    adjusted = result_of(table.state)
    table.rule("void")
    assert [each["standings"][0]["place"] for each in (finished, adjusted)] == [1, 2]
    assert told(table, "game_finished", "result", "stacked") == [(finished, True)]
    assert told(table, "ruling_made", "result") == [(None,), (adjusted,), (result_of(table.state),)]


def test_a_round_that_nobody_wins_is_told_with_a_null_winner():
    table = Table("gin")
    table.move("leave")
    table.score()
    assert told(table, "round_scored", "round", "winner") == [(1, None)]


def test_an_abort_has_its_result():
    table = Table()
    table.rule("abort")
    [(result, stacked)] = told(table, "game_aborted", "result", "stacked")
    assert (result["status"], result["reason"], stacked) == ("aborted", "ruling", False)


def test_a_seat_is_named_by_who_held_it_at_the_event():
    table = Table(turn_seconds=30)
    table.miss()
    table.rule("substitute", seat=0, player={"id": "stand-in", "bot": "easy"})
    table.draw_and_throw()
    table.rule("substitute", seat=0, player={"id": "cy"})
    table.move("leave", seat=0)
    turns = told(table, "turn_started", "turn", "player", "bot")
    assert turns[:3] == [(1, "p0", None), (2, "p1", None), (3, "stand-in", "easy")]
    assert told(table, "turn_missed", "player", "misses") == [("p0", 1)]
    assert told(table, "ruling_made", "previous_player", "player") == [("p0", "stand-in"), ("stand-in", "cy")]
    assert told(table, "player_removed", "player", "reason") == [("cy", "left")]
    assert told(table, "game_created", "players") == [([{"id": "p0", "bot": None}, {"id": "p1", "bot": None}],)]


def test_a_pause_and_its_end_say_what_brought_them_about():
    table = Table(turn_seconds=30, pause_when_idle=True)
    table.rule("pause")
    table.rule("resume")
    while not table.state.paused:
        table.miss()
    table.move("ready", seat=0)
    assert told(table, "game_paused", "reason") == [("ruling",), ("idle",)]
    assert told(table, "game_resumed", "reason") == [("ruling",), ("ready",)]


def test_a_turn_with_a_new_deadline_is_told_again_under_its_number():
    table = Table(turn_seconds=30)
    before = table.state.version
    table.rule("extend", seconds=60)
    assert told(table, "turn_started", "turn", "deadline", after=before) == [(1, table.state.turn.deadline)]


def test_a_rejoin_and_a_split_are_told_step_by_step():
    table = eventful_pool()
    [(players, total)] = told(table, "rejoin_offered", "players", "total")
    assert ([each["player"] for each in players], total) == (["p1", "p2", "p3"], 21)
    assert told(table, "player_rejoined", "player", "total") == [("p1", 21)]
    assert told(table, "rejoin_passed", "player") == [("p2",), ("p3",)]
    assert told(table, "split_offered", "seat") == [(0,), (1,), (4,)]
    assert told(table, "game_finished", "result")[0][0]["reason"] == "split"


def test_a_substitute_is_told_of_their_turn_in_a_game_with_no_clock():
    table = Table()
    table.rule("substitute", seat=0, player={"id": "asha"})
    assert told(table, "turn_started", "turn", "player") == [(1, "p0"), (1, "asha")]
