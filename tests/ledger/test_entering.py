"""Entering games and serving their results, when logs and caches are not as they were left."""

from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest

from rummy.ledger.enter_game import enter_game
from rummy.ledger.results import results_key
from rummy.store import keyspace
from rummy.store.macs import add_mac
from rummy_worker.jobs.due_game import DamagedLog
from rummy_worker.jobs.ledger import enter_in_ledger
from tests.ledger.games import enter, finished, is_due, served
from tests.support.results import as_in_1_1
from tests.support.table import Table


def remove(site, table, *names):
    site.store.call("DEL", *(keyspace.of_game(table.id, name) for name in names))


def test_workers_that_race_enter_each_game_once(site, app):
    tables = [finished(app) for _ in range(12)]
    for table in tables:
        site.put(table)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda table: enter_in_ledger(site.referee, table.id), sorted(tables * 3, key=id)))
    entered = sorted((entry["game"], entry["type"]) for entry in served(site, app))
    assert entered == sorted((table.id, type) for table in tables for type in ("created", "ended"))
    assert not any(is_due(site, table) for table in tables)


def test_a_forged_or_missing_result_is_worked_out_again_and_repeats_no_entry(site, app):
    table = finished(app)
    table.rule("adjust", seat=0, from_seat=1, amount=50)
    enter(site, table)
    honest, key = served(site, app), results_key(table.id)
    ended, amended = (entry["hash"] for entry in honest[1:])
    cached = site.store.call("HGET", key, ended)
    assert b"-20" in cached
    for forge in (
        ("HSET", key, ended, cached.replace(b"-20", b"-10")),
        ("HSET", key, amended, cached),
        ("SET", key, 1),
    ):
        site.store.call(*forge)
        assert served(site, app) == honest
    remove(site, table, "results")
    enter_in_ledger(site.referee, table.id)
    assert served(site, app) == honest


def test_a_result_that_release_1_1_cached_is_served_with_todays_fields(site, app):
    table = finished(app)
    enter(site, table)
    _, ended = served(site, app)
    old = add_mac(site.keyring, "ledger-result", orjson.dumps(as_in_1_1(ended["result"])), ended["hash"].encode())
    site.store.call("HSET", results_key(table.id), ended["hash"], old)
    assert served(site, app)[1] == ended and ended["result"]["settle_by"] == "net"


def test_a_game_that_is_gone_keeps_its_entries_and_holds_up_no_other(site, app):
    lost, kept = finished(app), finished(app)
    enter(site, lost)
    enter(site, kept)
    honest = served(site, app)
    remove(site, lost, "log", "head")
    assert served(site, app) == honest
    remove(site, lost, "results")
    assert served(site, app) == [honest[0], honest[1] | {"result": None, "result_lost": True}, *honest[2:]]


def test_a_game_that_lost_its_ending_and_ended_again_is_damaged_unless_both_are_entered(site, app):
    first, second = finished(app, app), Table("points", app=app, seed=app)
    second.rule("abort")
    enter(site, first)
    remove(site, first, "log", "head")
    with pytest.raises(DamagedLog):
        enter(site, second)
    enter_game(site.log, site.keyring, site.game(second.id), replicas=0)  # as release 1.1 did
    assert not site.game(second.id).damage
    assert [entry["hash"] for entry in served(site, app)[1:]] == [each.events[-1]["hash"] for each in (first, second)]
    assert served(site, app)[-1]["result"]["status"] == "aborted"
