import http.client
import json
import signal
import socket
import subprocess
import sys

import pytest

from tests.support.redis_server import RedisServer
from tests.support.service import Api

GAME = {"variant": "deals", "players": [{"id": "asha"}, {"id": "ben"}]}


@pytest.fixture(scope="module")
def api():
    env = {"RUMMY_LOG_LEVEL": "debug", "RUMMY_CORS_ORIGINS": "https://app.example"}
    with RedisServer() as server, Api(server.url, env=env) as running:
        yield running


@pytest.mark.parametrize(
    ("request_text", "status", "code"),
    [
        ("GET /v1/games?token=hush and more HTTP/1.1\r\n\r\n", 400, "bad_request"),
        ("/v1/games?token=hush\r\n\r\n", 400, "bad_request"),
        ("GET / HTTP/1.1\r\nHost: a\r\nAuthorization : Bearer hush\r\n\r\n", 400, "bad_request"),
        (f"GET /v1/games?token=hush{'a' * 9000} HTTP/1.1\r\nHost: a\r\n\r\n", 414, "too_large"),
        (f"GET /?token=hush HTTP/1.1\r\nHost: a\r\nCookie: {'a' * 9000}\r\n\r\n", 431, "too_large"),
    ],
    ids=["space in the URL", "no method", "space in a header's name", "long URL", "long header"],
)
def test_a_request_that_is_not_http_gets_a_problem_and_its_token_is_not_logged(api, request_text, status, code):
    with socket.create_connection(("127.0.0.1", api.port), timeout=60) as connection:
        connection.sendall(request_text.encode())
        reply = http.client.HTTPResponse(connection)
        reply.begin()
        body = reply.read().decode()
    assert (reply.status, reply.getheader("Content-Type")) == (status, "application/problem+json")
    assert json.loads(body).items() >= {"status": status, "code": code}.items()
    assert reply.getheader("Access-Control-Allow-Origin") == "*"
    assert "hush" not in body + api.output
    assert "could not be read" in api.output


def test_every_line_of_the_log_is_json(api):
    assert {"at", "level", "message"} <= set.intersection(*(set(json.loads(line)) for line in api.output.splitlines()))


def test_the_master_imports_neither_redis_nor_flask_before_the_workers_are_patched():
    check = (
        "import sys, rummy.server.gunicorn_master, rummy.server.gunicorn_worker, rummy.cli.main; print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout.split()
    assert "gunicorn" in modules
    assert not {"redis", "flask", "urllib3"} & set(modules)


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGINT])
def test_stopping_ends_open_streams_properly_and_hangs_up_idle_connections(api, sent):
    if api.process.poll() is not None:
        api.start()
    with api.client() as idle, api.client() as watcher:
        game = idle.post("/v1/games", json=GAME).json()
        with watcher.stream("GET", f"/v1/games/{game['id']}/stream") as stream:
            lines = stream.iter_lines()
            assert next(line for line in lines if line.startswith("id:")) == "id: 1"
            assert api.stop(sent) == 0
            list(lines)  # A stream that was cut, rather than ended, raises here.
    assert "still open" not in api.output


def test_a_stop_that_comes_just_after_the_fork_is_not_swallowed():
    script = """
import os, signal
from rummy.server.gunicorn_master import let_new_workers_be_stopped
signal.signal(signal.SIGTERM, lambda *_: None)
os.register_at_fork(after_in_child=lambda: os.kill(os.getpid(), signal.SIGTERM))
let_new_workers_be_stopped()
print("master" if os.fork() and os.wait() else "worker")
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "master\n"
