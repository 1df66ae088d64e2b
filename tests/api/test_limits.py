"""Each limit is pushed well past its mark on a process that has little memory to spare."""

import socket
import sys
from contextlib import ExitStack, suppress

import pytest

from rummy.rules.table.rulings import MAX_RULINGS
from rummy.store.attempts import MAX_FOR_A_SEAT
from tests.support.apps import new_app
from tests.support.http_game import HttpGame, bearer, ok, refused
from tests.support.service import Api
from tests.support.waiting import wait_until

MEMORY_CAP = 192 * 2**20
MAX_STREAMS = 100
JSON = {"Content-Type": "application/json"}
CAPPED_RUMMY = (
    sys.executable,
    "-c",
    f"import os, resource, sys; resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_CAP}, {MEMORY_CAP}));"
    "os.execv(sys.executable, [sys.executable, '-m', 'rummy', *sys.argv[1:]])",
)


@pytest.fixture(scope="module")
def capped(service):
    env = {"RUMMY_MAX_STREAMS": MAX_STREAMS, "RUMMY_CACHED_GAMES": 20, "RUMMY_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.0/8"}
    with Api(service.redis_url, program=CAPPED_RUMMY, env=env) as api:
        yield api


@pytest.fixture
def client(capped):
    with new_app(capped) as client:
        yield client
        assert HttpGame(client).move(0, "draw_stock")["version"] == 5
    assert '"level":"error"' not in capped.output


def open_request(api, start, *headers):
    connection = socket.create_connection(("127.0.0.1", api.port), timeout=60)
    connection.sendall("\r\n".join([f"{start} HTTP/1.1", "Host: test", *headers, "", ""]).encode())
    return connection


def status_from(connection):
    return int(connection.recv(4096).split()[1])


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_larger_than_memory_is_refused_before_it_has_all_been_sent(capped, client, chunked):
    size, piece = 2 * MEMORY_CAP, b" " * 2**20
    framing = "Transfer-Encoding: chunked" if chunked else f"Content-Length: {size}"
    headers = (f"Authorization: {client.headers['Authorization']}", "Content-Type: application/json", framing)
    with open_request(capped, "POST /v1/games", *headers) as connection:
        connection.sendall(b"%x\r\n" % size * chunked + piece[:70_000])
        assert status_from(connection) == 413
        with suppress(ConnectionError):
            for _ in range(size // len(piece) - 1):
                connection.sendall(piece)
            while connection.recv(4096):
                pass


def test_a_client_that_sends_all_of_a_large_body_still_gets_its_answer(client):
    for size in (100_000, 5_000_000, 100_000):
        assert refused(client.post("/v1/games", json=" " * size)) == (413, "too_large")


@pytest.mark.parametrize(
    ("size", "chunked", "connection"),
    [
        (100_000, False, "keep-alive"),
        (5_000_000, False, "close"),
        (100, True, "keep-alive"),
        (5_000_000, True, "close"),
    ],
)
def test_a_reply_says_so_if_its_connection_will_not_be_kept(client, size, chunked, connection):
    body = b"{}".ljust(size)
    response = client.post("/v1/games", content=iter([body]) if chunked else body, headers=JSON)
    assert (response.status_code, response.headers["Connection"]) == (413 if size > 65_536 else 422, connection)


def test_deep_nesting_is_refused_however_often_it_is_sent(client):
    for depth in [17, 1000, 32_000] * 20:
        response = client.post("/v1/games", content="[" * depth + "]" * depth, headers=JSON)
        assert refused(response) == (400, "malformed_json")


def test_a_body_full_of_faults_gets_a_short_answer(client):
    response = client.post("/v1/games", json={f"f{number}": 0 for number in range(5000)})
    assert (refused(response), len(response.json()["errors"])) == ((422, "invalid_request"), 20)


def test_pages_and_batches_have_a_largest_size_and_the_cache_forgets(client):
    games = [HttpGame(client) for _ in range(201)]
    page = ok(client.get("/v1/games?limit=200"))
    assert (len(page["games"]), page["next_cursor"] is None) == (200, False)
    moves = [{"game": game.id, "token": game.tokens["seats"][0], "move": {"type": "draw_stock"}} for game in games]
    assert {each["status"] for each in ok(client.post("/v1/moves", json={"moves": moves[:100]}))["results"]} == {200}
    for response in (
        client.post("/v1/moves", json={"moves": moves[100:]}),
        client.get("/v1/games?limit=201"),
        games[0].get("/events", limit=1001),
    ):
        assert refused(response) == (422, "invalid_request")


def test_streams_past_the_limit_are_refused_while_moves_go_on(capped, client):
    game = HttpGame(client)
    with ExitStack() as held:
        # One token alone may not take every place.
        tokens = [game.tokens["spectator"], game.tokens["seats"][1]] * MAX_STREAMS
        starts = [f"GET {game.path}/stream?token={token}" for token in tokens]
        statuses = [status_from(held.enter_context(open_request(capped, start))) for start in starts]
        assert statuses == [200] * MAX_STREAMS + [503] * MAX_STREAMS
        assert game.draw_and_throw(0)["version"] == 6
        ok(game.rule("abort"))


def test_a_game_takes_only_so_many_rulings(client):
    game = HttpGame(client)
    for _ in range(MAX_RULINGS):
        ok(game.rule("note", "🃏" * 1000))
    assert refused(game.rule("note")) == (409, "limit_reached")
    assert refused(game.rule("abort", "x" * 1001)) == (422, "invalid_request")
    assert len(ok(game.get("/scores"))["rulings"]) == MAX_RULINGS


def test_refused_moves_are_kept_only_so_far(client):
    game = HttpGame(client)
    for _ in range(MAX_FOR_A_SEAT + 20):
        game.send(1, "draw_stock")
    assert len(ok(game.get("/attempts"))["attempts"]) == MAX_FOR_A_SEAT


def test_an_app_has_only_so_many_webhooks(client):
    hook = {"url": "http://127.0.0.1:9/", "events": ["game_finished"]}
    replies = [client.post("/v1/webhooks", json=hook) for _ in range(60)]
    assert (replies[0].status_code, refused(replies[-1])) == (201, (409, "limit_reached"))


def test_a_credential_that_is_too_fast_is_told_when_to_retry_and_holds_up_no_other(service):
    with Api(service.redis_url, program=CAPPED_RUMMY, env={"RUMMY_RATE_LIMIT": 1}) as api, new_app(api) as client:
        game = HttpGame(client)
        replies = (game.get("", 1) for _ in range(200))
        limited = next(reply for reply in replies if reply.status_code != 200)
        assert (refused(limited), limited.headers["Retry-After"]) == ((429, "rate_limited"), "1")
        assert ok(client.get(game.path, headers=bearer(game.tokens["seats"][0])))["you"] == 0


def test_streams_that_wake_together_leave_connections_to_redis_for_moves(redis_server):
    with Api(redis_server.url) as api, api.client() as client, ExitStack() as held:
        game = HttpGame(client)
        start = f"GET {game.path}/stream?after=4&token={game.tokens['spectator']}"
        streams = []
        for _ in range(MAX_STREAMS):
            streams.append(held.enter_context(open_request(api, start)))
            assert status_from(streams[-1]) == 200
        game.move(0, "draw_stock")
        for stream in streams:
            wait_until(lambda stream=stream: b"id: 5" in stream.recv(4096))
        assert redis_server.client().info("clients")["connected_clients"] < 20
