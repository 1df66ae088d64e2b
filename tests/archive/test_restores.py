"""Whatever times the two stores are put back to, each result is the true one, or the game is named as damaged."""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import count, islice, product

import pytest
from sqlalchemy import delete, insert, select

from rummy import pacing
from rummy.archive.archive_game import ArchiveOutcome
from rummy.archive.tables import metadata
from rummy.ledger.stored import Ledger
from rummy.rules.table.result import result_of
from rummy.stats.tallies import player_tallies
from rummy.store import keyspace
from rummy.store.due import DueSet, games_in
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.exchange import reconnections
from rummy_worker.jobs.ledger import enter_in_ledger
from rummy_worker.jobs.play import play
from tests.support.archived import LONG_AGO, finished, rule, sql
from tests.support.backups import Site
from tests.support.http_game import HttpGame, ok, refused
from tests.support.local_game import LocalGame, once_available
from tests.support.proxy import Proxy
from tests.support.redis_server import RedisServer
from tests.support.service import Api, Worker
from tests.support.staging import refusal
from tests.support.table import Table
from tests.support.waiting import now_ms, wait_until

pytestmark = pytest.mark.slow
on_sqlite = pytest.mark.parametrize("archive_url", ["sqlite"], indirect=True)
DAY_MS = 86_400_000


def copy_redis(site):
    keys = list(set(site.store.scan("rummy:*")))
    return {
        key: dump for key, dump in zip(keys, site.store.batch([("DUMP", key) for key in keys]), strict=True) if dump
    }


def put_back_redis(server, copy):
    """Restarts the server with that data."""
    server.kill()
    with RedisServer("--appendfsync", "no") as other, other.client() as client:
        for key, dump in copy.items():
            client.restore(key, 0, dump)
        other.stop()
        (server.dir / "appendonlydir").rename(other.dir / "replaced")
        (other.dir / "appendonlydir").rename(server.dir / "appendonlydir")
    server.start()


def copy_archive(site):
    database = site.log.archive.in_use()
    return {table: [row._asdict() for row in database.rows(select(table))] for table in metadata.sorted_tables}


def put_back_archive(site, copy):
    def replace_rows(connection):
        for table, rows in copy.items():
            connection.execute(delete(table))
            if rows:
                connection.execute(insert(table), rows)

    site.log.archive.database.engine.run(replace_rows, writes=True)


def enter_what_is_due(site):
    for due_set in DueSet.in_every_shard("ledger"):
        for id in games_in(site.store, due_set, "+inf", -1):
            enter_in_ledger(site.referee, id)


def entries_of(site, id):
    return [entry["type"] for entry in Ledger(site.store, site.keyring, "default", [id]).entries_of(id)]


def assert_commands_name(site, id, tmp_path):
    for command in (["audit"], ["export", tmp_path / "after", "--overwrite"], ["rebuild"]):
        ran = site.run(*command)
        assert ran.exit_code == 1 and re.search(f"Game {id} .*The ledger shows", ran.output), ran.output


def test_a_game_is_copied_at_once_and_leaves_redis_when_its_time_is_up(site, archive_url):
    with Worker(site.url, env={"RUMMY_ARCHIVE_URL": archive_url}):
        recent, old = finished(site, now=now_ms()), finished(site, now=now_ms() - DAY_MS)
        wait_until(lambda: site.game(old.id).archived and site.log.archive.read(recent.id))
        rule(site, recent.id, "void")
        wait_until(lambda: site.log.archive.read(recent.id).game["result"] == "void")
        key = DueSet.of_game("archive", recent.id).key
        wait_until(lambda: float(site.store.call("ZSCORE", key, recent.id)) > now_ms() + DAY_MS / 2)
        assert not site.game(recent.id).archived
    with Worker(site.url, env={"RUMMY_ARCHIVE_URL": archive_url, "RUMMY_ARCHIVE_AFTER": 0}):
        wait_until(lambda: site.game(recent.id).archived)


def test_a_signed_ending_stands_when_redis_is_put_back_under_running_processes(site, archive_url, redis_server):
    env = {"RUMMY_ARCHIVE_URL": archive_url}
    with Worker(site.url, env=env), Api(site.url, env=env) as api, api.client() as client:
        game = HttpGame(client, "points", turn_seconds=600)
        copy = copy_redis(site)
        game.move(0, "drop")
        later = HttpGame(client, "points")
        later.move(0, "drop")
        results = [each.wait_for("finished")["result"] for each in (game, later)]
        wait_until(lambda: site.log.archive.read(game.id) and site.log.archive.read(later.id))

        put_back_redis(redis_server, copy)
        for each, result in zip((game, later), results, strict=True):
            [first] = wait_until(lambda each=each: (reply := each.get()).status_code != 503 and [reply])
            assert ok(first)["result"] == result
        assert refused(game.send(0, "draw_stock")) == (409, "game_over")
        wait_until(lambda: client.get("/v1/players/p1").json().get("wins") == 2)
        ended = {entry["game"]: entry["result"] for entry in ok(client.get("/v1/ledger"))["entries"] if entry["result"]}
        assert ended == {game.id: results[0], later.id: results[1]}
        assert ok(client.get("/v1/games?status=playing"))["games"] == []


@pytest.fixture
def reopened(site, redis_server):
    """A game that ended, in a Redis that was put back to when it was live. Its deadline is long past."""
    table = Table("points", now=LONG_AGO, turn_seconds=30)
    site.put(table)
    assert site.referee.games.load(table.id).state.status == "playing"
    copy, elsewhere = copy_redis(site), Site(site.url, site.env["RUMMY_ARCHIVE_URL"])
    table.move("drop")
    table.score()
    elsewhere.put(table)
    elsewhere.archive()
    elsewhere.log.archive.close()
    site.log.archive.close()
    put_back_redis(redis_server, copy)
    return table


def test_no_clock_runs_in_a_game_that_the_archive_shows_as_ended(site, reopened):
    once_available(lambda: play(site.referee, reopened.id))
    assert site.game(reopened.id).events == reopened.events
    enter_what_is_due(site)
    assert entries_of(site, reopened.id) == ["created", "ended"]


@on_sqlite
@pytest.mark.parametrize("ends_otherwise", [False, True])
def test_with_the_archive_away_clocks_wait_and_later_moves_give_way_to_its_ending(site, reopened, ends_otherwise):
    id, url = reopened.id, site.env["RUMMY_ARCHIVE_URL"]
    sql(url, "ALTER TABLE identity RENAME TO away")
    with pytest.raises(StoreUnavailable, match="Clocks wait"):
        play(site.referee, id)
    rule(site, id, "abort" if ends_otherwise else "note")
    enter_what_is_due(site)

    sql(url, "ALTER TABLE away RENAME TO identity")
    site.referee.catch_up.run(id[0])
    game = site.referee.games.load(id)
    assert game.events == reopened.events and bool(game.damage) == ends_otherwise
    assert site.contents(f"*set-aside*{id}") and not site.contents("*index:default:status:playing")


@pytest.mark.parametrize("archive_url", ["postgresql"], indirect=True)
def test_a_process_is_not_ready_while_a_move_waits_for_a_silent_archive(site, archive_url, postgres):
    site.log.archive.start_using("0")
    with Proxy(postgres.port) as proxy, ThreadPoolExecutor(1) as thread:
        url = archive_url.replace(f":{postgres.port}/", f":{proxy.port}/")
        env = {"RUMMY_ARCHIVE_URL": url, "PGCONNECT_TIMEOUT": 60}
        with Worker(site.url, env=env), Api(site.url, env=env) as api, api.client() as client:
            wait_until(lambda: api.answers("/readyz"))
            game = HttpGame(client, "points")
            proxy.flowing.clear()
            move = thread.submit(game.send, 0, "drop")
            wait_until(lambda: "compares Redis with the archive" in client.get("/readyz").text)
            proxy.point_at(None)
            ok(move.result())
            game.wait_for("finished")
            wait_until(lambda: api.answers("/readyz"))


@on_sqlite
def test_a_read_does_not_queue_for_its_turn_while_others_wait_for_its_catch_up(site, reopened, monkeypatch):
    """The read whose turn it is may be one of them, and then neither would ever go on."""
    others_could_go_on, pace = [], pacing.Pace()
    pace.rest = lambda: others_could_go_on.append(site.referee.catch_up.wait(0))
    monkeypatch.setattr(pacing, "SLICE_SECONDS", 0)
    monkeypatch.setattr(pacing, "_FEW", 0)
    request = copy_context()
    request.run(pacing.current_pace.set, pace)
    pace.slice_ends = 0
    assert request.run(once_available, lambda: site.referee.games.load_whole(reopened.id)).state.ended
    assert set(others_could_go_on) == {True}


@on_sqlite
def test_requests_try_an_archive_that_is_away_once_for_each_break_with_redis(site, archive_url, monkeypatch):
    monkeypatch.setattr("rummy.archive.restore_game._AWAY_SECONDS", 0)
    site.log.archive.start_using("0")
    sql(archive_url, "ALTER TABLE identity RENAME TO away")
    for _ in range(2):
        reconnections.note()
        assert [site.referee.catch_up.run_if_due(shard) for shard in "001"] == [True, False, False]


@on_sqlite
@pytest.mark.parametrize("loss", ["an older archive", "deleted rows"])
def test_a_game_that_the_archive_has_lost_is_damaged_until_a_backup_mends_it(site, archive_url, tmp_path, loss):
    with Api(site.url, env={"RUMMY_ARCHIVE_URL": archive_url}) as api, api.client() as client:
        game, other = HttpGame(client, "points"), finished(site)
        game.move(0, "drop")
        play(site.referee, game.id)
        site.archive()
        copy = copy_archive(site)
        assert game.view()["status"] == "finished"
        rule(site, game.id, "void")
        site.archive()
        backup = site.export(tmp_path / "backup")
        if loss == "an older archive":
            put_back_archive(site, copy)
        else:
            for table, column in (("games", "id"), ("seats", "game"), ("logs", "game")):
                sql(archive_url, f"DELETE FROM {table} WHERE {column} = :id", id=game.id)

        replies = [game.get(), game.get("", 0), game.get("/evidence"), game.get("/verification"), game.rule("note")]
        assert {refused(reply) for reply in replies} == {(409, "log_damaged")}
        assert [row["id"] for row in ok(client.get("/v1/games"))["games"]] == [other.id]
        assert re.search(r"rummy_damaged_logs_total [1-9]", client.get("/metrics").text)
        assert_commands_name(site, game.id, tmp_path)
        assert not site.game(other.id).damage

        assert site.run("import", backup).exit_code == 0
        assert game.view()["result"]["status"] == "void" and site.run("audit").exit_code == 0


@on_sqlite
def test_the_operator_may_give_up_events_that_only_the_ledger_remembers(site, tmp_path):
    table = finished(site)
    site.archive()
    copy, backup = copy_archive(site), site.export(tmp_path / "backup")
    rule(site, table.id, "void")
    site.archive()
    put_back_archive(site, copy)
    assert site.run("import", backup).exit_code == 0
    with refusal("log_damaged"):
        rule(site, table.id)
    assert "1 rolled back" in site.run("import", backup, "--replace-damaged", table.id, "--allow-rollback").output
    assert rule(site, table.id).state.version == len(table.events) + 1 and site.run("audit").exit_code == 0


@on_sqlite
def test_an_older_archive_is_filled_again_from_redis(site, archive_url):
    first, second = finished(site, now=now_ms()), finished(site, now=now_ms())
    assert site.archive(first.id, keep_ms=DAY_MS) == {first.id: ArchiveOutcome.COPIED}
    copy = copy_archive(site)
    assert site.archive(second.id, keep_ms=DAY_MS) == {second.id: ArchiveOutcome.COPIED}
    site.referee.catch_up.run(second.id[0])
    put_back_archive(site, copy)
    with Worker(site.url, env={"RUMMY_ARCHIVE_URL": archive_url}):
        wait_until(lambda: site.log.archive.read(second.id))


@on_sqlite
@pytest.mark.parametrize("copies_since", [1, 3])
def test_a_restored_redis_misses_no_ending_in_an_archive_that_was_once_put_back(site, archive_url, copies_since):
    def end(table):
        table.move("drop")
        table.score()
        site.put(table)
        site.archive(table.id, keep_ms=DAY_MS)

    tables = (Table("points", seed=seed, now=now_ms()) for seed in count())
    live, *others = islice((table for table in tables if table.id[0] == "0"), 5)
    site.log.archive.start_using("0")
    site.put(live)
    empty = copy_archive(site)
    for table in others[:2]:
        end(table)
    site.referee.catch_up.run("0")
    redis_copy = copy_redis(site)

    # The older archive gives the same numbers to other games.
    put_back_archive(site, empty)
    for table in [live, *others[2:]][:copies_since]:
        end(table)
    site.store.on_each_primary("FLUSHALL")
    site.store.batch([("RESTORE", key, 0, dump) for key, dump in redis_copy.items()])
    site.referee.catch_up.run("0")
    assert site.game(live.id).events == live.events


@on_sqlite
def test_archiving_frees_a_full_redis_and_play_resumes(site, archive_url, redis_server):
    live, tables = LocalGame(site.referee), [finished(site, now=now_ms()) for _ in range(20)]
    with redis_server.client() as redis:
        redis.config_set("maxmemory", 1)
        with pytest.raises(StoreUnavailable, match="maxmemory"):
            live.move(0, "draw_stock")
        with Worker(site.url, env={"RUMMY_ARCHIVE_URL": archive_url}):
            wait_until(lambda: list(site.log.game_ids()) == [live.id])
        assert all(site.game(table.id).events == table.events for table in tables)

        # Now with a limit that the ended games alone take Redis past.
        redis.config_set("maxmemory", 0)
        with Worker(site.url, "--queue", "webhooks", env={"RUMMY_ARCHIVE_URL": archive_url}):
            limit = redis.info("memory")["used_memory"] + 700_000
            while redis.info("memory")["used_memory"] < limit + 300_000:
                finished(site, now=now_ms())
            redis.config_set("maxmemory", limit)
            assert once_available(lambda: live.move(0, "draw_stock", key="once")).state.version > 2


@on_sqlite
def test_after_losing_redis_a_void_and_then_an_import_leave_the_tallies_right(site, redis_server, tmp_path):
    voided, kept = (finished(site, players=[{"id": "asha"}, {"id": "ben"}]) for _ in range(2))
    site.archive()
    backup = site.export(tmp_path / "backup")
    put_back_redis(redis_server, {})
    once_available(lambda: rule(site, voided.id, "void"))
    site.run("import", backup)
    with Worker(site.url, env={"RUMMY_ARCHIVE_URL": site.env["RUMMY_ARCHIVE_URL"]}):
        right = {"games": 1, "wins": 1, "aborted": 1}
        wait_until(lambda: right.items() <= (player_tallies(site.store, "default", "ben") or {}).items())
    assert [entries_of(site, each.id) for each in (voided, kept)] == [
        ["created", "ended", "amended"],
        ["created", "ended"],
    ]


@on_sqlite
def test_a_live_move_takes_one_trip_to_redis_and_none_to_the_archive(site, monkeypatch):
    site.archive(finished(site).id)
    game, sent, call = LocalGame(site.referee), [], site.store.call
    card = game.move(0, "draw_stock").events[0]["secret"]["card"]
    monkeypatch.setattr(site.store, "call", lambda *command: sent.append(command) or call(*command))
    monkeypatch.setattr(site.store, "try_batch", None)
    monkeypatch.setattr(site.log.archive.database.engine, "run", None)
    game.move(0, "discard", card)
    assert len(sent) == 1


def tallies_from(games):
    """Each player's games, wins and aborted games, from the results. No player has two games."""
    return {
        seat["id"]: (1, int(seat["place"] == 1), 0) if result["status"] == "finished" else (0, 0, 1)
        for result in filter(None, (result_of(game.state) for game in games))
        for seat in result["standings"]
    }


def stored_tallies(site, players):
    found = filter(None, (player_tallies(site.store, "default", id) for id in players))
    return {each["id"]: (each["games"], each["wins"], each["aborted"]) for each in found}


def busy_run(site, dice, steps):
    """Yields after each random step of players, support staff or workers."""
    tables = []
    for step in range(steps):
        live, ended = ([table for table in tables if table.state.ended == want] for want in (False, True))
        match dice.choice(["create", "create", "end", "end", "rule", "enter", "copy", "drop"]):
            case "create":
                players = [{"id": f"{name} {step}"} for name in ("asha", "ben")]
                tables.append(table := Table("points", players, seed=f"busy {step}", now=now_ms()))
                site.put(table)
            case "end" if live:
                (table := dice.choice(live)).move("drop")
                table.score()
                site.put(table)
            case "rule" if unvoided := [table for table in ended if not site.game(table.id).state.void]:
                rule(site, dice.choice(unvoided).id, dice.choice(["void", "note"]), key=str(step))
            case "enter":
                enter_what_is_due(site)
                if step % 2:  # so that some copies have tallies that lag behind the ledger
                    site.count()
            case "copy":
                site.archive(keep_ms=DAY_MS)
            case "drop" if ended:
                site.archive(*(table.id for table in dice.sample(ended, len(ended) // 2 + 1)))
        yield [table.id for table in tables]


@on_sqlite
def test_every_pairing_of_copies_gives_true_results_or_names_the_damage(site, archive_url):
    dice, redis_copies, archive_copies, ids = random.Random(1), [], [], []
    redis_moments, archive_moments = ([dice.randrange(at, at + 20) for at in range(10, 90, 20)] for _ in range(2))
    site.log.archive.start_using("0")
    for step, ids in enumerate(busy_run(site, dice, 90)):
        if step in redis_moments:
            entries = Ledger(site.store, site.keyring, "default").page(0)
            lengths = {id: site.log.read_in_redis(id).length for id in ids}
            redis_copies.append((copy_redis(site), lengths, {entry["game"]: entry["seq"] for entry in entries}))
        if step in archive_moments:
            archive_copies.append((copy_archive(site), dict(sql(archive_url, "SELECT id, events FROM games"))))
        if step % 7 == 0:
            for shard in keyspace.SHARDS:
                site.referee.catch_up.run(shard)
    final, lost_games, caught_up, counted = {id: site.game(id) for id in ids}, 0, 0, 0
    players = {player.id for game in final.values() for player in game.state.players}

    for (redis_copy, in_redis, in_ledger), (archive_copy, in_archive) in product(redis_copies, archive_copies):
        site.store.on_each_primary("FLUSHALL")
        site.store.batch([("RESTORE", key, 0, dump) for key, dump in redis_copy.items()])
        put_back_archive(site, archive_copy)
        restored = Site(site.url, archive_url)
        longest = {id: max(in_redis.get(id, 0), in_archive.get(id, 0)) for id in ids}
        lost = {id for id in ids if longest[id] < in_ledger.get(id, 0)}
        games = {id: restored.referee.games.load_whole(id) for id in ids if longest[id] or id in lost}
        assert {id for id, game in games.items() if game.damage} == lost
        sound = {id: game for id, game in games.items() if id not in lost}
        assert all(game.events == final[id].events[: longest[id]] for id, game in sound.items())

        audit = restored.run("audit")
        assert (audit.exit_code, set(re.findall(r"Game (\w+) is not sound", audit.output))) == (int(bool(lost)), lost)
        for due_set in DueSet.in_every_shard("ledger"):
            for id in set(games_in(site.store, due_set, "+inf", -1)) - lost:
                enter_in_ledger(restored.referee, id)
        for id, game in sound.items():
            result = result_of(game.state)
            assert entries_of(site, id) == ["created", *["ended"] * bool(result), *["amended"] * bool(game.state.void)]

        # A lost game stays as it was last counted, or is not counted, until a rebuild leaves it out.
        restored.count()
        unknown = {player.id for id in lost for player in final[id].state.players}
        right = tallies_from(sound.values())
        assert stored_tallies(site, players - unknown) == right
        assert restored.run("rebuild").exit_code == int(bool(lost))
        assert stored_tallies(site, players) == right
        restored.log.archive.close()
        counted += len(right)
        lost_games += len(lost)
        caught_up += sum(0 < in_redis.get(id, 0) < longest[id] for id in sound)
    assert lost_games and caught_up and counted
