"""Does what a game is owed: scores its round, calls time, or moves for a bot."""

from rummy import metrics
from rummy.bots import choose_move
from rummy.referee import CommandRequest, Referee
from rummy.rules.commands import CallTime, Command, ScoreRound
from rummy.rules.due_work import DueWork, next_due_work
from rummy.rules.refusal import Refusal
from rummy.rules.times import read_time
from rummy.rules.views import view
from rummy.rules.visibility import Visibility
from rummy.store import due
from rummy.store.game import Game
from rummy_worker.jobs.due_game import load_due_game

# A table of bots then waits its turn, like any other.
_MAX_STEPS = 12


class _NothingOwed(Refusal):
    pass


def play(referee: Referee, id: str) -> None:
    game = load_due_game(referee, due.PLAY, id)
    if game is None:
        return
    if not _owed_now(referee, game):
        work = next_due_work(game.state)
        due.settle(referee.store, due.PLAY, game, work.due if work else None, referee.clock())
        return
    # Each append sets when the game is next due, whoever makes it, so there is nothing to settle after one.
    for _ in range(_MAX_STEPS):
        try:
            game = _step(referee, id)
        except _NothingOwed:
            return
        if not _owed_now(referee, game):
            return


def _step(referee: Referee, id: str) -> Game:
    owed_since = ""

    def command(latest: Game) -> Command:
        nonlocal owed_since
        owed_since = latest.state.at
        return _command(referee, latest)

    game = referee.submit(CommandRequest(id, command))
    if game.events[0]["type"] == "round_scored":
        metrics.observe("scoring_lag_seconds", (read_time(game.events[0]["at"]) - read_time(owed_since)) / 1000)
    return game


def _owed_now(referee: Referee, game: Game) -> DueWork | None:
    work = next_due_work(game.state)
    return work if work and work.due <= referee.clock() else None


def _command(referee: Referee, game: Game) -> Command:
    work = _owed_now(referee, game)
    if work is None:
        raise _NothingOwed("wrong_phase", "Someone else has done it.")
    if work.work == "bot":
        bot = game.state.players[game.state.turn.seat]
        return choose_move(str(bot.bot), view(game.state, Visibility(bot.seat)))
    return ScoreRound() if work.work == "score" else CallTime()
