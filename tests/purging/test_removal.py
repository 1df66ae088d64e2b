"""A purge ends with nothing left, whatever happens on the way, and nothing brings the game back."""

import csv
import itertools
from contextlib import suppress

import pytest

from rummy.archive.restore_game import bring_back
from rummy.ledger.purges import remove_again
from rummy.ledger.stored import Ledger
from rummy.purging.purge_games import purge_player
from rummy.rules.table.refusal import Refusal
from rummy.stats.counter import LedgerCounter, count_skipped
from rummy.stats.generations import Generation, next_key
from rummy.stats.tallies import player_tallies
from tests.archive.test_every_step import before_step
from tests.support.archived import finished, rule, sql
from tests.support.backups import Site
from tests.support.purging import purge, remove_purged, run_workers, traces
from tests.support.redis_server import RedisServer
from tests.support.table import Table

on_sqlite = pytest.mark.parametrize("archive_url", ["sqlite"], indirect=True)
_names = (f"erased-{number}-" for number in itertools.count())


def counted_game(site, *, in_redis=True):
    """A game in the archive, and perhaps in Redis too, against a player who has other games."""
    table = finished(site, players=[{"id": next(_names)}, {"id": "regular"}])
    site.count()
    site.archive(table.id, keep_ms=2**50 if in_redis else 0)
    assert "seats" in traces(site, table.state.players[0].id)
    return table


def types_of(site, table):
    return [entry["type"] for entry in Ledger(site.store, site.keyring, "default", [table.id]).entries_of(table.id)]


def assert_gone(site, table, others=0):
    assert traces(site, table.state.players[0].id) == [] and not site.contents(f"*{table.id}*")
    assert types_of(site, table)[-1] == "purged" and types_of(site, table).count("purged") == 1
    assert (player_tallies(site.store, "default", "regular") or {"games": 0})["games"] == others
    assert count_skipped(site.store) == 0


@pytest.mark.slow
def test_a_purge_is_cut_short_at_each_step(site, archive_url, monkeypatch):
    counted_game(site)
    doomed = Site(site.url, archive_url)
    for each in (site, doomed):  # which takes a hundred steps, and has its own tests
        monkeypatch.setattr(each.referee.catch_up, "run", lambda shard: None)

    def crash():
        raise KeyboardInterrupt

    for number in itertools.count():
        table = counted_game(site)
        only_sql = not site.log.archive.file  # the steps in Redis are the same with either database
        with before_step(doomed, number, crash, only_sql) as happened, suppress(KeyboardInterrupt):
            purge(doomed, table.id)
            LedgerCounter.of_app(doomed.log, doomed.keyring, "default").count_page(now=0)
            remove_purged(doomed)
        if "purged" not in types_of(site, table):
            assert not site.game(table.id).damage
            purge(site, table.id)
        run_workers(site)
        assert_gone(site, table, others=1)
        if not happened:
            break
    doomed.log.archive.close()


@on_sqlite
def test_only_an_ended_game_of_the_app_is_purged(site):
    live, elsewhere, not_entered = Table(seed="live"), finished(site, app="other"), finished(site)
    site.put(live)
    assert purge(site, live.id, elsewhere.id, not_entered.id, "0" * 24, "nonsense") == [not_entered.id]
    assert types_of(site, not_entered) == ["created", "ended", "purged"]
    run_workers(site)
    assert site.game(live.id).events == live.events and site.game(elsewhere.id).events == elsewhere.events


@on_sqlite
def test_a_game_is_removed_only_on_the_ledgers_word_and_once_it_has_been_taken_out_of_the_counts(site):
    kept, table = counted_game(site), counted_game(site)
    purge(site, table.id)
    remove_again(site.store, "default", [kept.id, table.id])
    remove_purged(site)
    assert site.log.read(table.id).exists
    run_workers(site)
    assert_gone(site, table, others=1)
    assert site.game(kept.id).events == kept.events


@on_sqlite
def test_a_cached_game_takes_no_ruling_once_another_process_has_purged_it(site, archive_url):
    table, other = counted_game(site), Site(site.url, archive_url)
    rule(site, table.id)
    purge(other, table.id)
    with pytest.raises(Refusal, match="purged"):
        rule(site, table.id, key="another")
    other.log.archive.close()


@on_sqlite
@pytest.mark.parametrize("fault", ["damaged", "lost", "set aside"])
def test_a_game_is_purged_whatever_became_of_its_log(site, archive_url, fault):
    counted_game(site)
    table = counted_game(site, in_redis=fault != "lost")
    if fault == "damaged":
        site.lose_event(table.id, 2)
    elif fault == "lost":
        sql(archive_url, "DELETE FROM logs WHERE game = :id", id=table.id)
    else:
        assert site.log.set_aside(site.game(table.id), now=1)
    assert purge(site, table.id) == [table.id]
    run_workers(site)
    assert_gone(site, table, others=1)
    assert site.run("audit").exit_code == 0


@on_sqlite
@pytest.mark.parametrize("fault", ["put back", "unreadable", "lost"])
def test_a_players_purge_finds_an_amended_game_whose_archived_log_is_damaged(site, archive_url, fault):
    table = counted_game(site, in_redis=False)
    for name in ("games", "logs"):
        sql(archive_url, f"CREATE TABLE old_{name} AS SELECT * FROM {name}")
    rule(site, table.id, "void")
    site.count()
    site.archive(table.id)
    for name in ("games", "logs"):
        if fault == "put back":
            sql(archive_url, f"REPLACE INTO {name} SELECT * FROM old_{name}")
        sql(archive_url, f"DROP TABLE old_{name}")
    if fault != "put back":
        sql(archive_url, "DELETE FROM logs" if fault == "lost" else "UPDATE logs SET entries = x'00'")
    assert site.game(table.id).damage

    assert purge_player(site.referee, "default", table.state.players[0].id) == 1
    run_workers(site)
    assert_gone(site, table)


@on_sqlite
def test_a_players_purge_names_a_game_that_it_had_to_leave(site):
    table = finished(site)
    site.lose_event(table.id, 2)
    with pytest.raises(Refusal, match="log_damaged") as refused:
        purge_player(site.referee, "default", table.state.players[0].id)
    assert table.id in refused.value.detail


@on_sqlite
def test_a_rebuild_that_was_killed_keeps_nothing_of_the_game(site):
    table, abandoned = counted_game(site), Generation.new("default")
    site.store.call("SET", next_key("default"), abandoned.name)
    LedgerCounter(site.log, site.keyring, abandoned).count_page(now=0)
    purge(site, table.id)
    run_workers(site)
    assert_gone(site, table)


@on_sqlite
def test_a_game_that_a_slow_ruling_brings_back_during_its_removal_is_removed_again(site, monkeypatch):
    table, database = counted_game(site, in_redis=False), site.log.archive.database
    delete = database.delete
    monkeypatch.setattr(database, "delete", lambda ids: bring_back(site.log, site.keyring, table.id) or delete(ids))
    purge(site, table.id)
    run_workers(site)
    assert site.log.read_in_redis(table.id).exists
    site.archive()
    run_workers(site)
    assert_gone(site, table)


def test_an_archive_that_is_put_back_brings_no_game_back(site, archive_url):
    kept, table = counted_game(site, in_redis=False), counted_game(site, in_redis=False)
    tables = ("games", "seats", "logs", "copies")
    for name in tables:
        sql(archive_url, f"CREATE TABLE old_{name} AS SELECT * FROM {name}")
    purge(site, table.id)
    run_workers(site)
    for name in tables:
        for statement in ("DELETE FROM {0}", "INSERT INTO {0} SELECT * FROM old_{0}", "DROP TABLE old_{0}"):
            sql(archive_url, statement.format(name))

    restarted = Site(site.url, archive_url)
    assert restarted.referee.games.load(table.id).purged and "seats" in traces(site, table.state.players[0].id)
    restarted.log.archive.close()
    run_workers(site)
    assert_gone(site, table, others=1)
    assert site.game(kept.id).events == kept.events


@on_sqlite
def test_an_older_backup_brings_no_game_back_and_a_newer_one_carries_the_purge(site, tmp_path):
    _, table = counted_game(site), counted_game(site)
    older = site.export(tmp_path / "older")
    purge(site, table.id)
    run_workers(site)
    for flags in ([], ["--replace-damaged", table.id, "--allow-rollback"]):
        result = site.run("import", older, *flags)
        assert result.exit_code == 0 and "1 left out, since the ledger has purged" in result.output
    assert_gone(site, table, others=1)

    with RedisServer("--appendfsync", "no") as server:
        other = Site(server.url)
        for backup in (older, site.export(tmp_path / "newer")):
            assert other.run("import", backup).exit_code == 0
            run_workers(other)
        assert_gone(other, table, others=1)


@on_sqlite
def test_a_backup_that_is_made_during_a_purge_has_it(site, tmp_path, monkeypatch):
    _, table = counted_game(site), counted_game(site)

    def purge_meanwhile(*_):
        purge(site, table.id)
        run_workers(site)
        return []

    monkeypatch.setattr("rummy.backup.export.compare_with_ledgers", purge_meanwhile)
    with RedisServer("--appendfsync", "no") as server:
        other = Site(server.url)
        assert other.run("import", site.export(tmp_path / "backup")).exit_code == 0
        run_workers(other)
        assert_gone(other, table, others=1)
        assert other.run("audit").exit_code == 0


@on_sqlite
def test_the_commands_list_a_purged_game_and_still_catch_a_deleted_one(site, archive_url, tmp_path):
    hidden, removed, waiting = (counted_game(site, in_redis=False) for _ in range(3))
    purge(site, removed.id)
    run_workers(site)
    purge(site, waiting.id)
    audit = site.run("audit")
    assert audit.exit_code == 0 and "Games purged: 2" in audit.output and "1 game: 1 sound" in audit.output
    site.run("audit", "--output", tmp_path / "report.csv")
    rows = {row["game"]: row["status"] for row in csv.DictReader((tmp_path / "report.csv").read_text().splitlines())}
    assert rows == {hidden.id: "finished", removed.id: "purged", waiting.id: "purged"}
    assert waiting.state.players[0].id not in site.export(tmp_path / "backup").read_text()
    assert site.run("rebuild").exit_code == 0

    for name, column in (("games", "id"), ("logs", "game"), ("seats", "game")):
        sql(archive_url, f"DELETE FROM {name} WHERE {column} = :id", id=hidden.id)
    audit = site.run("audit")
    assert audit.exit_code == 1 and f"Game {hidden.id} is not sound" in audit.output
