import socket
import subprocess
import sys

import pytest

from tests.support.redis_server import RedisServer
from tests.support.service import RUMMY, SECRET, Worker, environment
from tests.support.waiting import free_port

PROGRAMS = {"worker": (sys.executable, "-m", "rummy_worker"), "wsgi": (sys.executable, "-m", "rummy.wsgi")}
every_process = pytest.mark.parametrize("process", ["serve", "api", "worker", "wsgi"])


@pytest.fixture
def refusal(tmp_path):
    """Runs a command that must fail, and returns its one line."""

    def run(name, *args, **env):
        argv, env = [*PROGRAMS.get(name, (*RUMMY, name)), *map(str, args)], environment({"RUMMY_PORT": 0} | env)
        done = subprocess.run(argv, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert (done.returncode, done.stdout) == (3 if name == "wsgi" else 1, ""), done.stderr
        assert done.stderr.count("\n") == 1, done.stderr
        assert not list(tmp_path.glob("*/run/*.pid"))
        return done.stderr

    return run


def test_a_busy_port_is_named(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is already in use" in refusal("serve", "--port", port)


@pytest.mark.parametrize(
    ("command", "variable"),
    [*((name, "RUMMY_REDIS_URL") for name in ("serve", "api", "worker", "wsgi")), ("serve", "RUMMY_QUEUE_URL")],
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


@every_process
def test_a_redis_that_could_lose_a_move_is_refused(refusal, process):
    with RedisServer("--appendonly", "no") as server:
        line = refusal(process, RUMMY_SECRET=SECRET, RUMMY_REDIS_URL=server.url)
    assert "Give it appendonly yes, or set RUMMY_ACCEPT_DATA_LOSS=true" in line


@every_process
def test_a_short_secret_is_refused_and_not_repeated(refusal, process):
    line = refusal(process, RUMMY_SECRET="hunter2")
    assert "RUMMY_SECRET is under 24 characters" in line
    assert "hunter2" not in line


@pytest.mark.parametrize(("name", "way_out"), [("secret", "RUMMY_RETIRED_SECRETS"), ("api-key", "Delete the file")])
def test_a_short_secret_or_key_in_the_data_directory_is_refused(refusal, tmp_path, name, way_out):
    (tmp_path / name).write_text("hunter2")
    line = refusal("serve", "--data-dir", tmp_path)
    assert f"{name} is under 24 characters" in line
    assert way_out in line


def test_no_secret_is_made_for_a_directory_that_was_used_with_one_from_the_environment(refusal, tmp_path):
    (tmp_path / "redis").mkdir()
    assert "RUMMY_SECRET, which is now unset" in refusal("serve", "--data-dir", tmp_path)
    assert not (tmp_path / "secret").exists()


def test_a_gunicorn_of_the_users_own_stops_at_a_refusal(tmp_path):
    argv = [sys.executable, "-m", "gunicorn", "--bind", "127.0.0.1:0", "--no-control-socket", "rummy.wsgi:app"]
    done = subprocess.run(argv, env=environment(), cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 3
    assert "Error: RUMMY_SECRET is not set" in done.stderr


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
