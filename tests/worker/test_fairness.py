"""The order in which a real worker does a backlog. How long each app waits is measured in `benchmarks/`."""

from threading import Event

import pytest

from rummy import metrics
from rummy.referee import CommandRequest
from rummy.rules.table.commands import CreateGame, Move
from rummy.settings import Settings
from rummy.store import due
from rummy.store.due import Lease
from rummy_worker.jobs import JOBS
from rummy_worker.jobs.play import move_bots
from rummy_worker.queues import enqueue, open_queues, waiting_leases
from rummy_worker.worker import WorkerThread
from tests.support.local_game import open_referee
from tests.support.service import Worker
from tests.support.waiting import wait_until

MANY = 40


def create(referee, app, bot=None):
    """A game that waits for its score or, with `bot`, for a bot's move."""
    players = [{"id": "a", "bot": bot}, {"id": "b"}]
    game = referee.create(CreateGame(app, "pool", players, "5e" * 32, {"first_dealer": 1, "bot_delay_ms": 0}))
    return game if bot else referee.submit(CommandRequest(game.id, lambda _: Move(0, "drop")))


def done_at(referee, game):
    [event, *_] = wait_until(lambda: referee.games.load_whole(game.id).events_after(game.state.version))
    return event["at"]


def test_scores_go_before_bots_and_an_app_with_one_game_due_does_not_wait_for_anothers_backlog(redis_server):
    referee = open_referee(redis_server.url)
    busy_bots = [create(referee, "busy", "easy") for _ in range(MANY)]
    busy_scores = [create(referee, "busy") for _ in range(MANY)]
    quiet_bot, quiet_score = create(referee, "quiet", "easy"), create(referee, "quiet")

    def done_before(games, game):
        limit = done_at(referee, game)
        return sum(done_at(referee, each) < limit for each in games)

    with Worker(redis_server.url, "--queue", "games"):
        assert done_before(busy_scores, quiet_score) <= 8
        assert done_before(busy_bots, quiet_score) == 0
        assert done_before(busy_bots, quiet_bot) <= 8


@pytest.mark.parametrize(("scores_waiting", "moved"), [(0, 3), (1, 2)])
def test_a_job_for_bots_hands_back_the_rest_of_its_games_if_a_score_is_waiting(redis_server, scores_waiting, moved):
    referee = open_referee(redis_server.url)
    games = [create(referee, "busy", "easy") for _ in range(3)]
    claimed = [Lease(due.BOTS, game.id[0], "busy", game.id) for game in games]
    scores, bots = queues = open_queues(Settings(redis_url=redis_server.url), "games")
    enqueue(queues, JOBS[1], claimed)
    job = bots.fetch_job(bots.pop_job_id())
    for _ in range(scores_waiting):
        enqueue(queues, JOBS[0], [Lease(due.PLAY, "0", "quiet", "0" * 24)])

    with WorkerThread(referee, queues, Event(), lambda: None).running(job, bots):
        job.perform()
    assert [referee.games.load(game.id).head != game.head for game in games] == [place < moved for place in range(3)]
    assert (waiting_leases([bots]), scores.count) == (claimed[moved:], scores_waiting)


@pytest.mark.parametrize(("games_per_job", "jobs_before_the_bots"), [(1, 3), (4, 6)])
def test_bots_wait_for_a_backlog_of_scores_but_not_for_a_trickle(redis_server, games_per_job, jobs_before_the_bots):
    referee, queues = open_referee(redis_server.url), open_queues(Settings(redis_url=redis_server.url), "games")
    jobs = [(JOBS[0], [create(referee, "busy") for _ in range(games_per_job)]) for _ in range(6)]
    jobs.append((JOBS[1], [create(referee, "busy", "easy") for _ in range(3)]))
    referee.store.batch([("DEL", key) for key in referee.store.scan("*:due:*")])  # so that no other job is made
    for kind, games in jobs:
        enqueue(queues, kind, [Lease(kind.due_set, game.id[0], "busy", game.id) for game in games])

    with Worker(redis_server.url, "--queue", "games"):
        *scores, bots = ([done_at(referee, game) for game in games] for _, games in jobs)
    assert max(scores[jobs_before_the_bots - 1]) <= min(bots)
    assert all(max(bots) <= min(later) for later in scores[jobs_before_the_bots:])


def test_a_bot_that_has_used_up_its_time_still_ends_its_turn_and_no_other_bot_starts(redis_server, monkeypatch):
    monkeypatch.setitem(move_bots.__globals__, "_BOT_SLICE_SECONDS", -1)
    referee, players = open_referee(redis_server.url), [{"id": id, "bot": "easy"} for id in "ab"]
    game = referee.create(CreateGame("default", "pool", players, "5e" * 32))
    move_bots(referee, game.id)
    events = referee.games.load_whole(game.id).events_after(game.state.version)
    assert [event["type"] for event in events] == ["card_drawn", "card_discarded"]


def test_the_metrics_know_every_kind_of_work():
    assert {kind.due_set for kind in JOBS} == set(metrics.WORK)
