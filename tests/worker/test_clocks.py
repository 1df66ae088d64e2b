"""What a passed deadline leads to, with heartbeats that the test sends to a real Redis."""

import time

import pytest

from rummy.backup.restore import Repair, restore_log
from rummy.referee import CommandRequest
from rummy.rules.table.clock import MAX_FRESH_STARTS
from rummy.rules.table.commands import MakeRuling
from rummy.rules.table.times import read_time
from rummy.store import keyspace
from rummy.store.clock import RedisClock
from rummy.store.outages import GONE_MS, read_heartbeats, read_outages, send_api_heartbeat
from rummy_worker.jobs.play import play
from tests.support.local_game import LocalGame, open_referee
from tests.support.waiting import now_ms, wait_until

HEARTBEAT, PROCESSES, OUTAGES, SILENCES = (
    keyspace.in_shard("0", name) for name in ("heartbeat", "processes", "outages", "silences")
)


class Timeline:
    """One timed turn on a made-up clock. Times are in seconds from its deadline."""

    def __init__(self, url, *game, **options):
        self.now = 1_900_000_000_000
        self.referee = open_referee(url, lambda: self.now)
        self.game = LocalGame(self.referee, *game, turn_seconds=30, round_break_seconds=0, **options)
        self.deadline = read_time(self.game.state.turn.deadline)

    def ms(self, seconds):
        return self.deadline + int(seconds * 1000)

    def outage(self, since, until, key=OUTAGES):
        self.referee.store.call("ZADD", key, self.ms(until), self.ms(since))

    def rule(self, kind):
        return self.referee.submit(CommandRequest(self.game.id, lambda _: MakeRuling(kind, "A reason.", "default")))

    def run_job(self, at, heartbeat=None, steady_since=-3600, other=None):
        """The types of the events that it adds. `other` is the last heartbeat of a second process."""
        self.now, version = self.ms(at), self.game.state.version
        beat = self.ms(at if heartbeat is None else heartbeat)
        self.referee.store.call("HSET", HEARTBEAT, "at", beat, "steady_since", self.ms(steady_since))
        self.referee.store.call("ZADD", PROCESSES, beat, "one", beat if other is None else self.ms(other), "other")
        play(self.referee, self.game.id)
        return [event["type"] for event in self.referee.games.load_whole(self.game.id).events[version:]]


@pytest.fixture
def timeline(redis_server):
    return Timeline(redis_server.url)


def test_time_is_called_only_once_an_api_has_answered_at_the_deadline_and_still_does(timeline):
    assert timeline.run_job(0.01, heartbeat=-0.01) == []
    assert timeline.run_job(5, heartbeat=1) == []
    assert timeline.game.due_at > timeline.now
    assert timeline.run_job(5) == ["turn_missed"]


def test_after_a_blip_the_moves_that_it_held_up_have_a_second_to_arrive(timeline):
    assert timeline.run_job(1.2, steady_since=0.3) == []
    assert timeline.run_job(1.3, steady_since=0.3) == ["turn_missed"]


@pytest.mark.parametrize(("since", "until"), [(-90, -30), (0.1, 50)])
def test_an_outage_before_the_turn_or_after_its_deadline_gives_no_more_time(timeline, since, until):
    timeline.outage(since, until)
    assert timeline.run_job(60) == ["turn_missed"]


def test_of_two_outages_in_a_turn_the_later_sets_the_new_deadline(timeline):
    timeline.outage(-20, -15)
    timeline.outage(-10, -5)
    assert timeline.run_job(0) == ["ruling_made"]
    assert timeline.game.due_at == timeline.ms(25)
    assert timeline.run_job(25) == ["turn_missed"]


def test_a_service_that_keeps_failing_takes_no_time_from_a_player_and_keeps_no_absent_one_in_for_ever(timeline):
    for renewed in range(0, 30 * MAX_FRESH_STARTS, 30):
        timeline.outage(renewed - 2, renewed)
        assert timeline.run_job(renewed) == ["ruling_made"]
    # The player has the service for one second, and then for two, so 27 are left.
    timeline.outage(renewed + 1, renewed + 26)
    timeline.outage(renewed + 28, renewed + 100)
    assert [timeline.run_job(renewed + 101) for _ in range(3)] == [["ruling_made"], ["ruling_made"], []]
    assert timeline.game.due_at == timeline.ms(renewed + 127)
    assert timeline.run_job(renewed + 127) == ["turn_missed"]


def test_a_process_that_went_silent_before_the_deadline_holds_the_clock_and_one_that_did_so_after_does_not(timeline):
    assert timeline.run_job(5, other=-1) == []
    assert timeline.run_job(5, other=1) == ["turn_missed"]


def test_a_process_that_is_always_failing_gives_a_turn_its_fresh_starts_and_then_no_more(timeline):
    for renewed in range(0, 30 * MAX_FRESH_STARTS, 30):
        timeline.outage(renewed - 30, renewed, SILENCES)
        assert timeline.run_job(renewed) == ["ruling_made"]
    ends = renewed + 30
    timeline.outage(renewed, ends, SILENCES)
    assert timeline.run_job(ends + 2, steady_since=ends + 2, other=renewed) == ["turn_missed"]


def test_a_game_that_is_restored_into_a_running_service_has_its_full_time_from_then(timeline):
    referee, id = timeline.referee, timeline.game.id
    backup = referee.games.load_whole(id)
    referee.store.call("DEL", keyspace.of_game(id, "log"), keyspace.of_game(id, "head"))
    assert restore_log(referee.log, referee.keyring, backup, Repair(), timeline.ms(600)) == "restored"
    assert timeline.run_job(601) == ["ruling_made"]
    assert timeline.game.due_at == timeline.ms(630)
    assert timeline.run_job(630) == ["turn_missed"]


LONG = GONE_MS + 1000


@pytest.mark.parametrize(
    ("silent_ms", "heartbeat", "whole", "partial", "left", "is_steady"),
    [
        pytest.param({"a": 0}, "a beat", 0, 0, "a", True, id="steady"),
        pytest.param({"a": 510}, "a beat", 0, 0, "a", False, id="a blip"),
        pytest.param({"a": 1000}, "a beat", 1, 1, "a", False, id="the only process was silent"),
        pytest.param({"a": 1000, "b": 0}, "a beat", 0, 1, "ab", False, id="one of two was silent"),
        pytest.param({"a": 5000, "b": 0}, "b beat", 0, 0, "ab", True, id="one of two is still silent"),
        pytest.param({"a": LONG, "b": 0}, "b beat", 0, 1, "b", False, id="a silent one is gone"),
        pytest.param({"a": 5000, "b": 4000, "c": 0}, "d start", 0, 1, "bcd", False, id="a new one replaces one"),
        pytest.param({"a": 5000, "b": 0}, "c beat", 0, 0, "abc", True, id="one that was gone replaces none"),
        pytest.param({"a": 0, "b": 0}, "a stop", 0, 0, "b", True, id="signing off"),
        pytest.param({"a": 5000, "b": 0}, "a stop", 0, 1, "b", False, id="signing off after a silence"),
        pytest.param({}, "a start", 1, 0, "a", False, id="a restart however short"),
        pytest.param({"b": 0}, "a start", 0, 0, "ab", True, id="a rolling restart"),
    ],
)
def test_what_a_heartbeat_records(redis_server, silent_ms, heartbeat, whole, partial, left, is_steady):
    store = open_referee(redis_server.url).store

    def leave_the_gaps():
        """False if the machine was so slow that they came out much longer."""
        store.call("DEL", PROCESSES, OUTAGES, SILENCES)
        now = now_ms()
        store.call("HSET", HEARTBEAT, "at", now - min(silent_ms.values(), default=0), "steady_since", 1)
        store.batch([("ZADD", PROCESSES, now - gap, process) for process, gap in silent_ms.items()])
        send_api_heartbeat(store, *heartbeat.split())
        return now_ms() - now < 400

    wait_until(leave_the_gaps)
    assert (len(read_outages(store, "0", 0, partial=False)), len(read_outages(store, "0", 0))) == (
        whole,
        whole + partial,
    )
    assert b"".join(sorted(store.call("ZRANGE", PROCESSES, 0, -1))).decode() == left
    assert (read_heartbeats(store).steady_since == 1) == is_steady


def test_a_process_whose_clock_was_wrong_from_the_start_has_redis_time_and_asks_for_it_once(redis_server, monkeypatch):
    monkeypatch.setattr("rummy.store.clock._MAX_AGE_MS", 60_000)
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: 0)
        clock = RedisClock(open_referee(redis_server.url).store)
    assert abs(clock() - now_ms()) < 5000
    redis_server.kill()
    assert clock() > 0


@pytest.mark.parametrize(("outages", "left"), [([], 20_000), ([(-80, -25)], 60_000)])
def test_a_move_after_an_outage_uses_no_time_bank_though_no_deadline_has_passed(redis_server, outages, left):
    timeline = Timeline(redis_server.url, time_bank_seconds=60)
    for outage in outages:
        timeline.outage(*outage)
    timeline.now = timeline.ms(-20)
    timeline.game.move(0, "drop")
    assert timeline.game.state.players[0].time_bank_ms == left


def test_a_pause_after_an_outage_keeps_the_time_that_the_outage_took(timeline):
    timeline.outage(-28, -2)
    timeline.now = timeline.ms(-1)
    assert [event["data"]["kind"] for event in timeline.rule("pause").events] == ["note", "pause"]
    timeline.now = timeline.ms(500)
    timeline.rule("resume")
    assert timeline.game.due_at == timeline.ms(529)


def test_the_break_for_a_rejoin_is_spared_an_outage_and_then_ends(redis_server):
    timeline = Timeline(redis_server.url, "pool", 3, rejoins=1, max_points=101)
    game = timeline.game
    game.move(0, "declare", game.move(0, "draw_stock").state.drawn)
    game.move(1, "drop")
    assert timeline.run_job(-30) == ["round_scored", "rejoin_offered"]
    assert game.due_at == timeline.ms(0)
    timeline.outage(-10, 5)
    assert timeline.run_job(6) == ["ruling_made"]
    assert timeline.run_job(34) == []
    assert timeline.run_job(35) == ["rejoin_passed", "hand_dealt", "hand_dealt", "round_dealt"]


def test_a_worker_ends_an_idle_pause_after_seven_days(redis_server):
    timeline, week = Timeline(redis_server.url, pause_when_idle=True), 7 * 86_400
    timeline.run_job(0)
    assert timeline.run_job(30) == ["turn_missed", "ruling_made"]
    assert timeline.game.due_at == timeline.ms(30 + week)
    assert timeline.run_job(30 + week) == ["ruling_made"]
    assert timeline.game.due_at == timeline.ms(60 + week)
