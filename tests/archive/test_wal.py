"""The SQLite archive is one file, and a write-ahead log is applied only to the file that it was written for."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from rummy.settings import Settings, SetupError
from rummy.startup import check_start
from tests.support.archived import finished
from tests.support.backups import Site
from tests.support.http_game import HttpGame
from tests.support.service import SECRET, Service
from tests.support.waiting import wait_until


def site_on(redis_server, file):
    return Site(redis_server.url, f"sqlite:///{file}")


def start(redis_server, file):
    settings = Settings(
        redis_url=redis_server.url, archive_url=f"sqlite:///{file}", secret=SECRET, accept_data_loss=True
    )
    check_start(settings, pytest.fail)


def archive_one(site):
    finished(site)
    site.archive()


def games_in(file):
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return database.execute("SELECT count(*) FROM games").fetchone()[0]


@pytest.fixture
def crashed(redis_server, tmp_path):
    """A folder with an archive of two games, and a log of two more, as a crash during a long query leaves them.

    Beside it are copies: `older` has one game, and `vacuumed` the same two on other pages.
    """
    file, folder = tmp_path / "archive.sqlite3", tmp_path / "crashed"
    site = site_on(redis_server, file)
    archive_one(site)
    shutil.copy(file, tmp_path / "older")
    archive_one(site)
    with closing(sqlite3.connect(file, isolation_level=None)) as analyst:
        analyst.execute("VACUUM INTO ?", [str(tmp_path / "vacuumed")])
        analyst.execute("BEGIN")
        analyst.execute("SELECT count(*) FROM games").fetchall()
        archive_one(site)
        archive_one(site)
        folder.mkdir()
        for name in (file.name, f"{file.name}-wal"):
            shutil.copy(tmp_path / name, folder)
    site.log.archive.close()
    assert games_in(shutil.copy(folder / file.name, tmp_path / "without-its-log")) == 2
    return folder / file.name


def test_between_writes_the_file_alone_has_every_game(redis_server, tmp_path):
    site = site_on(redis_server, tmp_path / "archive.sqlite3")
    archive_one(site)
    archive_one(site)
    assert (tmp_path / "archive.sqlite3-wal").stat().st_size == 0
    assert games_in(shutil.copy(tmp_path / "archive.sqlite3", tmp_path / "copy")) == 2
    site.log.archive.close()


def test_after_a_crash_the_log_is_applied_to_its_own_file(redis_server, crashed):
    start(redis_server, crashed)
    assert games_in(crashed) == 4


@pytest.mark.parametrize(("copy", "games"), [("older", 1), ("vacuumed", 2)])
def test_it_is_not_applied_to_a_copy_that_is_put_in_the_files_place(redis_server, crashed, tmp_path, copy, games):
    shutil.copyfile(tmp_path / copy, crashed)
    with pytest.raises(SetupError, match="-wal was written for another file"):
        start(redis_server, crashed)
    crashed.with_name("archive.sqlite3-wal").unlink()
    start(redis_server, crashed)
    assert games_in(crashed) == games


def test_a_log_whose_file_was_moved_away_is_not_thrown_away(redis_server, crashed):
    crashed.unlink()
    redis_server.client().flushall()
    with pytest.raises(SetupError, match="put its own file back"):
        start(redis_server, crashed)


@pytest.mark.slow
def test_a_clean_stop_leaves_one_file():
    with Service(env={"RUMMY_ARCHIVE_AFTER": 0}) as service, service.client() as client:
        game = HttpGame(client, "points")
        game.move(0, "drop")
        redis = Site(service.redis_url).log
        wait_until(lambda: redis.missing([game.id]), timeout=120, what="the game to leave Redis")
        assert game.view()["status"] == "finished"
        assert service.stop() == 0
        [file] = service.data_dir.glob("archive.sqlite3*")
        assert games_in(file) == 1
