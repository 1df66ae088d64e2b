import re
import threading

import pytest

from rummy.backup import rebuild as deriving
from rummy.game_lists import find_games
from rummy.listing.search import Search
from rummy.rules.table.times import read_time
from rummy.stats.generations import Generation, current_generation
from rummy.stats.tallies import player_tallies
from rummy.store import due, keyspace
from rummy.store.due import DueSet
from rummy.webhooks.messages import move_cursor
from tests.support.backups import Site
from tests.support.local_game import due_time
from tests.support.redis_sets import ClusterSet
from tests.support.table import Table

DERIVED = ("*:summary:*", "*:index:*", "*:due:play:app:*", "*:tally:*", "*:leads:*")


def dropped(seed):
    table = Table("points", seed=seed)
    table.draw_and_throw()
    table.move("drop")
    table.score()
    return table


@pytest.fixture
def tables():
    played_out = Table("points", seed=2, app="other").play_out()
    return [dropped(0), dropped(1), played_out, Table("pool", 3, seed=3, turn_seconds=30)]


@pytest.fixture
def site(redis_server, tables):
    site = Site(redis_server.url)
    for table in tables:
        site.put(table)
    site.count()
    return site


def derived(site):
    stored = (each for pattern in DERIVED for each in site.contents(pattern).items())
    found = {re.sub(r":stats:\w+", "", key): value for key, value in sorted(stored)}
    # A ranking's scores depend on the order of counting, and only choose which pairs to score.
    return {key: set(value[::2]) if ":leads:scores" in key else value for key, value in found.items()}


def rebuild(site):
    result = site.run("rebuild")
    assert result.exit_code == 0, result.output
    return result


def test_everything_derived_comes_back_from_the_logs_alone(site):
    before = derived(site)
    assert all(site.contents(pattern) for pattern in DERIVED)
    for key in site.contents():
        if not any(kept in key for kept in (":log:", ":head:", ":layout")):
            site.store.call("DEL", key)
    for _ in range(2):
        assert rebuild(site).stdout == "Rebuilt from 4 games. Stale entries removed: 0.\n"
        assert derived(site) == before


def test_what_no_log_accounts_for_is_removed(site, tables):
    before, id = derived(site), tables[0].id
    index, ghost = keyspace.in_shard(id[0], "index"), id[0] * 24
    generation = current_generation(site.store, "default")
    site.store.batch(
        [
            ("ZADD", f"{index}:default:all", 1, ghost, 1, "junk", 1, id),
            ("ZADD", f"{index}:default:player:{keyspace.digest('stranger')}", 1, id),
            ("ZADD", f"{index}:other:all", 1, id),
            ("ZADD", f"{DueSet.of_game(due.PLAY, id).key}:app:default", 1, id, 1, ghost),
            ("SET", f"{index}:default:status:waiting", "junk"),
            ("SET", keyspace.of_game(id, "summary"), "junk"),
            ("HINCRBY", generation.key(f"tally:player:{keyspace.digest('p0')}"), "points:wins", 7),
            ("ZADD", Generation("gone", "old").key("tally:board:all"), -9, "stranger"),
            ("HINCRBY", generation.key("leads:app"), "junk", 1),
        ]
    )
    assert "removed: 5." in rebuild(site).stdout
    assert derived(site) == before


def test_a_damaged_game_stays_listed_and_a_vanished_one_is_named(site, tables):
    damaged, vanished, _, live = (table.id for table in tables)
    site.lose_event(damaged, 3)
    site.store.call("DEL", keyspace.of_game(vanished, "log"), keyspace.of_game(vanished, "head"))
    result = site.run("rebuild")
    assert result.exit_code == 1
    assert f"{damaged} is damaged. Event 3" in result.stderr
    assert f"{vanished} was listed, but its log is gone" in result.stderr
    assert {game["id"] for game in find_games(site.referee.log, site.keyring, "default", Search(), None, 9)[0]} == {
        damaged,
        live,
    }
    assert player_tallies(site.store, "default", "p0") is None
    assert player_tallies(site.store, "other", "p0")["games"] == 1


def test_a_game_that_only_the_ledger_remembers_is_named(site, tables):
    lost = tables[0].id
    site.store.call("DEL", *site.contents(f"*:{lost}"))
    result = site.run("rebuild")
    assert result.exit_code == 1
    assert f"Game {lost} is damaged. The ledger shows" in result.stderr
    assert player_tallies(site.store, "default", "p0")["games"] == 1


def test_under_the_wrong_secret_it_touches_nothing(site):
    before = site.contents()
    assert "another secret" in site.run("rebuild", secret="another-secret-0123456789abcdef0123456789").stderr
    assert site.contents() == before


def test_webhooks_are_due_again_only_where_some_were_left_unsent(site, tables):
    move_cursor(site.store, tables[0].id, 4)
    move_cursor(site.store, tables[1].id, len(tables[1].events))
    rebuild(site)
    assert [members[0].decode() for members in site.contents("*:due:webhooks").values()] == [tables[0].id]


def test_a_move_made_between_its_read_and_its_write_is_not_undone(site, tables, monkeypatch):
    live, read_cursor = tables[3], deriving.read_cursor

    def move_meanwhile(store, id):
        if id == live.id and live.state.turn.number == 1:
            live.now += 5000
            live.draw_and_throw()
            site.put(live)
        return read_cursor(store, id)

    monkeypatch.setattr(deriving, "read_cursor", move_meanwhile)
    rebuild(site)
    assert live.state.turn.number == 2
    assert due_time(site.store, site.game(live.id)) == read_time(live.state.turn.deadline)


@pytest.mark.slow
def test_games_that_end_while_it_runs_are_counted_once(site):
    def play():
        for seed in range(10, 70):
            site.put(dropped(seed))
            site.count()

    playing = threading.Thread(target=play)
    playing.start()
    while playing.is_alive():
        rebuild(site)
    assert player_tallies(site.store, "default", "p0")["wins"] == 62


@pytest.mark.slow
def test_a_backup_is_restored_repaired_and_rebuilt_on_a_cluster(site, tables, tmp_path):
    backup = site.export(tmp_path / "backup")
    with ClusterSet() as servers:
        cluster = Site(servers.url)
        assert cluster.run("import", backup).exit_code == 0
        cluster.lose_event(tables[0].id, 3)
        assert cluster.run("import", backup, "--replace-damaged", tables[0].id).exit_code == 0
        for _ in range(2):
            rebuild(cluster)
        assert derived(cluster) == derived(site)
        assert "4 already there" in site.run("import", cluster.export(tmp_path / "again")).stdout
