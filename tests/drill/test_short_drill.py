"""One fault of each kind. The full drill judges the timings; a test machine may be too busy for that."""

from copy import copy, deepcopy
from types import SimpleNamespace

import pytest

from rummy.referee import now_ms
from rummy.rules.variants import VARIANTS
from rummy.store import keyspace
from tests.drill.checks import broken_checks, check_games, check_tallies, public_keys
from tests.drill.crowd import Crowd
from tests.drill.drill import run_faults
from tests.drill.faults import KINDS
from tests.drill.stack import Stack
from tests.support.http_game import HttpGame
from tests.support.service import KEY


@pytest.fixture(scope="module")
def drilled():
    with Stack(seed=1) as stack, Crowd(stack.ports, seed=1, seconds=400) as crowd:
        run_faults(stack, crowd, seed=1, count=len(KINDS), moves=1000)
        yield SimpleNamespace(crowd=crowd, store=stack.referee.store, api=stack.apis[0])


def test_every_kind_of_fault_loses_nothing_doubles_nothing_and_stops_no_game(drilled):
    broken, events = check_games(drilled.crowd, drilled.store)
    assert broken | check_tallies(drilled.crowd, drilled.store, drilled.api) == {}
    assert {table.view["variant"] for table in drilled.crowd.tables} == set(VARIANTS)
    assert events["bot"]
    assert events["turn_missed"]
    assert events["deadlines_in_outages"]


def test_the_check_of_misses_fails_on_one_whose_turn_met_an_outage(drilled):
    crowd = copy(drilled.crowd)
    crowd.outages = [(0, now_ms())]
    assert "no_miss_is_charged_for_an_outage" in check_games(crowd, drilled.store)[0]


def test_each_check_of_a_game_fails_on_the_fault_that_it_is_for(drilled):
    table = next(each for each in drilled.crowd.tables if each.view["status"] == "finished" and len(each.receipts) > 2)
    evidence, keys = drilled.crowd.client.get(f"/v1/games/{table.id}/evidence", KEY), public_keys(drilled.crowd.client)
    events, receipts = evidence["events"], table.receipts
    altered = deepcopy(events)
    altered[1]["secret"]["salt"] = "00" * 16

    def broken(receipts=receipts, events=events):
        return broken_checks(receipts, evidence | {"events": events}, keys)

    assert broken() == []
    assert "every_receipt_is_in_the_log" in broken(events=events[: receipts[-1].seq - 1])
    assert broken(receipts=receipts[:-1]) == broken(receipts=[*receipts, receipts[-1]]) == ["no_move_is_doubled"]
    assert "every_round_is_scored_once" in broken(events=[*events[:-1], *events[-2:]])
    assert "every_game_ends" in broken(events=events[:-1])
    assert broken(events=altered) == ["every_game_verifies"]


def test_the_checks_of_the_store_fail_on_a_wrong_tally_a_lost_game_and_a_stray_one(drilled):
    crowd, store = drilled.crowd, drilled.store
    player = crowd.tables[0].view["players"][0]["id"]
    store.call("HINCRBY", keyspace.of_app("default", f"tally:player:{keyspace.digest(player)}"), "pool:points", 1)
    assert f"/v1/players/{player}" in check_tallies(crowd, store, drilled.api)["tallies_equal_a_rebuild"]

    lost = crowd.tables[0].id
    store.call("DEL", keyspace.of_game(lost, "log"), keyspace.of_game(lost, "head"))
    with drilled.api.client() as client:
        stray = HttpGame(client).id
    broken, _ = check_games(crowd, store)
    assert broken["no_game_is_doubled"] == [stray]
    assert [lost] in (broken.get("every_game_is_kept"), broken.get("every_receipt_is_in_the_log"))
