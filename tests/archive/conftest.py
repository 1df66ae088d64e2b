"""Every test that takes `archive_url` or `site` runs on SQLite and on PostgreSQL."""

import pytest

from tests.support.backups import Site
from tests.support.postgres import PostgresServer
from tests.support.redis_server import RedisServer


@pytest.fixture(scope="session")
def postgres():
    with PostgresServer("-F") as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def archive_url(request, tmp_path):
    """Of a database with no tables."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/archive.sqlite3"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def redis_server():
    """What it has written outlives a kill -9 even unsynced."""
    with RedisServer("--appendfsync", "no") as running:
        yield running


@pytest.fixture
def site(redis_server, archive_url):
    site = Site(redis_server.url, archive_url)
    yield site
    site.log.archive.close()
