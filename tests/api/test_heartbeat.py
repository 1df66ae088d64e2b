"""An API process's heartbeat. What the clocks make of it is in tests/worker."""

import errno
from dataclasses import replace

from rummy.api.app import create_app
from rummy.api.heartbeat import stop_heartbeat
from rummy.store import keyspace, outages
from tests.support.local_game import open_referee
from tests.support.waiting import wait_until


def test_heartbeats_go_on_after_an_error_that_nothing_expects(redis_server, monkeypatch, tmp_path):
    referee, errors = open_referee(redis_server.url), []

    def disk_problem(data_dir):
        if errors and data_dir == tmp_path:
            raise errors.pop()

    def newest():
        return outages.read_heartbeats(referee.store).newest

    monkeypatch.setattr(outages, "disk_problem", disk_problem)
    referee.store.call("SET", keyspace.worker_heartbeat("games"), 1)
    app = create_app(replace(referee.settings, redis_url=redis_server.url, data_dir=tmp_path))
    errors.append(OSError(errno.EIO, "Input/output error"))
    wait_until(lambda: not errors)
    last = newest()
    wait_until(lambda: newest() > last)
    stop_heartbeat(app)
