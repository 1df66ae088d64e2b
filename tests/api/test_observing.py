"""Logs and metrics."""

import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from rummy.proofs.keyring import Keyring
from tests.support.apps import api_keys
from tests.support.http_game import HttpGame, ok
from tests.support.service import Api, Worker
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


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
            ("rummy_overdue_work", "play"): 2,
            ("rummy_overdue_work", "ledger"): 2,
            ("rummy_worker_up", "tallies"): 0,
            # What has not happened yet is there too.
            ("rummy_moves_total", "declare"): 0,
            ("rummy_refusals_total", "internal_error"): 0,
            ("rummy_job_failures_total", "tallies"): 0,
            ("rummy_request_seconds_count", "get_game"): 0,
        }
        wait_until(lambda: wanted.items() <= samples(first).items())
        assert samples(first)["rummy_overdue_seconds", "play"] >= 1
        assert first.get("/readyz").json()["code"] == "no_worker"
        assert samples(first)["rummy_uncounted_games",] == 0
        with Worker(redis_server.url):
            wanted |= {("rummy_overdue_games",): 0, ("rummy_scoring_lag_seconds_count",): 2}
            wanted |= {("rummy_overdue_work", "play"): 0, ("rummy_overdue_work", "ledger"): 0}
            wanted |= {("rummy_worker_up", "tallies"): 1}
            wait_until(lambda: wanted.items() <= samples(second).items())
            assert ok(first.get("/readyz")) == {"status": "ok"}
        assert samples(first)["rummy_scoring_lag_seconds_sum",] >= 2


def test_work_that_fails_is_counted(redis_server):
    with Api(redis_server.url) as api, api.client() as client:
        HttpGame(client, "points").move(0, "drop")
        # Told that the game's secret is lost, the worker starts, and cannot score it.
        wrong = {"RUMMY_SECRET": "another secret that is long enough", "RUMMY_LOST_SECRETS": Keyring(api.secret).key_id}
        with Worker(redis_server.url, env=wrong):
            wait_until(lambda: samples(client).get(("rummy_job_failures_total", "play")))
            wait_until(lambda: samples(client)["rummy_failing_work", "play"] == 1)


def test_a_full_redis_still_counts_refusals_and_revokes_keys_and_a_rebuild_erases_nothing(redis_server):
    with Api(redis_server.url) as api, api.client() as client:
        key, redis = api_keys(api).create("shop", "auditor"), redis_server.client()
        with Worker(redis_server.url):
            HttpGame(client, "points").move(0, "drop")
            wait_until(lambda: ok(client.get("/v1/leaderboard"))["players"])
        redis.config_set("maxmemory", 1)
        assert client.post(
            "/v1/games", json={"variant": "deals", "players": [{"id": "a"}, {"id": "b"}]}
        ).is_server_error
        assert samples(client)["rummy_refusals_total", "store_unavailable"] == 1
        assert api_keys(api).revoke(key)
        assert api.command("rebuild").returncode == 1
        assert len(ok(client.get("/v1/leaderboard"))["players"]) == 2
