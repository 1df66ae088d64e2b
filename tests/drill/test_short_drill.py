"""One fault of each kind. The full drill judges the timings; a test machine may be too busy for that."""

from collections import Counter
from copy import copy, deepcopy
from functools import cache
from random import Random
from types import SimpleNamespace

import pytest

from rummy.rules.games import VARIANTS
from rummy.stats.generations import current_generation
from rummy.store import keyspace
from tests.drill.archive_checks import check_archive, returns
from tests.drill.checks import broken_checks, check_games, check_tallies, count_events, public_keys
from tests.drill.drill import FullCrowd, check_everything, let_games_end, run_faults
from tests.drill.faults import KINDS, Faults
from tests.drill.ledger_checks import check_ledger
from tests.drill.stack import Stack
from tests.drill.support_agent import broken_reads, may_be_voided
from tests.support.archived import sql
from tests.support.http_game import HttpGame
from tests.support.service import KEY, frozen
from tests.support.waiting import now_ms


@pytest.fixture(scope="module")
def drilled():
    with Stack(seed=1) as stack, FullCrowd(stack.ports, seed=1, seconds=600, light=True) as crowd:
        run_faults(stack, crowd, seed=1, count=len(KINDS), moves=1000)
        # The cards and the timing differ from run to run, so play goes on until it has all that the tests look for.
        while not counts_so_far(stack, crowd)["deadlines_in_outages"]:
            Faults(stack, crowd, Random(1)).freeze_every_api()
        crowd.play_until(lambda: has_one_of_everything(stack, crowd), "one of everything", interval=1)
        let_games_end(stack, crowd)
        yield SimpleNamespace(stack=stack, crowd=crowd, store=stack.referee.store, api=stack.apis[0])


def counts_so_far(stack, crowd):
    logs = (stack.referee.games.load_whole(table.id).events for table in crowd.tables)
    return sum((count_events(events, crowd.outages) for events in logs), Counter())


def has_one_of_everything(stack, crowd):
    return (
        {table.view["variant"] for table in crowd.tables} == set(VARIANTS)
        and any(table.is_void for table in crowd.tables)
        and any(map(was_played_and_won, crowd.tables))
        and len(set(crowd.bookkeeper.checkpoints)) > 1
        and returns(stack.referee.store)
        and {"bot", "turn_missed"} <= counts_so_far(stack, crowd).keys()
    )


def was_played_and_won(table):
    is_played = table.view["status"] == "finished" and len(table.receipts) > 2
    return is_played and not may_be_voided(table) and any(table.nets.values())


@pytest.fixture(scope="module")
def crowd(drilled):
    """For the tests that change no game. It fetches each game's evidence only once."""
    crowd, send = copy(drilled.crowd), drilled.crowd.client.send
    crowd.client, remembered = copy(crowd.client), cache(send)
    crowd.client.send = lambda method, path, key: (remembered if "/evidence" in path else send)(method, path, key)
    return crowd


def with_answer(crowd, prefix, body):
    """The same crowd, whose client gets that body for a path with that prefix."""
    doctored, get = copy(crowd), crowd.client.get
    doctored.client = copy(crowd.client)
    doctored.client.get = lambda path, key: body if path.startswith(prefix) else get(path, key)
    return doctored


def test_every_kind_of_fault_loses_nothing_doubles_nothing_and_stops_no_game(drilled, crowd):
    broken, events = check_everything(drilled.stack, crowd)
    assert broken == {}
    assert {table.view["variant"] for table in drilled.crowd.tables} == set(VARIANTS)
    assert events["bot"]
    assert events["turn_missed"]
    assert events["deadlines_in_outages"]
    assert any(socket.drops for socket in drilled.crowd.socket_app.sockets.values())
    assert any(entry["type"] == "amended" for entry in drilled.crowd.bookkeeper.entries)
    assert any(table.is_void for table in drilled.crowd.tables)
    assert len(set(drilled.crowd.bookkeeper.checkpoints)) > 1
    assert returns(drilled.store)


def test_the_check_of_misses_fails_on_one_whose_turn_met_an_outage(drilled, crowd):
    crowd = copy(crowd)
    crowd.outages = [(0, now_ms())]
    assert "no_miss_is_charged_for_an_outage" in check_games(crowd, drilled.store)[0]


def test_each_check_of_a_game_fails_on_the_fault_that_it_is_for(drilled):
    table = next(filter(was_played_and_won, drilled.crowd.tables))
    evidence, keys = drilled.crowd.client.get(f"/v1/games/{table.id}/evidence", KEY), public_keys(drilled.crowd.client)
    events, receipts = evidence["events"], table.receipts
    ending = table.view["version"]
    altered = deepcopy(events)
    altered[1]["secret"]["salt"] = "00" * 16

    def broken(receipts=receipts, events=events):
        return broken_checks(receipts, evidence | {"events": events}, keys)

    assert broken() == []
    assert "every_receipt_is_in_the_log" in broken(events=events[: receipts[-1].seq - 1])
    assert broken(receipts=receipts[:-1]) == broken(receipts=[*receipts, receipts[-1]]) == ["no_move_is_doubled"]
    assert "every_round_is_scored_once" in broken(events=[*events[: ending - 1], *events[ending - 2 :]])
    assert "every_game_ends" in broken(events=events[: ending - 1])
    assert broken(events=altered) == ["every_game_verifies"]


def test_the_check_of_moves_fails_on_a_ruling_that_was_made_twice(drilled):
    table = next(each for each in drilled.crowd.tables if each.rulings)
    evidence, keys = drilled.crowd.client.get(f"/v1/games/{table.id}/evidence", KEY), public_keys(drilled.crowd.client)
    assert broken_checks(table.receipts[:-1], evidence, keys) == ["no_move_is_doubled"]


def test_the_check_of_sockets_fails_on_a_gap_a_repeat_a_swap_and_a_missing_end(drilled):
    table = copy(drilled.crowd.socket_app.tables[0])
    first, second, *rest = heard = table.heard[0][: table.view["version"]]
    crowd = SimpleNamespace(tables=[table], client=drilled.crowd.client, outages=[], failures=[])
    for doctored in ([first, *rest], [first, *heard], [second, first, *rest], heard[:-1]):
        table.heard = [heard, doctored]
        assert check_games(crowd, drilled.store)[0]["every_socket_got_each_event_once_and_in_order"] == [table.id]


def test_the_checks_of_the_ledger_fail_on_an_entry_that_is_missing_repeated_or_out_of_order(crowd):
    header, *lines = crowd.client.get("/v1/ledger/download", KEY).splitlines()
    game = crowd.bookkeeper.entries[0]["game"]
    created, ended = [line for line in lines if game in line][:2]
    swapped = [{created: ended, ended: created}.get(line, line) for line in lines]
    for doctored in (lines[1:], [created, *lines], swapped):
        broken = check_ledger(with_answer(crowd, "/v1/ledger/download", "\n".join([header, *doctored])))
        assert broken["each_game_has_its_entries_once_and_in_order"] == [game]
        assert len(broken["every_checkpoint_is_consistent_with_the_last"]) > 1
        assert broken["no_entry_changed_after_it_was_read"][0] <= 2


def test_the_check_of_balances_fails_on_a_ruling_that_the_wallet_missed(crowd):
    table = next(filter(was_played_and_won, crowd.tables))
    for missed in ({"kind": "adjust", "seat": 0, "amount": 1}, {"kind": "void"}):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(table, "rulings", [*table.rulings, missed])
            assert list(check_ledger(crowd)) == ["every_balance_is_right"]


def test_the_check_of_lists_fails_on_a_repeated_game(drilled):
    table = drilled.crowd.tables[0]
    crowd = with_answer(drilled.crowd, "/v1/games?", {"games": [{"id": table.id}] * 2, "next_cursor": None})
    assert broken_reads(crowd.client, table, [table]) == ["no_list_repeats_a_game"]


def test_the_checks_of_the_archive_fail_on_a_game_that_came_back_and_stayed(drilled):
    table = drilled.crowd.tables[-1]
    drilled.stack.give_time_to_archive()
    with frozen(*drilled.stack.workers):
        note = {"kind": "note", "reason": "No worker is running."}
        table.take_ruling(
            note, drilled.crowd.client.send("POST", f"/v1/games/{table.id}/rulings", KEY, note, "late")[1]
        )
        assert check_archive(drilled.crowd, drilled.stack) == {
            "every_game_has_left_redis": [table.id],
            "the_archive_has_each_game_as_it_last_stood": [table.id],
        }


def test_the_checks_of_the_stores_fail_on_a_wrong_tally_a_lost_game_and_a_stray_one(drilled):
    crowd, store, lost = drilled.crowd, drilled.store, drilled.crowd.tables[0]
    player = lost.players[0]
    store.call(
        "HINCRBY", current_generation(store, "default").key(f"tally:player:{keyspace.digest(player)}"), "pool:games", 1
    )
    broken = check_tallies(crowd, store, drilled.api)
    assert f"/v1/players/{player}" in broken["tallies_equal_a_rebuild"]
    assert broken["every_game_is_counted_once"] == [player]

    for rows in ("games WHERE id", "seats WHERE game", "logs WHERE game"):
        sql(drilled.stack.archive_url, f"DELETE FROM {rows} = :id", id=lost.id)
    with drilled.api.client() as client:
        stray = HttpGame(client).id
    broken, _ = check_games(crowd, store)
    assert (broken["no_game_is_doubled"], broken["every_game_is_kept"]) == ([stray], [lost.id])
    assert broken_reads(crowd.client, lost, crowd.tables) == ["every_read_finds_the_whole_game", "no_list_is_short"]
    assert check_archive(crowd, drilled.stack)["the_archive_has_each_game_as_it_last_stood"] == [lost.id]
