"""The order in which a real worker does a backlog. How long each app waits is measured in `benchmarks/`."""

from rummy import metrics
from rummy.referee import CommandRequest
from rummy.rules.commands import CreateGame, Move
from rummy_worker.jobs import JOBS
from tests.support.local_game import open_referee
from tests.support.service import Worker
from tests.support.waiting import wait_until

MANY = 100


def create(referee, app, bot=None):
    """A game that waits for its score or, with `bot`, for a bot's move."""
    players = [{"id": "a", "bot": bot}, {"id": "b"}]
    game = referee.create(CreateGame(app, "pool", players, "5e" * 32, {"first_dealer": 1, "bot_delay_ms": 0}))
    return game if bot else referee.submit(CommandRequest(game.id, lambda _: Move(0, "drop")))


def test_scores_go_before_bots_and_an_app_with_one_game_due_does_not_wait_for_anothers_backlog(redis_server):
    referee = open_referee(redis_server.url)
    busy_bots = [create(referee, "busy", "easy") for _ in range(MANY)]
    busy_scores = [create(referee, "busy") for _ in range(MANY)]
    quiet_bot, quiet_score = create(referee, "quiet", "easy"), create(referee, "quiet")

    def done_at(game):
        [event, *_] = wait_until(lambda: referee.games.load_whole(game.id).events_after(game.state.version))
        return event["at"]

    def done_before(games, game):
        limit = done_at(game)
        return sum(done_at(each) < limit for each in games)

    with Worker(redis_server.url, "--queue", "games"):
        assert done_before(busy_scores, quiet_score) <= 8
        assert done_before(busy_bots, quiet_score) == 0
        assert done_before(busy_bots, quiet_bot) <= 4


def test_the_metrics_know_every_kind_of_work():
    assert {kind.due_set for kind in JOBS} == set(metrics.WORK)
