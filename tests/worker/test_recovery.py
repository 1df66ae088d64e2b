"""Real workers that are absent, killed, restarted or robbed of their jobs."""

import pytest

from rummy.rules.table.times import read_time
from rummy.settings import Settings
from rummy.store import due
from rummy.store.due import Lease
from rummy_worker.jobs import JOBS
from rummy_worker.queues import enqueue, open_queue
from tests.support.http_game import HttpGame, ok, refused
from tests.support.local_game import LocalGame, once_available, open_referee
from tests.support.redis_server import RedisServer
from tests.support.redis_sets import ask
from tests.support.service import Api, Worker
from tests.support.waiting import now_ms, wait_until

pytestmark = pytest.mark.slow


def test_with_no_worker_a_game_waits_in_scoring_and_goes_on_when_one_starts(redis_server):
    with Api(redis_server.url) as api, api.client() as client:
        game = HttpGame(client, "pool")
        game.move(0, "drop")
        assert refused(client.get("/readyz")) == (503, "no_worker")
        assert game.get("/events", after=game.view()["version"], wait=1).json()["events"] == []
        assert game.view()["status"] == "scoring"

        with Worker(redis_server.url):
            assert game.wait_for("playing")["round"]["number"] == 2
            wait_until(lambda: api.answers("/readyz"))
            wait_until(lambda: "scoring_lag_seconds_count 1.0" in client.get("/metrics").text)


def test_another_worker_takes_up_what_a_dead_one_had_claimed(redis_server):
    game = LocalGame(open_referee(redis_server.url))
    with RedisServer() as queues, Worker(redis_server.url, env={"RUMMY_QUEUE_URL": queues.url}) as doomed:
        ask(queues, "CLIENT", "PAUSE", 600_000, "WRITE")  # so that it can claim, but get no further
        ended_at = read_time(game.move(0, "drop").state.at)
        wait_until(lambda: game.due_at > ended_at, what="the lease")
        doomed.kill()
    assert game.state.status == "scoring"

    with Worker(redis_server.url):
        wait_until(lambda: game.state.ended)
    assert len(game.events("round_scored")) == 1


def test_a_job_that_is_lost_with_its_queue_comes_back(redis_server):
    game = LocalGame(open_referee(redis_server.url))
    game.move(0, "drop")
    [claim] = due.claim(game.referee.store, due.PLAY, game.id[0], now_ms(), 1000, 1, "default")
    queue = open_queue(Settings(redis_url=redis_server.url), "games")
    enqueue(queue, JOBS[0], [Lease(due.PLAY, game.id[0], "default", *claim.names)])
    assert queue.empty() == 1

    with Worker(redis_server.url):
        wait_until(lambda: game.state.ended)


def test_a_worker_outlives_a_queue_server_that_comes_back_empty(redis_server):
    referee = open_referee(redis_server.url)
    before, after = LocalGame(referee), LocalGame(referee)
    with RedisServer("--appendonly", "no") as queues, Worker(redis_server.url, env={"RUMMY_QUEUE_URL": queues.url}):
        before.move(0, "drop")
        wait_until(lambda: before.state.ended)
        queues.kill()
        after.move(0, "drop")
        queues.start()
        wait_until(lambda: after.state.ended)


def test_a_restart_of_everything_in_a_timed_turn_gives_exactly_one_note_and_no_miss_with_two_workers(redis_server):
    def await_two_more_workers(known):
        wait_until(lambda: len(set(ask(redis_server, "SMEMBERS", "rq:workers:rummy-games")) - known) == 2)
        return set(ask(redis_server, "SMEMBERS", "rq:workers:rummy-games"))

    with Worker(redis_server.url) as one, Worker(redis_server.url) as two, Api(redis_server.url) as api:
        first_two = await_two_more_workers(set())
        for process in (one, two, api):
            process.kill()
        # The turn began almost an hour ago, so its full time outlasts the test.
        game = LocalGame(open_referee(redis_server.url, lambda: now_ms() - 3_599_500), turn_seconds=3600)
        deadline = game.state.turn.deadline
        redis_server.kill()
        wait_until(lambda: now_ms() > read_time(deadline))

        api.env["RUMMY_PORT"] = "0"
        for process in (redis_server, one, two, api):
            process.start()
        await_two_more_workers(first_two)
        with api.client() as client:
            wait_until(lambda: ok(client.get(f"/v1/games/{game.id}"))["turn"]["deadline"] != deadline)
        assert (one.stop(), two.stop()) == (0, 0)

    [note] = once_available(lambda: game.events("ruling_made", "turn_missed"))
    assert game.due_at == read_time(note["data"]["outage"]["until"]) + 3_600_000
