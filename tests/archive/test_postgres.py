"""PostgreSQL as people run it: with few rights, behind a pooler, over a bad network and through a failover."""

import os
from concurrent.futures import ThreadPoolExecutor
from secrets import token_hex
from urllib.parse import quote

import psycopg
import pytest

from rummy.archive import engines
from rummy.archive.startup_check import check_archive
from rummy.settings import Settings, SetupError
from rummy.store.redis.connection import StoreUnavailable
from tests.support.archived import finished
from tests.support.backups import Site
from tests.support.postgres import PASSWORD, PGBOUNCER, PgBouncer
from tests.support.proxy import Proxy

pytestmark = pytest.mark.slow


def administer(postgres, statement):
    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        connection.execute(statement)


@pytest.fixture
def database(postgres):
    """The name of an empty database."""
    name = f"db_{token_hex(4)}"
    administer(postgres, f"CREATE DATABASE {name}")
    return name


@pytest.fixture
def open_site(redis_server):
    sites = []

    def open_site(url):
        sites.append(Site(redis_server.url, Settings.from_env({"RUMMY_ARCHIVE_URL": url}).archive_url))
        return sites[-1]

    yield open_site
    for site in sites:
        site.log.archive.close()


def url_of(port, database, login=f"rummy:{PASSWORD}"):
    return f"postgresql://{login}@127.0.0.1:{port}/{database}"


def archive_one(site):
    table = finished(site, players=[{"id": "आशा"}, {"id": "bo"}])
    site.archive()
    assert site.log.missing([table.id]) and site.game(table.id).events == table.events
    return table


def test_a_user_who_may_not_make_the_tables_is_refused_at_the_start(postgres, database, open_site):
    administer(postgres, f"CREATE USER {database} PASSWORD 'x'")
    with psycopg.connect(url_of(postgres.port, database), autocommit=True) as connection:
        connection.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")  # as it is from PostgreSQL 15 on
        site = open_site(url_of(postgres.port, database, f"{database}:x"))
        with pytest.raises(SetupError, match=r"permission denied for schema public.*needs CREATE"):
            check_archive(site.log)
        connection.execute(f"GRANT CREATE ON SCHEMA public TO {database}")
    assert check_archive(site.log) == []
    archive_one(site)


def test_a_latin1_database_is_refused_at_the_start(postgres, open_site):
    administer(postgres, "CREATE DATABASE latin1 ENCODING 'LATIN1' TEMPLATE template0")
    result = open_site(url_of(postgres.port, "latin1")).run("audit")
    assert result.exit_code == 1 and "has the encoding LATIN1" in result.stderr


@pytest.mark.parametrize(("configured", "used"), [("off", "on"), ("remote_apply", "remote_apply")])
def test_a_write_waits_for_the_disk_whatever_the_servers_default(postgres, database, open_site, configured, used):
    administer(postgres, f"ALTER DATABASE {database} SET synchronous_commit = {configured}")
    engine = open_site(url_of(postgres.port, database)).log.archive.database.engine
    assert engine.run(lambda each: each.exec_driver_sql("SHOW synchronous_commit").scalar(), writes=True) == used


@pytest.mark.skipif(not (PGBOUNCER or os.environ.get("CI")), reason="PgBouncer is not installed")
def test_behind_pgbouncer_every_read_works_and_no_setting_reaches_another_client(postgres, database, open_site):
    with PgBouncer(postgres, database, sessions=1) as pooler:
        site = open_site(pooler.url)
        assert check_archive(site.log) == []
        table = archive_one(site)
        with ThreadPoolExecutor(4) as threads:
            assert all(threads.map(site.log.archive.read, [table.id] * 200))
        with psycopg.connect(pooler.url) as other:
            assert other.execute("SHOW statement_timeout").fetchone() == ("0",)
            assert other.execute("SELECT count(*) FROM pg_prepared_statements").fetchone() == (0,)


def test_a_connection_that_goes_silent_times_out_and_the_next_try_has_a_new_one(
    postgres, database, open_site, monkeypatch
):
    with Proxy(postgres.port) as proxy:
        site = open_site(url_of(proxy.port, database))
        table = archive_one(site)

        def go_silent(connection):
            monkeypatch.setattr(engines._TimedConnection, "timeout", 0.3)
            proxy.flowing.clear()
            connection.exec_driver_sql("SELECT 1")

        with pytest.raises(StoreUnavailable, match="stopped answering"):
            site.log.archive.database._run(go_silent, writes=True)
        monkeypatch.undo()
        proxy.flowing.set()
        assert site.log.archive.read(table.id)
        archive_one(site)


def test_a_connection_that_was_opened_while_the_server_was_read_only_is_replaced(postgres, database, open_site):
    table = archive_one(open_site(url_of(postgres.port, database)))
    administer(postgres, f"ALTER DATABASE {database} SET default_transaction_read_only = on")
    site = open_site(url_of(postgres.port, database))
    assert site.log.archive.read(table.id)
    administer(postgres, f"ALTER DATABASE {database} RESET default_transaction_read_only")
    with pytest.raises(StoreUnavailable, match="read-only"):
        archive_one(site)
    archive_one(site)


@pytest.mark.parametrize(
    "form",
    [
        "postgres://rummy:{password}@127.0.0.1:{closed},127.0.0.1:{port}/{name}",
        "postgresql://rummy:{password}@{socket}:{port}/{name}",
        "postgresql:///{name}?host={socket}&port={port}&user=rummy&password={password}&application_name=a@b@c",
        "host=127.0.0.1 port={port} dbname={name} user=rummy password='{password}'",
    ],
)
def test_whatever_psql_takes_will_do(postgres, database, open_site, form):
    with Proxy(None) as closed:
        socket = quote(str(postgres.dir), safe="")
        site = open_site(
            form.format(password=PASSWORD, closed=closed.port, port=postgres.port, name=database, socket=socket)
        )
        assert check_archive(site.log) == []
        archive_one(site)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://u:x@hunter2@127.0.0.1/d",
        "postgresql://u:hunter2/x@127.0.0.1/d",
        "postgresql://u:hunter2%@127.0.0.1/d",
    ],
)
def test_a_password_that_breaks_the_url_is_not_quoted(open_site, url):
    with pytest.raises(SetupError, match="RUMMY_ARCHIVE_URL") as raised:
        check_archive(open_site(url).log)
    assert "hunter2" not in str(raised.value)
