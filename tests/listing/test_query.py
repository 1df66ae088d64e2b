import orjson
import pytest

from rummy import game_lists
from rummy.game_lists import find_games
from rummy.listing.search import Search
from rummy.migrations import LAYOUT_KEY, migrate
from rummy.rules.table.times import read_time
from rummy.store import keyspace
from tests.support.backups import Site
from tests.support.lists import SEARCHES, expected, listed, mixed_tables, row
from tests.support.local_game import LocalGame
from tests.support.redis_server import RedisServer
from tests.support.table import Table

FIELDS_OF_1_0 = ("app", "variant", "status", "reference", "stacked", "created_at", "ended_at", "players", "winners")


@pytest.fixture
def site():
    with RedisServer("--appendfsync", "no") as server:
        yield Site(server.url)


def as_1_0_left_it(site):
    for key in site.store.scan(keyspace.of_any_game("summary")):
        stored = orjson.loads(site.store.call("GET", key))
        for player in stored["players"]:
            player.pop("state", None)
        site.store.call("SET", key, orjson.dumps({name: stored[name] for name in FIELDS_OF_1_0}))
    for pattern in ("index:*:waiting_on:*", "index:*:live:*", "index:*:references"):
        for key in site.store.scan(keyspace.in_shard("?", pattern)):
            site.store.call("DEL", key)
    site.store.call("DEL", LAYOUT_KEY)


def check_every_search(site, tables):
    for search in SEARCHES:
        assert listed(site.referee, search) == expected(tables, search), search


def test_every_search_finds_what_a_look_at_each_game_finds(site, monkeypatch):
    monkeypatch.setattr(game_lists, "_BATCH", 4)
    tables = mixed_tables(site, 60)
    assert all(expected(tables, search) for search in SEARCHES)
    check_every_search(site, tables)


def test_a_row_and_its_indexes_follow_every_step_of_a_game(site):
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


def test_games_stored_by_1_0_are_found_once_they_are_migrated(site):
    tables = mixed_tables(site, 43, substitutes=False)
    as_1_0_left_it(site)
    migrate(site.referee)
    check_every_search(site, tables)


def test_a_damaged_game_from_1_0_is_still_listed_and_does_not_stop_the_migration(site):
    table = Table()
    site.put(table)
    as_1_0_left_it(site)
    site.lose_event(table.id, 2)
    migrate(site.referee)
    [found] = listed(site.referee, Search(player="p0", status=["playing"]))
    assert (found["id"], found["turn"], found["result"]) == (table.id, None, None)


@pytest.mark.parametrize(
    "search",
    [Search(waiting_on="p0"), Search(player="p0", status=["waiting", "playing"]), Search(reference_prefix="cup")],
)
def test_a_rare_game_is_on_the_first_page_however_many_came_later(site, monkeypatch, search):
    monkeypatch.setattr(game_lists, "_MAX_BATCHES", 1)
    [rare] = mixed_tables(site, 1)
    for seed in range(1, 20):
        later = Table(seed=seed, now=read_time(rare.state.created_at) + 1)
        later.rule("abort")
        site.put(later)
    assert find_games(site.referee.log, site.keyring, "default", search, None, 2) == ([row(rare)], None)
