"""Stores of releases 1.0 and 1.1 migrate whole. Never edit their fixtures, or record them again.

In `fixtures/leads-1/`, release 1.0 counted 46 games of a small club. `redis.ndjson` puts back the leads that it stored,
without the games, and `leads.ndjson` has every lead that it then gave.
"""

import json
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path

import orjson
import pytest

from rummy import migrations
from rummy.archive.startup_check import check_archive
from rummy.game_lists import every_match
from rummy.ledger.stored import Ledger, ledger_key
from rummy.listing.search import ENDED, Search
from rummy.migrations import LAYOUT_KEY, LOCK_KEY, migrate
from rummy.migrations.layout_2 import migrate_to_layout_2
from rummy.reports.leads import SignCounts, score
from rummy.reports.signs import find_chances
from rummy.stats.counter import count_skipped
from rummy.stats.leads import find_leads
from rummy.stats.tallies import is_bot, leaderboard, player_tallies
from rummy.store import due, keyspace
from tests.support.archived import rule
from tests.support.backups import Site
from tests.support.http_game import ok
from tests.support.local_game import due_time
from tests.support.purging import purge, run_workers
from tests.support.recorded_store import ANSWERS, FACTS, FOLDER, GAMES, load, run_commands
from tests.support.redis_server import RedisServer
from tests.support.service import SECRET, Api, Worker, run_rummy
from tests.support.signs import solve_each_game_once  # noqa: F401
from tests.support.table import Table

APP = "cards-club"
FORMAT_1 = json.loads((FOLDER.with_name("format-1") / "facts.json").read_bytes())
OLD_KEYS = ("*}:tally:*", "*}:leads:*", "*:games", "*:counting", "*:counted:*", "*:backfilled", "*:due:play")
OLD_KEYS += ("*:leads:pair:*", "*:leads:events:*", "*:leads:ranking*", "*:archive:waiting", "*:swept", "*:migrating")


@pytest.fixture
def redis_server():
    with RedisServer("--appendfsync", "no") as running:
        yield running


@pytest.fixture
def site(redis_server, tmp_path):
    """Release 1.1's store, not yet migrated."""
    site = Site(redis_server.url, load(redis_server.url, tmp_path)["RUMMY_ARCHIVE_URL"], FACTS["secret"])
    yield site
    site.log.archive.close()


def older_site(redis_server, name, archive_url=""):
    run_commands(redis_server.url, FOLDER.with_name(name) / "redis.ndjson")
    return Site(redis_server.url, archive_url, FORMAT_1["secret"])


def as_json(value):
    return orjson.loads(orjson.dumps(value))


def stats(site, app=APP):
    site.count()
    players = [player_tallies(site.store, app, row["id"]) for row in leaderboard(site.store, app, None, 100)]
    return as_json({"players": players, "leads": find_leads(site.store, app, None, 0, 100)})


def rebuilt(site):
    result = site.run("rebuild")
    assert result.exit_code == 0, result.output
    return stats(site)


def assert_as_in_1_1(site):
    found = stats(site)
    assert found["players"] == [ANSWERS[APP, f"/v1/players/{player['id']}"] for player in found["players"]] != []
    assert found["leads"] == ANSWERS[APP, "/v1/leads?min_score=0"]["leads"] != []
    assert Ledger(site.store, site.keyring, APP).size == len(ANSWERS[APP, "/v1/ledger?limit=100"]["entries"])
    assert [key for pattern in OLD_KEYS for key in site.store.scan(pattern)] == []
    assert count_skipped(site.store) == 0


def only_fields_of(old, new):
    """Returns `new` without the fields that later releases added."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: only_fields_of(old[name], new.get(name)) for name in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(only_fields_of, old, new))
    return new


@pytest.mark.slow
def test_a_server_migrates_a_store_of_1_1_as_it_starts_and_gives_the_same_answers(redis_server, tmp_path):
    with Api(redis_server.url, env=load(redis_server.url, tmp_path)) as api:
        assert "Migrating the store to layout 2" in api.output and "now has layout 2" in api.output
        for (app, path), answer in ANSWERS.items():
            if path.startswith(("/v1/players", "/v1/leaderboard", "/v1/leads", "/v1/games?", "/v1/ledger")):
                with api.client(FACTS["api_keys"][app]) as client:
                    if path.startswith("/v1/leaderboard"):  # 1.1 also ranked those who had finished no game
                        answer = {"players": [row for row in answer["players"] if row["games"]]}
                    assert only_fields_of(answer, ok(client.get(path))) == answer, path
        with api.client(FACTS["api_keys"][APP]) as client:
            for row in ok(client.get("/v1/games?limit=100"))["games"]:
                assert row["result"] == ok(client.get(f"/v1/games/{row['id']}"))["result"]
        api.restart()
        assert api.output.count("now has layout") <= 1


def test_the_counts_of_1_1_are_kept_without_a_recount_and_take_late_rulings(site, monkeypatch):
    monkeypatch.setattr("rummy.migrations.layout_2.recount", None)
    migrate(site.referee)
    assert_as_in_1_1(site)
    before = stats(site)
    for name in ("archived_pool", "archived_adjusted", "adjusted_in_both"):
        rule(site, GAMES[name]["id"], "void")
    assert stats(site) == rebuilt(site) != before


def test_the_leaderboard_of_1_1_gains_its_bots_and_loses_those_who_finished_no_game(site, monkeypatch):
    monkeypatch.setattr("rummy.migrations.layout_2.recount", None)
    migrate(site.referee)
    site.count()
    board = leaderboard(site.store, "cards-club", "points", 100)
    assert [row["id"] for row in board if row["bot"]] == ["house"]
    assert "di" not in [row["id"] for row in board]
    rebuilt(site)
    assert leaderboard(site.store, "cards-club", "points", 100) == board


def test_a_bot_of_1_1_is_marked_until_its_last_game_as_one_is_purged(site):
    assert check_archive(site.log) == []
    games = [row["id"] for row in every_match(site.log, site.keyring, APP, Search("house", ENDED))]
    migrate(site.referee)
    as_human, as_bot = (
        Table("points", [{"id": "asha"}, {"id": "house", **bot}], app=APP, seed=seed).play_out()
        for seed, bot in enumerate([{}, {"bot": "easy"}])
    )
    site.put(as_human)
    site.put(as_bot)
    site.count()
    for ids, is_marked in (([as_bot.id], True), (games, False)):
        assert purge(site, *ids, app=APP)
        site.count()
        assert is_bot(site.store, APP, "house") == is_marked
        run_workers(site)
        assert is_bot(site.store, APP, "house") == is_marked
    assert player_tallies(site.store, APP, "house")["games"] == 1
    assert stats(site) == rebuilt(site)


def test_a_game_that_1_1_had_yet_to_count_or_to_count_again_is_counted_once(site):
    table = Table("points", [{"id": "asha"}, {"id": "bo"}], app=APP).play_out()
    site.put(table)
    site.store.call("DEL", LAYOUT_KEY)
    rule(site, GAMES["adjusted_in_both"]["id"], "void")
    migrate(site.referee)
    assert stats(site) == rebuilt(site)


@pytest.mark.parametrize(
    ("command", "key", "args"),
    [
        pytest.param("HSET", "counting", ["recounted_to", ""], id="a rebuild was cut short"),
        pytest.param("DEL", "leads:games", [], id="the leads lack a game"),
        pytest.param("HSET", "tally:games", [GAMES["adjusted_in_both"]["id"], "junk"], id="a mark is junk"),
        pytest.param("HSET", "tally:games", ["ab" * 12, "junk"], id="a lost game's mark is junk"),
        pytest.param("SET", "tally:games", ["junk"], id="a key has the wrong type"),
    ],
)
def test_counts_that_1_1_left_incomplete_are_made_again(site, command, key, args):
    site.store.call("DEL", keyspace.of_app(APP, "leads:app"))
    site.store.call(command, keyspace.of_app(APP, key), *args)
    migrate(site.referee)
    assert_as_in_1_1(site)


@pytest.mark.slow
def test_a_migration_that_is_cut_short_at_any_step_is_finished_by_the_next(site, tmp_path):
    for steps in count(1, 3):
        site.store.call("FLUSHALL")
        run_commands(site.url, FOLDER / "redis.ndjson")
        done = len(list(islice(migrate_to_layout_2(site.referee), steps)))
        migrate(site.referee)
        assert_as_in_1_1(site)
        if done < steps:
            break
    assert steps > 20


@pytest.mark.slow
def test_a_process_that_is_killed_half_way_is_followed_by_one_that_finishes(site):
    env = site.env | {"RUMMY_SECRET": FACTS["secret"]}
    with Worker(site.url, env=env, program=(sys.executable, Path(__file__).with_name("stalling_worker.py"))) as worker:
        worker.wait_for_output("Stalled")
        assert worker.stop(signal.SIGKILL) == -signal.SIGKILL
    assert site.contents("*:stats:kept:*") and not site.contents(LAYOUT_KEY)
    site.store.call("PEXPIRE", LOCK_KEY, 100, "XX")  # shortens the wait, but only for a lock that would run out
    with Api(site.url, env=env) as api:
        assert "now has layout 2" in api.output
    assert_as_in_1_1(site)


@pytest.mark.parametrize("steps", [1, 20, 40])
def test_a_slow_process_changes_nothing_that_a_quicker_one_has_migrated(site, steps):
    slow = migrate_to_layout_2(site.referee)
    list(islice(slow, steps))
    migrate(site.referee)
    rule(site, GAMES["adjusted_in_both"]["id"], "void")
    before = stats(site)
    list(slow)
    assert stats(site) == before == rebuilt(site)


def test_of_processes_that_start_together_one_migrates_even_after_another_was_killed(site, monkeypatch):
    runs = []
    monkeypatch.setattr(migrations, "migrate_to_layout_2", lambda each: runs.append(1) or migrate_to_layout_2(each))
    site.store.call("SET", LOCK_KEY, 1, "PX", 200)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(migrate, [site.referee] * 4))
    assert runs == [1]
    assert_as_in_1_1(site)


def test_an_app_with_a_damaged_ledger_keeps_its_counts_and_stops_no_other(site):
    site.store.call("HSET", ledger_key(APP), "head", "junk")
    migrate(site.referee)
    for app in (APP, "default"):
        assert player_tallies(site.store, app, "asha") == ANSWERS[app, "/v1/players/asha"]


def test_it_waits_for_the_workers_of_the_earlier_release_to_stop(site):
    site.store.call("SET", "rummy:{workers}:tallies", 1)
    before, steps = site.contents(), migrate_to_layout_2(site.referee)
    assert "waiting" in next(steps) and "waiting" in next(steps) and site.contents() == before
    site.store.call("DEL", "rummy:{workers}:tallies")
    assert "waiting" not in next(steps)


@pytest.mark.slow
def test_every_process_refuses_a_later_layout_in_one_line(redis_server):
    site = Site(redis_server.url)
    site.store.call("SET", LAYOUT_KEY, migrations.LAYOUT + 1)
    env = {"RUMMY_REDIS_URL": site.url, "RUMMY_SECRET": SECRET, "RUMMY_ACCEPT_DATA_LOSS": "true", "RUMMY_PORT": "0"}
    line = "Error: This store has layout 3, and this release knows only up to 2. Run the later release.\n"
    for command in ("api", "audit"):
        refused = run_rummy(command, env=env)
        assert (refused.returncode != 0, refused.stderr) == (True, line)
    with Worker(site.url) as worker:
        assert (worker.process.wait(60), worker.output) == (1, line)
    assert [*site.contents()] == [LAYOUT_KEY]


def test_games_of_1_0_are_entered_and_keep_their_counts_and_can_be_voided(redis_server):
    site, games, rest = older_site(redis_server, "format-1"), FORMAT_1["games"], SignCounts()
    migrate(site.referee)
    ended = [entry["game"] for entry in Ledger(site.store, site.keyring, APP).page(0) if entry["type"] == "ended"]
    assert sorted(ended) == sorted(game["id"] for game in games.values())
    assert FORMAT_1["tallies"].items() <= player_tallies(site.store, APP, "p0").items()
    assert count_skipped(site.store) == 0

    rule(site, games["deals"]["id"], "void")
    for variant in games.keys() - {"deals"}:
        rest.add(find_chances(site.game(games[variant]["id"]).events))
    found = stats(site)
    assert {tuple(lead["players"]): (lead["score"], lead["games"]) for lead in found["leads"]} == {
        pair: (round(score(rest.findings(pair)), 2), counts["games"]) for pair, counts in rest.pairs.items()
    }
    assert rebuilt(site) == found


def test_a_damaged_game_that_1_0_counted_is_not_counted_again_once_it_is_restored(redis_server):
    site, id = older_site(redis_server, "format-1"), FORMAT_1["games"]["deals"]["id"]
    site.lose_event(id, 3)
    migrate(site.referee)
    before = stats(site)
    restored = site.run("import", FOLDER.with_name("format-1") / "backup.ndjson", "--replace-damaged", id)
    assert restored.exit_code == 0, restored.output
    assert stats(site) == before == rebuilt(site)


def test_a_live_game_of_1_0_leaves_the_due_set_that_all_apps_shared(redis_server):
    site, table = Site(redis_server.url), Table(turn_seconds=30)
    site.put(table)
    own, deadline = due.DueSet.of_game(due.PLAY, table.id, "default"), due_time(site.store, site.game(table.id))
    site.store.call("RENAME", own.key, keyspace.in_shard(own.shard, "due:play"))
    site.store.call("DEL", LAYOUT_KEY, own.apps_key)
    migrate(site.referee)
    assert due.due_apps(site.store, due.PLAY, [own.shard], deadline) == {own.shard: {"default": deadline}}


def test_the_first_archive_keeps_its_counts(redis_server, tmp_path):
    file = shutil.copy(FOLDER.with_name("archive-1") / "archive.sqlite3", tmp_path)
    site = older_site(redis_server, "archive-1", f"sqlite:///{file}")
    migrate(site.referee)
    kept = stats(site)
    assert FORMAT_1["tallies"].items() <= player_tallies(site.store, APP, "p0").items()
    assert rebuilt(site) == kept
    site.log.archive.close()


def test_the_leads_of_1_0_give_the_same_answers_and_go_on_growing(redis_server):
    site = older_site(redis_server, "leads-1")
    leads = [json.loads(line) for line in (FOLDER.with_name("leads-1") / "leads.ndjson").read_bytes().splitlines()]
    migrate(site.referee)
    assert stats(site, "default")["leads"] == leads
    for player in {id for lead in leads for id in lead["players"]}:
        found = find_leads(site.store, "default", player, 0, 100)
        assert as_json(found) == [lead for lead in leads if player in lead["players"]]
    assert [key for pattern in OLD_KEYS for key in site.store.scan(pattern)] == []

    site.put(Table("points", [{"id": id} for id in leads[0]["players"]]).play_out())
    assert stats(site, "default")["leads"][0]["games"] == leads[0]["games"] + 1
