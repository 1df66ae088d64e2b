import json
import random
from pathlib import Path

import orjson
import pytest

from rummy.listing import backfill, query
from rummy.listing.query import find_games
from rummy.listing.search import Search
from rummy.rules.table.times import read_time
from rummy.store import keyspace
from rummy_worker.jobs.index import index_games
from tests.support.backups import Site
from tests.support.lists import SEARCHES, expected, listed, mixed_tables, row
from tests.support.local_game import LocalGame, open_referee
from tests.support.redis_server import RedisServer
from tests.support.table import Table

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
FIELDS_OF_1_0 = ("app", "variant", "status", "reference", "stacked", "created_at", "ended_at", "players", "winners")


@pytest.fixture
def site():
    with RedisServer("--appendfsync", "no") as server:
        yield Site(server.url)


def finish_backfill(site):
    assert not backfill.is_backfilled(site.store, "default")
    while site.store.call("ZCARD", backfill.DUE_KEY):
        index_games(site.referee, "default")
    assert backfill.is_backfilled(site.store, "default")


def as_1_0_left_it(site):
    for key in site.store.scan(keyspace.of_any_game("summary")):
        stored = orjson.loads(site.store.call("GET", key))
        for player in stored["players"]:
            player.pop("state", None)
        site.store.call("SET", key, orjson.dumps({name: stored[name] for name in FIELDS_OF_1_0}))
    for pattern in ("index:*:waiting_on:*", "index:*:live:*", "index:*:references"):
        for key in site.store.scan(keyspace.in_shard("?", pattern)):
            site.store.call("DEL", key)


def check_every_search(site, tables):
    for search in SEARCHES:
        assert listed(site.referee, search) == expected(tables, search), search


def test_every_search_finds_what_a_look_at_each_game_finds(site, monkeypatch):
    monkeypatch.setattr(query, "_BATCH", 4)
    finish_backfill(site)
    tables = mixed_tables(site, 60)
    assert all(expected(tables, search) for search in SEARCHES)
    check_every_search(site, tables)


def test_a_row_and_its_indexes_follow_every_step_of_a_game(site):
    finish_backfill(site)
    table = Table("pool", 3, wait_for_ready=True, turn_seconds=30, pause_when_idle=True)

    def step(_, waits_for):
        site.put(table)
        assert listed(site.referee, Search()) == [row(table)]
        ids = ("p0", "p1", "p2", "guest")
        assert [id for id in ids if listed(site.referee, Search(waiting_on=id))] == waits_for
        assert len(site.contents("*:waiting_on:*")) == len(waits_for)

    step(None, ["p0", "p1", "p2"])
    step(table.move("ready", seat=1), ["p0", "p2"])
    step(table.rule("pause"), [])
    step(table.rule("resume"), ["p0", "p2"])
    step([table.move("ready", seat=seat) for seat in (0, 2)], ["p0"])
    step(table.move("draw_stock"), ["p0"])
    step(table.move("discard", table.state.drawn), ["p1"])
    step(table.rule("extend", seconds=60), ["p1"])
    step(table.rule("substitute", seat=1, player={"id": "guest"}), ["guest"])
    step(table.rule("pause"), [])
    step(table.rule("resume"), ["guest"])
    step(table.miss(), ["p2"])
    step(table.miss(), ["p0"])
    step(table.miss(), ["p0", "p2", "guest"])
    step(table.move("ready", seat=2), ["guest"])
    step(table.move("drop"), ["p2"])
    step(table.move("drop"), [])
    step(table.score(), [table.state.players[table.state.turn.seat].id])
    step(table.rule("abort"), [])

    [found] = listed(site.referee, Search(player="p1"))
    assert (found["former_players"], found["round"], found["result"]["status"]) == (["p1"], 2, "aborted")
    assert (found["incidents"]["misses"], found["incidents"]["outages"]) == (3, 0)
    assert not site.contents("*:live:*")


def test_a_row_has_the_turn_after_every_move_and_reshuffle(site):
    game = LocalGame(site.referee, "three_thirteen", 3)
    while (state := game.state).round.reshuffles < 2:
        game.move(state.turn.seat, "discard" if state.drawn else "draw_stock", state.drawn)
        assert listed(site.referee, Search()) == [row(game)]


def test_games_stored_by_1_0_are_found_before_during_and_after_the_backfill(site, monkeypatch):
    monkeypatch.setattr(backfill, "GAMES_AT_ONCE", 7)
    tables = mixed_tables(site, 43, substitutes=False)
    for search in SEARCHES:
        as_1_0_left_it(site)
        assert listed(site.referee, search) == expected(tables, search), search

    as_1_0_left_it(site)
    index_games(site.referee, "default")
    for table in random.Random(1).sample(tables, 30):
        if table.state.status == "playing" and not table.state.paused and not table.state.drawn:
            table.draw_and_throw()
            site.put(table)
    assert listed(site.referee, Search(waiting_on="p1")) == expected(tables, Search(waiting_on="p1"))
    finish_backfill(site)
    check_every_search(site, tables)


def test_the_recorded_games_of_format_1_have_results_and_are_found_by_prefix(redis_server):
    with redis_server.client() as redis:
        for line in (FIXTURES / "redis.ndjson").read_bytes().splitlines():
            redis.execute_command(*(part.encode("latin-1") for part in json.loads(line)))
    facts = json.loads((FIXTURES / "facts.json").read_bytes())
    referee = open_referee(redis_server.url, retired_secrets=(facts["secret"],))
    app = json.loads((FIXTURES / "pool.json").read_bytes())["events"][0]["data"]["app"]
    for _ in ("before the backfill", "after it"):
        rows = listed(referee, Search(reference_prefix="po"), app)
        assert {each["id"]: [seat["total"] for seat in each["result"]["standings"]] for each in rows} == {
            facts["games"][variant]["id"]: facts["games"][variant]["totals"] for variant in ("points", "pool")
        }
        index_games(referee, app)


def test_a_damaged_game_from_1_0_is_still_listed_and_does_not_stop_the_backfill(site):
    table = Table()
    site.put(table)
    as_1_0_left_it(site)
    site.lose_event(table.id, 2)
    finish_backfill(site)
    [found] = listed(site.referee, Search(player="p0", status=["playing"]))
    assert (found["id"], found["turn"], found["result"]) == (table.id, None, None)


def test_a_full_redis_still_lists_games_from_1_0(site):
    table = Table()
    site.put(table)
    as_1_0_left_it(site)
    site.store.on_each_primary("CONFIG", "SET", "maxmemory", 1)
    assert listed(site.referee, Search(waiting_on="p0")) == [row(table)]


@pytest.mark.parametrize(
    "search",
    [Search(waiting_on="p0"), Search(player="p0", status=["waiting", "playing"]), Search(reference_prefix="cup")],
)
def test_a_rare_game_is_on_the_first_page_however_many_came_later(site, monkeypatch, search):
    monkeypatch.setattr(query, "_MAX_BATCHES", 1)
    finish_backfill(site)
    [rare] = mixed_tables(site, 1)
    for seed in range(1, 20):
        later = Table(seed=seed, now=read_time(rare.state.created_at) + 1)
        later.rule("abort")
        site.put(later)
    assert find_games(site.referee.log, site.keyring, "default", search, None, 2) == ([row(rare)], None)
