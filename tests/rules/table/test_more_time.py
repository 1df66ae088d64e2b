"""Outages and extensions."""

import pytest

from rummy.reports.transcript import transcript
from rummy.rules.table.clock import MAX_FRESH_STARTS, deadline_after, next_due_work
from rummy.rules.table.commands import NoteOutage
from rummy.rules.table.rulings import MAX_RULINGS
from rummy.rules.table.times import write_time
from tests.support.staging import go_out, refusal, thirteen_card
from tests.support.table import START, Table


@pytest.mark.parametrize("rules", [1, 2])
def test_after_an_outage_the_same_turn_has_its_full_time_from_when_the_service_was_back(rules):
    table = thirteen_card(turn_seconds=30, rules=rules)
    table.move("draw_stock")
    table.now = START + 70_000
    [note] = table.do(NoteOutage(START + 10_000, START + 60_000))
    assert (note["type"], note["actor"], note["data"]["kind"]) == ("ruling_made", "referee", "note")
    assert note["data"]["outage"] == {"since": write_time(START + 10_000), "until": write_time(START + 60_000)}
    assert note["data"]["turn"] == {"number": 1, "seat": 0, "phase": "discard", "deadline": write_time(START + 90_000)}
    assert next_due_work(table.state).due == START + 90_000
    assert (table.state.players[0].turns, table.state.round.turns, table.state.drawn) == (1, 1, "TC")


def test_the_wait_for_ready_is_spared_too():
    table = Table(wait_for_ready=True, ready_seconds=60)
    [note] = table.outage(100)
    assert note["data"]["ready_by"] == table.view()["ready_by"] == write_time(START + 160_000)
    assert next_due_work(table.state).due == START + 160_000


@pytest.mark.parametrize(
    ("since", "until"),
    [(-20, -1), (-20, 0), (30, 50), (10, 101), (20, 10)],
    ids=["before the turn", "up to its start", "after the deadline", "not over yet", "backwards"],
)
def test_an_outage_that_took_nothing_from_the_turn_is_refused(since, until):
    table = thirteen_card(turn_seconds=30)
    table.now += 100_000
    with refusal("wrong_phase"):
        table.do(NoteOutage(START + 1000 * since, START + 1000 * until))


def test_nothing_is_owed_twice_nor_to_a_bot_a_paused_game_or_one_with_no_clock():
    noted, paused = thirteen_card(turn_seconds=30), thirteen_card(turn_seconds=30)
    assert deadline_after(noted.state, START, START + 60_000)
    noted.outage(60)
    paused.rule("pause")
    for table in (noted, paused, Table(), Table("deals", [{"id": "a", "bot": "easy"}, {"id": "b"}], turn_seconds=30)):
        assert not deadline_after(table.state, START, START + 60_000)


def test_later_outages_give_back_only_the_time_that_they_took_once_and_the_next_turn_starts_afresh():
    table = thirteen_card(turn_seconds=30)
    for _ in range(MAX_FRESH_STARTS):
        table.outage(60)
    table.now += 20_000
    table.outage(60)
    assert next_due_work(table.state).due == table.now + 10_000
    with refusal("wrong_phase"):
        table.do(NoteOutage(table.now - 60_000, table.now))
    table.miss()
    table.now += 20_000
    assert table.outage(60)[0]["data"]["seat"] == 1
    assert next_due_work(table.state).due == table.now + 30_000
    told = [line.text for line in transcript(table.events) if "was away" in line.text]
    assert ["starts again" in text for text in told] == [True] * MAX_FRESH_STARTS + [False, True]


def test_outage_notes_are_outside_the_limit_of_rulings():
    table = thirteen_card(turn_seconds=30)
    table.outage(60)
    for _ in range(MAX_RULINGS):
        table.rule("note")
    table.outage(60)
    assert len(table.state.rulings) == MAX_RULINGS + 2


def test_an_extension_adds_to_the_deadline_or_to_now_if_that_has_passed():
    table = thirteen_card(turn_seconds=30)
    table.rule("extend", seconds=15)
    assert next_due_work(table.state).due == START + 45_000
    table.now += 100_000
    table.rule("extend", seconds=15)
    assert (next_due_work(table.state).due, table.state.turn.number) == (START + 115_000, 1)


@pytest.mark.parametrize("seconds", [None, 0, -5, 604_801])
def test_an_extension_needs_a_number_of_seconds_up_to_a_week(seconds):
    with refusal("invalid_request"):
        thirteen_card(turn_seconds=30).rule("extend", seconds=seconds)


def test_only_a_running_clock_can_be_extended_and_the_refusal_says_why():
    scoring, paused = thirteen_card(turn_seconds=30), thirteen_card(turn_seconds=30)
    go_out(scoring)
    paused.rule("pause")
    for table, code, words in (
        (thirteen_card(), "wrong_phase", "no clock"),
        (scoring, "wrong_phase", "No turn"),
        (paused, "game_paused", "Resume it"),
    ):
        with refusal(code) as raised:
            table.rule("extend", seconds=10)
        assert words in raised.value.detail
