"""A process starts only with the archive that its Redis has used."""

import subprocess
import sys
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from rummy.archive import migrations, tables
from rummy.archive.inventory import every_game
from rummy.archive.startup_check import check_archive
from rummy.ledger.stored import Ledger
from rummy.listing.search import Search
from rummy.settings import Settings, SetupError
from rummy.stats.tallies import player_tallies
from rummy.store.due import count_failing
from rummy.store.redis.connection import StoreUnavailable
from tests.support.archived import finished, sql
from tests.support.backups import Site
from tests.support.lists import listed, row
from tests.support.postgres import PASSWORD
from tests.support.proxy import Proxy
from tests.support.redis_server import RedisServer
from tests.support.service import Api, Worker
from tests.support.waiting import now_ms, wait_until


def test_the_migrations_make_the_tables_that_the_code_expects(site):
    def differences(connection):
        context = MigrationContext.configure(connection, opts={"version_table": migrations.VERSION_TABLE})
        return compare_metadata(context, tables.metadata)

    assert site.log.archive.start_using("0").engine.run(differences, writes=False) == []
    assert ScriptDirectory(Path(migrations.__file__).parent).get_heads() == [migrations.LATEST]


def test_until_a_game_is_archived_any_archive_or_none_will_do(site):
    finished(site)
    assert check_archive(site.log) == check_archive(Site(site.url).log) == []
    assert site.game("0" * 24) is None and site.log.archive.id_in_redis() is None


def test_afterwards_a_process_with_none_or_with_another_is_refused(site, tmp_path):
    table, other_url = finished(site), f"sqlite:///{tmp_path}/other.sqlite3"
    site.archive()
    assert check_archive(site.log) == []
    with pytest.raises(SetupError, match="Set RUMMY_ARCHIVE_URL"):
        check_archive(Site(site.url).log)
    with pytest.raises(SetupError, match="there is none at"):
        check_archive(Site(site.url, other_url).log)
    Site(site.url, other_url).log.archive.database.upgrade(create=True)
    with pytest.raises(SetupError, match="names another"):
        check_archive(Site(site.url, other_url).log)
    # One that was already running fails, and does not say that there is no such game.
    for url in ("", other_url):
        with pytest.raises(StoreUnavailable, match="RUMMY_ARCHIVE_URL"):
            Site(site.url, url).game(table.id)


@pytest.mark.parametrize("archive_url", ["sqlite"], indirect=True)
def test_the_api_the_worker_and_the_commands_all_refuse(site):
    finished(site)
    site.archive()
    result = Site(site.url).run("audit")
    assert result.exit_code == 1 and "Set RUMMY_ARCHIVE_URL" in result.output
    for process in (Api(site.url), Worker(site.url)):
        ran = subprocess.run(process.argv, env=process.env, capture_output=True, text=True, timeout=120)
        process.close()
        assert ran.returncode == 1 and "Set RUMMY_ARCHIVE_URL" in ran.stderr


def test_an_archive_from_a_later_release_is_refused(site, archive_url):
    site.log.archive.start_using("0")
    sql(archive_url, "UPDATE archive_version SET version_num = 'later'")
    with pytest.raises(SetupError, match="later release"):
        check_archive(site.log)


def test_a_new_redis_finds_the_games_of_its_archive_and_a_rebuild_counts_them(site, archive_url):
    table = finished(site)
    site.archive()
    with RedisServer("--appendfsync", "no") as server:
        new = Site(server.url, archive_url)
        assert check_archive(new.log) == []
        assert new.game(table.id).events == table.events
        assert new.run("rebuild").exit_code == 0
        assert player_tallies(new.store, "default", table.state.players[1].id)["wins"] == 1
        assert Ledger(new.store, new.keyring, "default").size == 2


@pytest.mark.parametrize("archive_url", ["postgresql"], indirect=True)
def test_a_new_redis_started_while_the_database_is_away_waits_for_it_and_denies_no_game(site, archive_url, postgres):
    table = finished(site)
    site.archive()
    site.store.on_each_primary("FLUSHALL")
    with Proxy(None) as proxy:
        new = Site(site.url, archive_url.replace(f":{postgres.port}/", f":{proxy.port}/"))
        assert len(check_archive(new.log)) == 1
        for read in (lambda: new.game(table.id), lambda: listed(new.referee, Search()), lambda: [*every_game(new.log)]):
            with pytest.raises(StoreUnavailable):
                read()
        proxy.point_at(postgres.port)
        assert new.game(table.id).events == table.events
        new.log.archive.close()


def test_a_process_whose_redis_comes_back_empty_still_finds_the_archived_games(site):
    assert listed(site.referee, Search()) == []
    table = finished(site)
    site.archive()
    site.store.on_each_primary("FLUSHALL")
    assert listed(site.referee, Search()) == [row(table)]


def test_a_database_that_is_away_or_refuses_gets_a_warning_with_no_password(redis_server, postgres):
    with Proxy(None) as closed:
        for url in (postgres.url(port=closed.port), postgres.url().replace(PASSWORD, f"{PASSWORD}-mistyped")):
            [warning] = check_archive(Site(redis_server.url, url).log)
            assert "The archive is unavailable" in warning and PASSWORD not in warning


def test_archiving_that_waits_for_the_database_is_counted_as_failing(redis_server):
    site = Site(redis_server.url)
    finished(site)
    with Proxy(None) as closed:
        env = {"RUMMY_ARCHIVE_URL": f"postgresql://rummy@127.0.0.1:{closed.port}/rummy"}
        with Worker(site.url, "--queue", "tallies", env=env):
            wait_until(lambda: count_failing(site.store, "archive", now_ms()) == 1)


@pytest.mark.parametrize("url", ["mysql://u:hunter2@127.0.0.1/d", "sqlite:///", "sqlite:///:memory:"])
def test_a_url_that_cannot_be_used_is_refused_and_not_quoted(url):
    with pytest.raises(SetupError, match="RUMMY_ARCHIVE_URL") as raised:
        Settings.from_env({"RUMMY_ARCHIVE_URL": url})
    assert "hunter2" not in str(raised.value)


def test_a_process_that_has_not_used_an_archive_has_not_loaded_its_libraries():
    code = (
        "import sys, rummy.api.app, rummy.cli.serve, rummy_worker.main;"
        "print({'sqlalchemy', 'alembic', 'psycopg'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
