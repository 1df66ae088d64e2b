"""Real workers, seen through rq's own tools, on a Redis that they may share with other programs."""

import json
import os
import subprocess
import sys
import zlib

import pytest
from rq import Callback, Queue
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.webhook import Webhook

from rummy.migrations import migrate
from rummy.settings import Settings
from rummy.store import due, keyspace
from rummy.store.due import DueSet, Lease, count_failing
from rummy.store.metrics import read_totals
from rummy.store.outages import is_served
from rummy_worker.jobs import JOBS
from rummy_worker.jobs.play import play
from rummy_worker.jobs.tally import tally
from rummy_worker.queues import enqueue, open_queue
from tests.support.http_game import refused
from tests.support.local_game import LocalGame, open_referee
from tests.support.receiver import Receiver
from tests.support.service import Api, Worker
from tests.support.waiting import now_ms, wait_until
from tests.worker import faulty_worker

pytestmark = pytest.mark.slow

PLAY = JOBS[0]
FAULTY = (sys.executable, faulty_worker.__file__)


@pytest.fixture
def referee(redis_server):
    referee = open_referee(redis_server.url)
    migrate(referee)  # now, or a worker would, and would clear the due set that `make_due` fills
    return referee


@pytest.fixture
def queue(redis_server):
    return open_queue(Settings(redis_url=redis_server.url), "games")


def awaiting_its_score(referee):
    game = LocalGame(referee)
    game.move(0, "drop")
    return game


def only_in_a_job(game):
    """Takes the game out of its due set, so that only the test's own job can score it."""
    game.referee.store.call("ZREM", DueSet.of_game(due.PLAY, game.id, "default").key, game.id)
    return game


def leases(*names):
    return [Lease(due.PLAY, name[0], "default", name) for name in names]


def make_due(referee, name):
    referee.store.call("ZADD", DueSet(due.PLAY, "0").key, 1, name)


def failures(queue, count):
    """What rq has recorded of each failed job, once there are that many."""
    wait_until(lambda: queue.failed_job_registry.count >= count, what=f"{count} failed jobs")
    return [queue.fetch_job(id).latest_result().exc_string for id in queue.failed_job_registry.get_job_ids()]


def rq_command(redis_server, *args):
    argv = [sys.executable, "-m", "rq.cli", *args, "--url", redis_server.url]
    return subprocess.run(argv, capture_output=True, text=True, check=True).stdout


def test_a_stored_job_names_an_importable_function_and_has_a_timeout(queue):
    enqueue(queue, PLAY, leases("a", "b"))
    job = Job.fetch(queue.job_ids[0], queue.connection, JSONSerializer)
    assert (job.origin, job.func, job.args, job.timeout) == ("rummy-games", play, [*map(list, leases("a", "b"))], 10)


def test_a_failure_shows_in_rq_without_its_text_and_spares_the_jobs_other_games(redis_server, referee, queue):
    game = only_in_a_job(awaiting_its_score(referee))
    enqueue(queue, PLAY, leases("raises", game.id))
    with Worker(redis_server.url, "--queue", "games", env={"RUMMY_LOG_LEVEL": "debug"}, program=FAULTY) as worker:
        [recorded] = failures(queue, 1)
        wait_until(lambda: read_totals(referee.store).get(("job_failures", "play", "total")) == 1)
        assert '"error":"ValueError"' in worker.output
        assert f"holds {faulty_worker.CARD}" not in worker.output + recorded
    assert "in faulty_play" in recorded
    assert recorded.endswith("ValueError")
    assert game.state.ended
    assert "queue rummy-games 0, 0 executing, 0 finished, 1 failed" in rq_command(redis_server, "info", "--raw")


def test_a_damaged_log_fails_its_job_and_its_work_is_kept(redis_server, referee, queue):
    game = awaiting_its_score(referee)
    referee.store.call("XDEL", keyspace.of_game(game.id, "log"), "2-0")
    with Worker(redis_server.url, "--queue", "games"):
        assert failures(queue, 1)[0].endswith("DamagedLog")
    assert referee.store.call("ZSCORE", DueSet.of_game(due.PLAY, game.id, "default").key, game.id)


def test_a_job_that_hangs_is_ended_at_its_timeout_and_the_games_behind_it_are_scored(redis_server, referee, queue):
    game = only_in_a_job(awaiting_its_score(referee))
    enqueue(queue, PLAY._replace(timeout_seconds=1), leases("loops", "loops", game.id))
    with Worker(redis_server.url, "--queue", "games", program=FAULTY):
        wait_until(lambda: game.state.ended)
        assert all(each.endswith("JobTimeoutException") for each in failures(queue, 2))
        wait_until(lambda: is_served(referee.store, "games"))


def test_a_job_that_no_timeout_can_end_is_reported_until_another_worker_starts(redis_server, referee, queue):
    enqueue(queue, PLAY._replace(timeout_seconds=1), leases("blocks"))
    with (
        Worker(redis_server.url, "--queue", "games", program=FAULTY),
        Api(redis_server.url) as api,
        api.client() as client,
    ):
        wait_until(lambda: "stuck in a job" in client.get("/readyz").text, interval=0.1)
        assert refused(client.get("/readyz")) == (503, "no_worker")
        game = awaiting_its_score(referee)
        with Worker(redis_server.url, "--queue", "games"):
            wait_until(lambda: game.state.ended and api.answers("/readyz"))


def test_a_job_that_runs_for_longer_than_its_lease_runs_once_with_two_workers(redis_server, referee):
    patient = {"program": FAULTY, "env": {"TIMEOUT": 60}}
    with (
        Worker(redis_server.url, "--queue", "games", **patient),
        Worker(redis_server.url, "--queue", "games", **patient),
    ):
        wait_until(lambda: redis_server.client().scard("rq:workers:rummy-games") == 2)
        make_due(referee, "slow")
        wait_until(lambda: not referee.store.call("EXISTS", DueSet(due.PLAY, "0").key), what="the job to drop its id")
    assert referee.store.call("GET", "slow runs") == b"1"


def test_work_that_hangs_is_put_off_for_ten_times_as_long_as_it_ran(redis_server, referee):
    make_due(referee, "loops")
    with Worker(redis_server.url, "--queue", "games", program=FAULTY):
        began = now_ms()
        wait_until(lambda: count_failing(referee.store, due.PLAY, now_ms()) == 1)
    assert int(referee.store.call("ZSCORE", DueSet(due.PLAY, "0").key, "loops")) > began + 10_000


def test_rq_suspend_stops_no_game(redis_server, referee):
    assert "Suspending" in rq_command(redis_server, "suspend")
    game = awaiting_its_score(referee)
    with Worker(redis_server.url, "--queue", "games"):
        wait_until(lambda: game.state.ended)


def test_work_that_1_0_had_queued_is_done_and_queues_of_its_names_are_left_alone(redis_server, referee):
    redis, game = redis_server.client(), only_in_a_job(awaiting_its_score(referee))
    redis.zadd(f"rummy:{{s{game.id[0]}}}:due:play", {game.id: now_ms() + 1000})  # under a lease
    # As 1.0 enqueued them. Beside each waits the job of another program, pickled as rq does by default.
    for name, kind in (("games", "play"), ("tallies", "tallies"), ("webhooks", "webhooks")):
        old = Queue(name, connection=redis, serializer=JSONSerializer)
        old.enqueue_call(kind, args=[game.id], result_ttl=0, description=kind)
        Queue(name, connection=redis).enqueue("shop.send_receipt", 42)
    before = {key: redis.dump(key) for key in redis.keys("rq:job:*") + redis.keys("rq:queue:*")}
    assert len(before) == 9

    with Worker(redis_server.url):
        wait_until(lambda: redis.scard("rq:workers") >= 4)
        wait_until(
            lambda: redis.keys("*:tally:board:all"),
            what="the score and the tally",
        )
    assert {key: redis.dump(key) for key in before} == before
    assert len(game.events("round_scored")) == 1


def test_a_stored_job_cannot_choose_a_function_a_callback_or_a_url(redis_server, referee, queue, tmp_path):
    marker, game = tmp_path / "ran", only_in_a_job(awaiting_its_score(referee))
    queue.enqueue(os.mkdir, str(marker))
    queue.enqueue(tally, game.id)  # ours, but not this queue's
    pickled = queue.enqueue(play)
    queue.connection.hset(pickled.key, "data", zlib.compress(b"cos\nmkdir\n(V%b\ntR." % bytes(marker)))
    with Receiver() as receiver:
        # Importing this module prints a poem, so the output shows whether a callback was so much as looked up.
        extras = {"on_success": Callback("this.s"), "on_failure": Callback("this.s")}
        extras["webhooks"] = [Webhook(receiver.url, status) for status in ("finished", "failed")]
        failing = queue.enqueue(os.mkdir, str(marker), **extras)
        queue.enqueue(play, *map(list, leases(game.id)), **extras)
        assert len(json.loads(queue.connection.hget(failing.key, "webhooks"))) == 2
        with Worker(redis_server.url, "--queue", "games", env={"PYTHONUNBUFFERED": 1}) as worker:
            # Jobs are taken in order, so this one's failure shows that the others are over.
            queue.enqueue(os.mkdir, str(marker))
            causes = sorted(each.split()[-1] for each in failures(queue, 5))
            assert "Zen of Python" not in worker.output
    assert causes == ["DeserializationError", *["JobNotAllowed"] * 4]
    assert game.state.ended
    assert (marker.exists(), receiver.received) == (False, [])
