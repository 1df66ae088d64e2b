import socket
import sys

import pytest

from tests.support.redis_server import RedisServer
from tests.support.service import SECRET, Worker, run_rummy
from tests.support.waiting import free_port


@pytest.fixture
def refusal(tmp_path):
    """Runs a command that must fail, and returns its one line."""

    def run(*args, **env):
        done = run_rummy(*args, env={"RUMMY_PORT": 0} | env, cwd=tmp_path)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
        assert not list(tmp_path.glob("*/run/*.pid"))
        return done.stderr

    return run


def test_a_busy_port_is_named(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is already in use" in refusal("serve", "--port", port)


@pytest.mark.parametrize(
    ("command", "variable"), [("serve", "RUMMY_REDIS_URL"), ("api", "RUMMY_REDIS_URL"), ("serve", "RUMMY_QUEUE_URL")]
)
def test_an_unreachable_redis_is_named_without_its_password(refusal, command, variable):
    port = free_port()
    line = refusal(command, RUMMY_SECRET=SECRET, **{variable: f"redis://:hunter2@127.0.0.1:{port}"})
    assert variable in line
    assert str(port) in line
    assert "hunter2" not in line


@pytest.mark.parametrize(
    ("args", "env", "words"),
    [
        (["serve"], {"RUMMY_WORKERS": "many"}, "RUMMY_WORKERS must be a whole number"),
        (["serve", "--port", "99999"], {}, "--port must be a whole number from 0 to 65535"),
        (["serve"], {"RUMMY_REDIS_URL": "localhost:6379"}, "RUMMY_REDIS_URL must look like"),
        (["serve", "--data-dir", sys.executable], {}, "as the data directory"),
        (["api"], {"RUMMY_REDIS_URL": "unix:///nowhere"}, "Set RUMMY_SECRET"),
        (["api"], {"RUMMY_SECRET": SECRET}, "Set RUMMY_REDIS_URL"),
        (["keys", "list"], {}, "holds no games"),
    ],
)
def test_a_bad_setting_is_named(refusal, args, env, words):
    assert words in refusal(*args, **env)


def test_a_private_redis_that_cannot_read_its_files_says_why_and_leaves_them(refusal, tmp_path):
    manifest = tmp_path / "rummy-data/redis/appendonlydir/appendonly.aof.manifest"
    manifest.parent.mkdir(parents=True)
    manifest.write_text("not a manifest\n")
    (tmp_path / "rummy-data/secret").write_text(SECRET)
    line = refusal("serve")
    assert "The private Redis exited with status 1" in line
    assert "manifest" in line
    assert manifest.read_text() == "not a manifest\n"


def test_a_child_that_cannot_start_stops_the_service(refusal, tmp_path):
    broken = tmp_path / "broken/rummy_worker"
    broken.mkdir(parents=True)
    (broken / "__init__.py").write_text("raise SystemExit(3)")
    assert "process exited with status 3 as it started" in refusal("serve", PYTHONPATH=broken.parent)


def test_a_redis_user_who_may_not_use_rqs_keys_is_refused_by_the_service_and_by_a_worker(refusal):
    with RedisServer() as server, server.client() as redis:
        redis.execute_command("ACL", "SETUSER", "rummy", "on", ">pw", "~rummy:*", "&*", "+@all")
        url = f"unix://rummy:pw@{server.socket}"
        assert "permission to use rq's keys" in refusal("serve", RUMMY_REDIS_URL=url)
        with Worker(url) as worker:
            assert worker.process.wait(60) == 1
            assert "permission to use rq's keys" in worker.output
