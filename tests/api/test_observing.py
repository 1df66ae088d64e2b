"""Logs and metrics."""

import json

from prometheus_client.parser import text_string_to_metric_families

from tests.support.http_game import HttpGame, ok
from tests.support.service import Api, Worker
from tests.support.waiting import wait_until


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


def test_each_request_is_one_json_line_under_its_id(service, client):
    game = HttpGame(client)
    given = client.get(game.path, headers={"X-Request-Id": "trace-17"}).headers["X-Request-Id"]
    made = client.get("/v1/nothing", headers={"X-Request-Id": "not an id"}).headers["X-Request-Id"]
    lines = {line.get("request_id"): line for line in map(json.loads, filter(is_json, service.output.splitlines()))}
    assert given == "trace-17"
    assert [lines[given][name] for name in ("operation", "game", "status")] == ["get_game", game.id, 200]
    assert (len(made), lines[made]["status"]) == (16, 404)


def is_json(line):
    return line.startswith("{") and line.endswith("}")


def test_metrics_add_up_across_processes(redis_server):
    with Api(redis_server.url) as one, Api(redis_server.url) as two, one.client() as first, two.client() as second:
        for client in (first, second):
            game = HttpGame(client, "points")
            game.send(1, "drop")
            game.move(0, "drop")
        wanted = {
            ("rummy_moves_total", "drop"): 2,
            ("rummy_refusals_total", "not_your_turn"): 2,
            ("rummy_request_seconds_count", "make_move"): 4,
            ("rummy_overdue_games",): 2,
        }
        wait_until(lambda: wanted.items() <= samples(first).items())
        assert first.get("/readyz").json()["code"] == "no_worker"
        with Worker(redis_server.url):
            wanted |= {("rummy_overdue_games",): 0, ("rummy_scoring_lag_seconds_count",): 2}
            wait_until(lambda: wanted.items() <= samples(second).items())
            assert ok(first.get("/readyz")) == {"status": "ok"}
        assert samples(first)["rummy_scoring_lag_seconds_sum",] >= 2
