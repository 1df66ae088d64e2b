"""`rummy archive`, and the other commands over an archive."""

import re
from pathlib import Path

from rummy.archive.archive import RESTORING, id_key
from rummy.archive.archive_game import ArchiveOutcome
from rummy.archive.inventory import every_game
from rummy.archive.startup_check import check_archive
from rummy.store import due
from rummy.store.attempts import attempts_of
from rummy.store.due import DueSet
from tests.support.archived import finished, refuse_a_move, rule, sql
from tests.support.backups import Site, read_records
from tests.support.local_game import LocalGame
from tests.support.redis_server import RedisServer

MANUAL = Path(__file__).parents[2] / "docs/storage.md"


def test_only_games_whose_last_event_is_old_enough_are_moved(site):
    old, ruled_on, live = finished(site), finished(site), LocalGame(site.referee)
    rule(site, ruled_on.id)
    site.env["RUMMY_ARCHIVE_AFTER"] = "3600"
    assert "Archived 1 game." in site.run("archive").output
    assert [site.game(each.id).archived for each in (old, ruled_on, live)] == [True, False, False]


def test_a_game_waits_until_its_webhooks_are_queued(site):
    table = finished(site)
    site.store.call("ZADD", DueSet.of_game(due.WEBHOOKS, table.id).key, 0, table.id)
    result = site.run("archive")
    assert result.exit_code == 0 and "Left 1 game for later" in result.output
    site.store.call("DEL", DueSet.of_game(due.WEBHOOKS, table.id).key)
    assert "Archived 1 game." in site.run("archive").output


def test_restore_brings_everything_back_and_redis_then_needs_no_archive(site):
    tables = [finished(site) for _ in range(5)]
    site.count()
    patterns = ("*:log:*", "*:head:*", "*:attempts:*", "*:summary:*", "*:index:*", "*:tally:player:*")
    before = [site.contents(pattern) for pattern in patterns]
    assert "Archived 5 games." in site.run("archive").output
    assert not site.contents("*:log:*") and not site.contents("*:index:*")
    assert "Brought back 5 games." in site.run("archive", "--restore").output
    assert [site.contents(pattern) for pattern in patterns] == before

    assert check_archive(site.log) == []
    alone = Site(site.url)
    assert alone.run("audit").exit_code == 0 and alone.game(tables[0].id).events == tables[0].events
    assert "Archived 5 games." in site.run("archive").output
    assert site.contents(patterns[-1]) == before[-1]


def test_no_game_leaves_redis_during_a_restore(site):
    table = finished(site)
    site.store.call("SET", id_key(table.id[0]), site.log.archive.start_using("0").id + RESTORING)
    assert site.archive() == {table.id: ArchiveOutcome.BUSY}


def test_a_backup_is_the_same_wherever_the_games_are_and_imports_over_them(site, tmp_path):
    def games_in(backup):
        return sorted((record for record in read_records(backup) if record["kind"] == "game"), key=lambda r: r["game"])

    tables = [finished(site) for _ in range(4)]
    before = site.export(tmp_path / "before")
    site.archive(*(table.id for table in tables[1:]))
    after = site.export(tmp_path / "after")
    assert games_in(after) == games_in(before) and len(games_in(after)) == 4
    assert "Games: 4 already there." in site.run("import", after).output
    assert site.game(tables[1].id).archived

    with RedisServer("--appendfsync", "no") as server:
        elsewhere = Site(server.url)
        assert elsewhere.run("import", after).exit_code == 0
        ruled = rule(elsewhere, tables[1].id)
        refuse_a_move(elsewhere, tables[2].id, 1)
        assert "1 extended" in site.run("import", elsewhere.export(tmp_path / "later")).output
    assert site.game(tables[1].id).head == ruled.head
    assert len(attempts_of(site.log, tables[2].id, [0, 1])) == 2


def test_a_game_that_comes_back_during_a_scan_is_not_missed(site):
    live, table = LocalGame(site.referee), finished(site)
    site.archive()
    scan = every_game(site.log)
    assert next(scan) == live.id
    rule(site, table.id)
    assert list(scan) == [table.id]


def test_commands_do_nothing_under_another_secret(site, tmp_path):
    finished(site)
    site.archive()
    result = site.run("export", tmp_path / "backup", secret="another-secret-0123456789abcdef0123456789")
    assert result.exit_code == 1 and "another secret" in result.output


def test_the_manuals_query_gives_each_players_results(site, archive_url):
    for _ in range(3):
        voided = finished(site, players=[{"id": "asha"}, {"id": "ben"}], app="shop")
    rule(site, voided.id, "void")
    site.archive()
    query = re.search(r"```sql\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    assert sql(archive_url, query) == [("ben", 2, 2, 40), ("asha", 2, 0, -40)]
