import pytest

from rummy.archive.archive import sqlite_url
from tests.support.archived import finished
from tests.support.backups import Site
from tests.support.redis_sets import ask
from tests.support.service import Worker
from tests.support.waiting import wait_until


@pytest.mark.slow
def test_a_worker_that_starts_while_redis_refuses_writes_waits_and_then_archives(redis_server, tmp_path):
    site = Site(redis_server.url, sqlite_url(tmp_path / "archive.sqlite3"))
    table = finished(site)
    ask(redis_server, "CONFIG", "SET", "min-replicas-to-write", 1)
    with Worker(site.url, env=site.env) as worker:
        worker.wait_for_output("The store is unavailable")
        ask(redis_server, "CONFIG", "SET", "min-replicas-to-write", 0)
        wait_until(lambda: site.game(table.id).archived)
        assert worker.process.poll() is None and "alembic" not in worker.output
    site.log.archive.close()
