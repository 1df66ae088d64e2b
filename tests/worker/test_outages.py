"""Timed games on real processes, while some part of the service is away."""

import os
import signal
import socket
import sys
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx
import pytest

from rummy.referee import CommandRequest
from rummy.rules.table.commands import CreateGame, Move
from rummy.rules.table.times import read_time
from rummy.store import due, keyspace
from rummy.store.due import DueSet
from rummy.store.outages import is_served, read_heartbeats
from tests.support.http_game import HttpGame, bearer, refused
from tests.support.local_game import LocalGame, once_available, open_referee
from tests.support.processes import living
from tests.support.redis_server import RedisServer
from tests.support.redis_sets import ClusterSet, ReplicatedPair, ask, paused
from tests.support.service import KEY, RUMMY, Api, Process, Worker, frozen
from tests.support.waiting import free_port, now_ms, wait_until
from tests.worker import jumping_clock_api

pytestmark = pytest.mark.slow

TIMEOUTS = ("turn_missed", "game_aborted")
PROCESSES = keyspace.in_shard("0", "processes")


@pytest.fixture(scope="module")
def site():
    """Redis and a worker. Each test brings its own API."""
    with RedisServer() as redis, Worker(redis.url, "--queue", "games") as worker:
        wait_until(lambda: is_served(open_referee(redis.url).store, "games"))
        yield SimpleNamespace(redis=redis, worker=worker, url=redis.url, referee=open_referee(redis.url))


@pytest.fixture(autouse=True)
def no_clocks_left_running(site):
    """With no API, the worker would look at each of them five times a second."""
    yield
    site.referee.store.batch([("DEL", key) for key in site.referee.store.scan(DueSet(due.PLAY, "?", "*").key)])
    site.referee.store.call("DEL", PROCESSES)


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


def test_a_turn_in_which_the_replica_was_frozen_gets_its_full_time_again():
    env = {"RUMMY_MIN_REPLICAS": 1}
    with ReplicatedPair() as pair, Worker(pair.url, "--queue", "games", env=env), Api(pair.url, env=env) as api:
        wait_until(lambda: api.answers("/readyz"))
        referee = open_referee(pair.url)
        with paused(pair.replica), api.client() as client:
            assert refused(client.get("/readyz")) == (503, "store_unavailable")
            games = timed_games(referee)
            assert_clocks_stand(referee, games)
            back_at = now_ms()
        assert_full_time_then_timeout(referee, games, back_at)


def test_while_one_of_two_api_processes_is_frozen_no_time_is_called_and_it_is_replaced(site):
    with Api(site.url, "--workers", 2) as api:
        wait_until(lambda: site.referee.store.call("ZCARD", PROCESSES) == 2)
        victim = min(living([api.pid]) - {api.pid})
        os.kill(victim, signal.SIGSTOP)
        games = timed_games(site.referee)
        assert_clocks_stand(site.referee, games)
        assert api.answers("/readyz")
        back_at = now_ms()
        wait_until(lambda: len(pids := living([api.pid])) == 3 and victim not in pids, 25, 0.2, "a replacement")
        assert_full_time_then_timeout(site.referee, games, back_at)


def test_a_turn_in_which_the_workers_were_away_gets_its_full_time_again(site):
    with Api(site.url) as api:
        with frozen(site.worker):
            wait_until(lambda: not api.answers("/readyz"), interval=0.1)
            games = timed_games(site.referee)
            time.sleep(1.5)
            back_at = now_ms()
        assert_full_time_then_timeout(site.referee, games, back_at)


def test_in_a_rolling_restart_the_new_process_takes_no_connection_before_it_is_ready_and_none_is_waited_for(site):
    def processes():
        return set(site.referee.store.call("ZRANGE", PROCESSES, 0, -1))

    def takes_connections():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    port = free_port()
    with Api(site.url) as old:
        [first] = wait_until(processes)
        with Process([*RUMMY, "api"], {"RUMMY_REDIS_URL": site.url, "RUMMY_PORT": port}):
            wait_until(takes_connections)
            [second] = processes() - {first}  # a process joins as the last step of loading the app
            old.stop()
            assert processes() == {second}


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


def test_a_server_that_is_stopping_signs_off_while_it_still_has_a_stream_open(site):
    with gunicorn(site.url, "--graceful-timeout=600") as (server, worker, client):
        game = HttpGame(client)
        with client.stream("GET", f"{game.path}/stream") as stream:
            wait_until(lambda: read_heartbeats(site.referee.store).newest)
            server.process.terminate()
            wait_until(lambda: not read_heartbeats(site.referee.store).newest, what="the process to sign off")
            # The same process still delivers events, so it did not sign off by exiting.
            moved = site.referee.submit(CommandRequest(game.id, lambda now: Move(now.state.turn.seat, "draw_stock")))
            assert f"id: {moved.state.version}" in stream.iter_lines()
            assert worker in living([server.pid])
            server.kill()


def test_under_a_server_that_forks_after_loading_the_app_only_its_worker_sends_heartbeats(site):
    with gunicorn(site.url, "--preload") as (_, worker, _):
        booted_at = now_ms()
        wait_until(lambda: read_heartbeats(site.referee.store).oldest > booted_at + 300)
        wait_until(lambda: site.referee.store.call("ZCARD", PROCESSES) == 1, what="the master to sign off")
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


def test_while_one_cluster_node_is_away_the_service_is_not_ready_and_no_games_clock_runs(redis_server):
    with (
        ClusterSet() as cluster,
        Worker(cluster.url, "--queue", "games", env={"RUMMY_QUEUE_URL": redis_server.url}),
        Api(cluster.url) as api,
    ):
        for node in cluster.nodes:
            ask(node, "CONFIG", "SET", "cluster-require-full-coverage", "no")
        wait_until(lambda: api.answers("/readyz"))
        owners = {shard: cluster.owner(keyspace.in_shard(shard, "")) for shard in keyspace.SHARDS}
        referee, far_shard = open_referee(cluster.url), next(each for each in owners if owners[each] is not owners["0"])

        def begin():
            games = (LocalGame(referee, "pool", shard=each, turn_seconds=1) for each in ("0", far_shard))
            return [referee.games.load(game.id) for game in games]

        with turns_begun_before_a_pause(api, owners[far_shard], begin) as games:
            assert not api.answers("/readyz")
            back_at = now_ms()
        assert_full_time_then_timeout(referee, games, back_at)
