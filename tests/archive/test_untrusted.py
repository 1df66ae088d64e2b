"""The database is trusted no more than Redis is."""

import shutil
import zlib

import pytest

from rummy.archive.archive_game import ArchiveOutcome
from rummy.game_lists import find_games
from rummy.listing.search import Search
from rummy.stats.tallies import player_tallies
from rummy.store.redis.connection import StoreUnavailable
from tests.support.archived import finished, rule, sql
from tests.support.backups import Site
from tests.support.forged_store import StoredLog
from tests.support.redis_server import RedisServer
from tests.support.staging import refusal

EDITS = [
    "UPDATE games SET app = 'another' WHERE id = :id",
    "UPDATE games SET result = 'void' WHERE id = :id",
    "UPDATE games SET ended_at = ended_at + 1 WHERE id = :id",
    "UPDATE games SET summary = :junk WHERE id = :id",
    "DELETE FROM games WHERE id = :id",
    "UPDATE seats SET net = net + 1 WHERE game = :id",
    "UPDATE seats SET player = 'thief' WHERE game = :id AND seat = 1",
    "DELETE FROM seats WHERE game = :id AND seat = 0",
    "UPDATE logs SET entries = :junk WHERE game = :id",
    "UPDATE logs SET entries = :edited WHERE game = :id",
    "UPDATE logs SET entries = :cut WHERE game = :id",
    "UPDATE logs SET entries = :empty WHERE game = :id",
    "UPDATE logs SET head = :empty WHERE game = :id",
    "UPDATE logs SET entries = (SELECT entries FROM logs WHERE game = :other) WHERE game = :id",
    "UPDATE logs SET attempts = :empty WHERE game = :id",
    "UPDATE logs SET attempts = :edited WHERE game = :id",
    "DELETE FROM logs WHERE game = :id",
]
# SQLite lets any column hold any type.
SQLITE_EDITS = [
    "UPDATE logs SET entries = entries || 'x' WHERE game = :id",
    "UPDATE logs SET head = 7, mac = 1.5, attempts = 'text' WHERE game = :id",
    "UPDATE games SET app = :junk, rounds = 'many' WHERE id = :id",
]


def forge(url, edit, id, other=None):
    lines = zlib.decompress(sql(url, "SELECT entries FROM logs WHERE game = :id", id=id)[0][0])
    edited, cut = lines.replace(b'"winners":[1]', b'"winners":[0]'), lines.rpartition(b"\n")[0]
    assert edited != lines
    forged = {"edited": zlib.compress(edited), "cut": zlib.compress(cut), "junk": b"\xff" * 99, "empty": b""}
    sql(url, edit, id=id, other=other, **forged)


def test_an_edited_row_reads_as_a_damaged_log_and_a_backup_repairs_it(site, archive_url, tmp_path):
    edits = EDITS + SQLITE_EDITS * archive_url.startswith("sqlite")
    other, tables = finished(site), {edit: finished(site) for edit in edits}
    assert set(site.archive().values()) == {ArchiveOutcome.ARCHIVED}
    backup = site.export(tmp_path / "backup")
    for edit, table in tables.items():
        assert not site.referee.games.load(table.id).damage
        forge(archive_url, edit, table.id, other.id)
        game = site.referee.games.load(table.id)
        assert game.damage and game.state.app == "default", edit
        with refusal("log_damaged"):
            rule(site, table.id)
    assert not site.game(other.id).damage
    assert find_games(site.log, site.keyring, "another", Search(), None, 50)[0] == []
    assert find_games(site.log, site.keyring, "default", Search(player="thief"), None, 50)[0] == []
    audit = site.run("audit")
    assert (audit.exit_code, audit.output.count("is not sound. First")) == (1, len(edits))

    repair = site.run("import", backup, *(f"--replace-damaged={table.id}" for table in tables.values()))
    assert repair.exit_code == 0, repair.output
    assert list(site.archive().values()) == [ArchiveOutcome.ARCHIVED] * len(edits)
    site.count()
    for table in tables.values():
        assert (game := site.game(table.id)).archived and not game.damage and game.events == table.events
        assert player_tallies(site.store, "default", table.state.players[1].id)["wins"] == 1


def test_edited_columns_are_repaired_from_the_log_with_no_backup(site, archive_url):
    table = finished(site)
    site.archive()
    sql(archive_url, "UPDATE seats SET net = 1000")
    assert site.run("archive", "--restore", "--game", table.id).exit_code == 0
    assert site.archive() == {table.id: ArchiveOutcome.ARCHIVED}
    assert sql(archive_url, "SELECT net FROM seats ORDER BY seat") == [(-20,), (20,)]


def test_redis_keeps_a_game_whose_copy_does_not_read_back(site, archive_url, monkeypatch):
    table, database = finished(site), site.log.archive.start_using("0")
    write = database.write
    with monkeypatch.context() as patch:
        patch.setattr(database, "write", lambda *args: write(*args) or forge(archive_url, EDITS[9], table.id))
        assert site.archive() == {table.id: ArchiveOutcome.MISCOPIED}
    assert not (game := site.game(table.id)).archived and not game.damage
    assert site.archive() == {table.id: ArchiveOutcome.ARCHIVED}


def test_a_damaged_log_stays_in_redis_and_holds_up_no_other(site):
    damaged, sound = finished(site), finished(site)
    StoredLog(site.store, damaged.id).edit(2, seat=1)
    result = site.run("archive")
    assert result.exit_code == 1 and f"Game {damaged.id} has a damaged log." in result.output
    assert [site.game(table.id).archived for table in (damaged, sound)] == [False, True]


def test_a_redis_that_has_lost_events_does_not_overwrite_them_in_the_archive(site, archive_url):
    table = finished(site)
    ruled = rule(site, table.id)
    site.archive()
    with RedisServer("--appendfsync", "no") as older:
        behind = Site(older.url)
        behind.put(table)
        sql(archive_url, "UPDATE seats SET net = 1000")
        assert Site(older.url, archive_url).archive() == {table.id: ArchiveOutcome.ARCHIVED}
    assert site.game(table.id).head == ruled.head


@pytest.mark.parametrize("archive_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("replaced", [False, True])
def test_no_game_is_moved_into_a_file_that_was_removed_while_it_was_open(site, replaced):
    finished(site)
    site.archive()
    table, file = finished(site), site.log.archive.file
    away = file.rename(f"{file}.away")
    if replaced:
        shutil.copy(away, file)
    with pytest.raises(StoreUnavailable):
        site.archive()
    assert site.log.read_in_redis(table.id).exists
    away.replace(file)
    assert site.archive() == {table.id: ArchiveOutcome.ARCHIVED}


@pytest.mark.parametrize("name", ["a\0b'); DROP TABLE games; --", "आशा %s :id"])
def test_a_players_id_stays_text(site, name):
    table = finished(site, players=[{"id": name}, {"id": "ben"}])
    assert site.archive() == {table.id: ArchiveOutcome.ARCHIVED}
    [row], _ = find_games(site.log, site.keyring, "default", Search(player=name), None, 5)
    assert row["players"][0]["id"] == name
