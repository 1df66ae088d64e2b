from rummy.archive.archive import sqlite_url
from tests.support.redis_sets import ask
from tests.support.service import Worker
from tests.support.waiting import wait_until


def test_a_worker_that_starts_while_redis_refuses_writes_waits_and_then_schedules_archiving(redis_server, tmp_path):
    ask(redis_server, "CONFIG", "SET", "min-replicas-to-write", 1)
    with Worker(redis_server.url, env={"RUMMY_ARCHIVE_URL": sqlite_url(tmp_path / "archive.sqlite3")}) as worker:
        worker.wait_for_output("The store is unavailable")
        ask(redis_server, "CONFIG", "SET", "min-replicas-to-write", 0)
        wait_until(lambda: len(ask(redis_server, "KEYS", "*:due:archive")) == 16)
        assert worker.process.poll() is None
