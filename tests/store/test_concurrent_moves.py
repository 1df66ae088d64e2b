"""Single moves that reach one process at the same moment. It is paused while they are sent."""

import json
import os
import signal
from http.client import HTTPConnection

import pytest

from rummy.store import keyspace
from rummy.store.redis.exchange import MAX_COMMANDS
from tests.support.http_game import HttpGame
from tests.support.service import Api


@pytest.fixture
def api(redis_server):
    with Api(redis_server.url) as running:
        yield running


def draw_together(api, draws):
    """Each draw is a game, a seat and any further headers. Returns the status and body of each."""
    connections = [HTTPConnection("127.0.0.1", api.port, timeout=30) for _ in draws]
    for connection in connections:
        connection.request("GET", "/v1/variants")
        connection.getresponse().read()
    os.killpg(api.pid, signal.SIGSTOP)
    try:
        for connection, (game, seat, headers) in zip(connections, draws, strict=True):
            headers = {"Content-Type": "application/json", **game.headers(seat), **headers}
            connection.request("POST", f"{game.path}/moves", b'{"type": "draw_stock"}', headers)
    finally:
        os.killpg(api.pid, signal.SIGCONT)
    replies = [(reply.status, json.load(reply)) for reply in (connection.getresponse() for connection in connections)]
    for connection in connections:
        connection.close()
    return replies


def test_they_share_round_trips_and_each_gets_its_own_reply(api, redis_server):
    games = [HttpGame(api.client()) for _ in range(3 * MAX_COMMANDS + 3)]
    with redis_server.client() as redis:
        before = redis.info("stats")["total_reads_processed"]
        replies = draw_together(api, [(game, 0, {}) for game in games])
        trips = redis.info("stats")["total_reads_processed"] - before
    assert trips < len(games)
    for game, (status, view) in zip(games, replies, strict=True):
        assert (status, view["id"], view["players"]) == (200, game.id, game.view(0)["players"])


def test_each_is_judged_alone_though_they_are_for_one_game(api):
    raced, repeated, keyed = HttpGame(api.client()), HttpGame(api.client()), {"Idempotency-Key": "once"}
    draws = [(raced, 1, {}), (raced, 0, {}), (raced, 0, {}), (repeated, 0, keyed), (repeated, 0, keyed)]
    early, *race, first, repeat = draw_together(api, draws)
    assert early[1]["code"] == "not_your_turn"
    assert sorted((status, body.get("code")) for status, body in race) == [(200, None), (409, "wrong_phase")]
    assert first == repeat
    assert first[0] == 200
    assert raced.view()["version"] == repeated.view()["version"] == raced.created["version"] + 1


def test_all_are_answered_when_redis_has_gone(api, redis_server):
    games = [HttpGame(api.client()) for _ in range(MAX_COMMANDS + 3)]
    redis_server.kill()
    assert {status for status, _ in draw_together(api, [(game, 0, {}) for game in games])} == {503}


def test_no_line_of_the_log_ties_one_callers_game_to_anothers_request(api, redis_server):
    games = [HttpGame(api.client()) for _ in range(4)]
    with redis_server.client() as redis:
        for game in games:
            redis.xdel(keyspace.of_game(game.id, "log"), "2-0")
    replies = draw_together(api, [(game, 0, {"X-Request-Id": game.id}) for game in games])
    assert {body["code"] for _, body in replies} == {"log_damaged"}
    lines = [json.loads(line) for line in api.output.splitlines() if '"game":' in line]
    assert {line["game"] for line in lines if line["message"] == "A log is damaged"} == {game.id for game in games}
    assert all(line.get("request_id", line["game"]) == line["game"] for line in lines)
    assert {line["request_id"] for line in lines if line["message"] == "request"} == {game.id for game in games}
