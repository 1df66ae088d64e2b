"""The time that a turn has: its seat's time bank, and what a pause keeps."""

import pytest

from rummy.rules.table.clock import next_due_work
from tests.support.staging import go_out, refusal, thirteen_card
from tests.support.table import Table


def seconds_left(table):
    return (next_due_work(table.state).due - table.now) / 1000


def banks(table):
    return [player["time_bank_ms"] for player in table.view()["players"]]


def pause_and_resume(table):
    table.rule("pause")
    table.now += 86_400_000
    table.rule("resume")
    return seconds_left(table)


@pytest.mark.parametrize("variant", ["three_thirteen", "points", "deals", "pool", "gin"])
@pytest.mark.parametrize(("taken", "left"), [(30_000, 60_000), (42_500, 47_500), (95_000, 0)])
def test_a_deadline_includes_the_bank_and_only_time_beyond_the_turns_own_is_taken_from_it(variant, taken, left):
    table = Table(variant, turn_seconds=30, time_bank_seconds=60)
    assert seconds_left(table) == 90
    table.now += taken
    table.move("pass") if variant == "gin" else table.draw_and_throw()
    assert (banks(table), seconds_left(table)) == ([left, 60_000], 90)
    table.miss()
    assert (banks(table), seconds_left(table)) == ([left, 0], 30 + left / 1000)


def test_a_bank_lasts_the_whole_game_and_pays_for_neither_the_round_break_nor_an_extension():
    table = thirteen_card(turn_seconds=30, time_bank_seconds=60)
    table.now += 40_000
    go_out(table)
    table.score()
    table.rule("extend", seconds=100)
    table.now += 140_000
    table.draw_and_throw()
    assert banks(table) == [50_000, 60_000]


def test_an_outage_costs_none_of_the_bank():
    table = thirteen_card(turn_seconds=30, time_bank_seconds=60)
    table.outage(200)
    assert seconds_left(table) == 90
    table.draw_and_throw()
    assert banks(table) == [60_000, 60_000]


def test_a_substitute_takes_over_what_is_left_of_the_bank_and_a_bot_uses_none():
    table = thirteen_card(turn_seconds=30, time_bank_seconds=60, bot_delay_ms=60_000)
    table.now += 70_000
    table.rule("substitute", seat=0, player={"id": "asha"})
    assert (banks(table)[0], seconds_left(table)) == (20_000, 50)
    table.rule("substitute", seat=0, player={"id": "asha", "bot": "easy"})
    assert seconds_left(table) == 30
    table.now += 45_000
    table.draw_and_throw()
    assert banks(table)[0] == 20_000


def test_a_bank_needs_a_clock():
    with refusal("invalid_request") as raised:
        Table(time_bank_seconds=60)
    assert raised.value.detail.startswith("options.time_bank_seconds: Needs turn_seconds")


@pytest.mark.parametrize(("rules", "left"), [(3, 3630), (2, 30)])
def test_a_pause_keeps_an_extension(rules, left):
    table = thirteen_card(turn_seconds=30, rules=rules)
    table.rule("extend", seconds=3600)
    assert pause_and_resume(table) == left


@pytest.mark.parametrize(("seconds", "used", "first"), [(30, 12, 18), (30, 28, 10), (30, 31, 10), (4, 3, 4)])
def test_only_the_first_resume_in_a_turn_gives_at_least_10_seconds_or_the_whole_turn(seconds, used, first):
    table = thirteen_card(turn_seconds=seconds)
    for _ in range(2):
        table.now += 1000 * used
        assert pause_and_resume(table) == first
        table.now += 1000 * (first - 1)
        assert pause_and_resume(table) == 1
        table.draw_and_throw()


def test_the_10_seconds_do_not_refill_a_bank():
    table = thirteen_card(turn_seconds=30, time_bank_seconds=60)
    table.now += 88_000
    assert pause_and_resume(table) == 10
    table.draw_and_throw()
    assert banks(table)[0] == 2000


def test_a_turn_that_begins_in_a_pause_has_all_its_time():
    table = thirteen_card(turn_seconds=30, time_bank_seconds=60)
    table.now += 25_000
    go_out(table)
    table.rule("pause")
    table.score()
    table.rule("resume")
    assert seconds_left(table) == 30 + 10 + 60


def test_a_substitute_who_comes_in_a_pause_has_the_whole_turn():
    table = thirteen_card(turn_seconds=30)
    table.now += 15_000
    table.rule("pause")
    table.rule("substitute", seat=0, player={"id": "asha"})
    table.rule("resume")
    assert seconds_left(table) == 30


def test_a_pause_keeps_what_was_left_of_the_wait_for_ready():
    table = Table(wait_for_ready=True)
    table.now += 100_000
    assert pause_and_resume(table) == 500
