"""`rummy.wsgi:app` under servers other than our own."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version

import httpx
import pytest

from tests.support.http_game import HttpGame, bearer, ok, refused
from tests.support.socket_client import HANDSHAKE, Socket
from tests.support.waiting import wait_until

SERVERS = {
    "flask run": "flask --app rummy.wsgi run --port {port}",
    "gunicorn with threads": "gunicorn --bind 127.0.0.1:{port} --threads 8 --no-control-socket rummy.wsgi:app",
}

pytestmark = pytest.mark.slow


def is_up(client):
    with suppress(httpx.TransportError):
        return client.get("/healthz").is_success


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("wsgi") / "log"


@pytest.fixture(scope="module", params=SERVERS)
def client(request, service, log):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"REDIS_URL": service.redis_url, "SECRET": service.secret, "API_KEY": "k" * 32, "SANDBOX": "1"}
    settings["ARCHIVE_URL"] = service.archive_url
    env = os.environ | {f"RUMMY_{name}": value for name, value in settings.items()}
    argv = [sys.executable, "-m", *SERVERS[request.param].format(port=port).split()]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=bearer(settings["API_KEY"]), timeout=60)
    with log.open("a") as output, subprocess.Popen(argv, env=env, stdout=output, stderr=output) as server:
        try:
            wait_until(lambda: server.poll() is not None or is_up(client))
            assert server.poll() is None, log.read_text()
            yield client
        finally:
            client.close()
            server.terminate()


def test_health_names_the_release(client):
    assert ok(client.get("/healthz")) == {"status": "ok", "version": version("rummy-referee")}


def test_a_game_is_created_and_played(client):
    assert HttpGame(client).draw_and_throw(0)["version"] == 6


def test_a_token_in_a_query_is_not_logged(client, log):
    game = HttpGame(client)
    token = game.tokens["seats"][0]
    with httpx.stream("GET", client.base_url.join(f"{game.path}/stream?token={token}"), trust_env=False) as stream:
        assert next(stream.iter_lines())
    assert game.id in log.read_text()
    assert token not in log.read_text()


def test_a_chunked_body_is_read_and_limited(client):
    game = HttpGame(client)
    headers, draw = game.headers(0) | {"Content-Type": "application/json"}, [b'{"type": ', b'"draw_stock"}']
    padded = client.post(f"{game.path}/moves", content=iter([*draw, b" " * 65_536]), headers=headers)
    assert refused(padded) == (413, "too_large")
    assert ok(client.post(f"{game.path}/moves", content=iter(draw), headers=headers))["version"] == 5


def test_a_stream_and_a_long_poll_hear_of_a_move(client):
    game = HttpGame(client)
    with ThreadPoolExecutor() as pool, client.stream("GET", f"{game.path}/stream?after=3") as stream:
        poll = pool.submit(game.get, "/events", after=4, wait=50)
        ids = (line for line in stream.iter_lines() if line.startswith("id:"))
        assert next(ids) == "id: 4"
        game.move(0, "draw_stock")
        assert next(ids) == "id: 5"
        assert [event["seq"] for event in ok(poll.result())["events"]] == [5]
        ok(game.rule("abort"))
        assert next(ids) == "id: 6"


def test_a_socket_works_under_gunicorns_threads_and_is_refused_where_there_is_no_gunicorn(client):
    game = HttpGame(client)
    if not client.get("/healthz").headers["Server"].startswith("gunicorn"):
        assert refused(client.get(f"{game.path}/socket", headers=HANDSHAKE)) == (400, "bad_request")
        return
    with Socket(client.base_url, game, game.tokens["seats"][0], after=0) as first:
        first.draw_and_throw()
        assert first.through(game.draw_and_throw(1)["version"]) == game.events(0)
