"""Timed games on real processes, while the API or Redis is away."""

import os
import signal
import sys
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx
import pytest

from rummy.rules.table.commands import CreateGame
from rummy.rules.table.times import read_time
from rummy.store import due, keyspace
from rummy.store.due import DueSet
from rummy.store.outages import read_heartbeat
from tests.support.http_game import HttpGame, bearer
from tests.support.local_game import LocalGame, once_available, open_referee
from tests.support.processes import living
from tests.support.redis_server import RedisServer
from tests.support.redis_sets import ClusterSet, ask, paused
from tests.support.service import KEY, Api, Process, Worker, frozen
from tests.support.waiting import free_port, now_ms, wait_until
from tests.worker import jumping_clock_api

TIMEOUTS = ("turn_missed", "game_aborted")


@pytest.fixture(scope="module")
def site():
    """Redis and a worker. Each test brings its own API."""
    with RedisServer() as redis, Worker(redis.url, "--queue", "games"):
        wait_until(lambda: redis.client().scard("rq:workers"))
        yield SimpleNamespace(redis=redis, url=redis.url, referee=open_referee(redis.url))


@pytest.fixture(autouse=True)
def no_clocks_left_running(site):
    """With no API, the worker would look at each of them five times a second."""
    yield
    site.referee.store.batch([("DEL", key) for key in site.referee.store.scan(DueSet(due.PLAY, "?", "*").key)])


def timed_games(referee):
    """A turn under each version of the rules, and a wait for `ready`."""
    players, turn = [{"id": "a"}, {"id": "b"}], {"turn_seconds": 1, "round_break_seconds": 0}
    kinds = [(turn, 1), (turn, 2), ({"wait_for_ready": True, "ready_seconds": 1}, 2)]
    return [
        referee.create(CreateGame("default", "pool", players, "5e" * 32, options, rules_version=version))
        for options, version in kinds
    ]


def events_since(referee, game):
    return once_available(lambda: referee.games.load_whole(game.id)).events[game.state.version :]


def assert_clocks_stand(referee, games):
    time.sleep(1.5)
    assert [events_since(referee, game) for game in games] == [[]] * len(games)


def assert_full_time_then_timeout(referee, games, back_at):
    for game in games:
        timeout = wait_until(lambda game=game: [e for e in events_since(referee, game) if e["type"] in TIMEOUTS])[0]
        note = events_since(referee, game)[0]
        assert (note["type"], note["actor"], note["data"]["kind"]) == ("ruling_made", "referee", "note")
        assert read_time(note["data"]["outage"]["until"]) >= back_at
        assert read_time(timeout["at"]) >= back_at + 1000


@contextmanager
def turns_begun_before_a_pause(api, redis, begin):
    """The API is frozen until Redis is paused, so that a slow machine cannot let a deadline pass in between."""
    with ExitStack() as pause:
        with frozen(api):
            games = begin()
            pause.enter_context(paused(redis))
        yield games


def test_before_any_api_has_sent_a_heartbeat_as_after_1_0_and_while_it_is_frozen_no_time_is_called(site):
    site.redis.client().delete(keyspace.in_shard("0", "heartbeat"))
    games = timed_games(site.referee)
    assert_clocks_stand(site.referee, games)
    back_at = now_ms()
    with Api(site.url) as api:
        assert_full_time_then_timeout(site.referee, games, back_at)
        with frozen(api):
            games = timed_games(site.referee)
            assert_clocks_stand(site.referee, games)
            back_at = now_ms()
        assert_full_time_then_timeout(site.referee, games, back_at)


def test_a_turn_in_which_redis_was_frozen_gets_its_full_time_again(site):
    with Api(site.url) as api:
        with turns_begun_before_a_pause(api, site.redis, lambda: timed_games(site.referee)) as games:
            time.sleep(2.2)  # longer than the API waits for Redis
            back_at = now_ms()
        assert_full_time_then_timeout(site.referee, games, back_at)


@contextmanager
def gunicorn(url, *flags):
    port = free_port()
    argv = [sys.executable, "-m", "gunicorn", f"--bind=127.0.0.1:{port}", "--threads=4", "--no-control-socket"]
    with (
        Process([*argv, *flags, "rummy.wsgi:app"], {"RUMMY_REDIS_URL": url}) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=bearer(KEY), timeout=60, trust_env=False) as client,
    ):
        [worker] = wait_until(lambda: living([server.pid]) - {server.pid}, what="the worker")
        yield server, worker, client


def test_a_server_that_is_stopping_but_has_a_stream_open_is_not_answering(site):
    with gunicorn(site.url) as (server, _, client), client.stream("GET", f"{HttpGame(client).path}/stream"):
        server.process.terminate()
        wait_until(lambda: read_heartbeat(site.referee.store, "0").at < now_ms() - 600, timeout=20)
        assert server.process.poll() is None
        server.kill()


def test_under_a_server_that_forks_after_loading_the_app_only_its_worker_sends_heartbeats(site):
    with gunicorn(site.url, "--preload") as (_, worker, _):
        booted_at = now_ms()
        wait_until(lambda: read_heartbeat(site.referee.store, "0").at > booted_at + 300)
        os.kill(worker, signal.SIGSTOP)
        try:
            assert_clocks_stand(site.referee, timed_games(site.referee))
        finally:
            os.kill(worker, signal.SIGCONT)


def test_a_move_taken_by_a_process_whose_clocks_have_jumped_an_hour_has_redis_time(site):
    with Api(site.url, program=(sys.executable, jumping_clock_api.__file__)) as api, api.client() as client:
        game = HttpGame(client, "pool")
        before = now_ms()
        dropped = client.post(f"{game.path}/moves", json={"type": "drop"}, headers=game.headers(0) | {"Jump": "3600"})
        assert before - 1000 < read_time(dropped.json()["events"][0]["at"]) < now_ms() + 1000
        assert game.wait_for("playing")["round"]["number"] == 2


def test_while_one_cluster_node_is_away_its_games_clocks_stand_and_the_others_run(redis_server):
    with (
        ClusterSet() as cluster,
        Worker(cluster.url, "--queue", "games", env={"RUMMY_QUEUE_URL": redis_server.url}),
        Api(cluster.url) as api,
    ):
        for node in cluster.nodes:
            ask(node, "CONFIG", "SET", "cluster-require-full-coverage", "no")
        referee, away = open_referee(cluster.url), cluster.owner(keyspace.in_shard("0", ""))
        other_shard = next(each for each in keyspace.SHARDS if cluster.owner(keyspace.in_shard(each, "")) is not away)

        def begin():
            spared, other = (LocalGame(referee, "pool", shard=each, turn_seconds=1) for each in ("0", other_shard))
            return referee.games.load(spared.id), other

        with turns_begun_before_a_pause(api, away, begin) as (spared, other):
            wait_until(lambda: once_available(lambda: other.events("turn_missed")), interval=0.1)
            back_at = now_ms()
        assert_full_time_then_timeout(referee, [spared], back_at)
