"""The order in which a real worker does a backlog. How long each app waits is measured in `benchmarks/`."""

import sys

import pytest

from rummy import metrics
from rummy.referee import CommandRequest
from rummy.rules.table.commands import CreateGame, Move
from rummy.settings import Settings
from rummy.store import due
from rummy.store.due import Lease
from rummy_worker.jobs import JOBS
from rummy_worker.jobs.play import move_bots
from rummy_worker.queues import enqueue, open_queue
from tests.support.local_game import open_referee
from tests.support.service import Worker
from tests.support.waiting import wait_until
from tests.worker import faulty_worker

MANY = 40


def create(referee, app, bot=None):
    """A game that waits for its score or, with `bot`, for a bot's move."""
    players = [{"id": "a", "bot": bot}, {"id": "b"}]
    game = referee.create(CreateGame(app, "pool", players, "5e" * 32, {"first_dealer": 1, "bot_delay_ms": 0}))
    return game if bot else referee.submit(CommandRequest(game.id, lambda _: Move(0, "drop")))


def done_at(referee, game):
    [event, *_] = wait_until(lambda: referee.games.load_whole(game.id).events_after(game.state.version))
    return event["at"]


def test_an_app_with_one_game_due_does_not_wait_for_anothers_backlog(redis_server):
    referee = open_referee(redis_server.url)
    busy_bots = [create(referee, "busy", "easy") for _ in range(MANY)]
    busy_scores = [create(referee, "busy") for _ in range(MANY)]
    quiet_bot, quiet_score = create(referee, "quiet", "easy"), create(referee, "quiet")

    def done_before(games, game):
        limit = done_at(referee, game)
        return sum(done_at(referee, each) < limit for each in games)

    with Worker(redis_server.url, "--queue", "games"):
        assert done_before(busy_scores, quiet_score) <= 8
        assert done_before(busy_bots, quiet_bot) <= 8


@pytest.mark.slow
def test_a_bots_job_that_never_ends_holds_up_no_score(redis_server):
    referee = open_referee(redis_server.url)
    queue = open_queue(Settings(redis_url=redis_server.url), "bots")
    enqueue(queue, JOBS[1], [Lease(due.BOTS, "0", "busy", "blocks")])
    with Worker(redis_server.url, "--queue", "games", program=(sys.executable, faulty_worker.__file__)):
        wait_until(lambda: queue.count == 0, what="the job to be taken")
        game = create(referee, "busy")
        wait_until(lambda: referee.games.load(game.id).state.version > game.state.version, what="the score")


def test_a_bot_that_has_used_up_its_time_still_ends_its_turn_and_no_other_bot_starts(redis_server, monkeypatch):
    monkeypatch.setitem(move_bots.__globals__, "_BOT_SLICE_SECONDS", -1)
    referee, players = open_referee(redis_server.url), [{"id": id, "bot": "easy"} for id in "ab"]
    game = referee.create(CreateGame("default", "pool", players, "5e" * 32))
    move_bots(referee, game.id)
    events = referee.games.load_whole(game.id).events_after(game.state.version)
    assert [event["type"] for event in events] == ["card_drawn", "card_discarded"]


def test_the_metrics_know_every_kind_of_work():
    assert {kind.due_set for kind in JOBS} == set(metrics.WORK)
