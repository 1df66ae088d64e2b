"""Does what is due in a game: scores its round, calls time, or moves for a bot."""

from functools import partial
from typing import assert_never

from rummy import metrics
from rummy.bots import choose_move
from rummy.referee import CommandRequest, Referee
from rummy.rules.commands import CallTime, Command, ScoreRound
from rummy.rules.due_work import next_due_work
from rummy.rules.refusal import Refusal
from rummy.rules.times import read_time
from rummy.rules.views import view
from rummy.rules.visibility import Visibility
from rummy.store import due
from rummy.store.game import Game
from rummy_worker.jobs.due_game import load_due_game

# After this many, a table of bots goes back in the queue like any other.
_MAX_COMMANDS = 12


class _NothingDue(Refusal):
    """A refusal, so that the referee believes it only of a game that it has just read from Redis."""


def play(referee: Referee, id: str) -> None:
    game = load_due_game(referee, due.PLAY, id)
    if game is None:
        return
    if not _is_due(game, referee.clock()):
        work = next_due_work(game.state)
        due.settle(referee.log, due.PLAY, game, work.due if work else None, referee.clock())
        return
    # Each append sets when the game is next due, whoever makes it, so there is nothing to settle after one.
    for _ in range(_MAX_COMMANDS):
        try:
            before, game = game, referee.submit(CommandRequest(id, partial(_due_command, referee)))
        except _NothingDue:
            return
        _observe_scoring_lag(before, game)
        if not _is_due(game, referee.clock()):
            return


def _is_due(game: Game, now: int) -> bool:
    work = next_due_work(game.state)
    return work is not None and work.due <= now


def _due_command(referee: Referee, game: Game) -> Command:
    """The referee asks again if another writer gets in first, so a job that runs twice does its work once."""
    work = next_due_work(game.state)
    if work is None or work.due > referee.clock():
        raise _NothingDue("wrong_phase", "Someone else has done it.")
    match work.work:
        case "score":
            return ScoreRound()
        case "clock":
            return CallTime()
        case "bot":
            player = game.state.players[game.state.turn.seat]
            assert player.bot
            return choose_move(player.bot, view(game.state, Visibility(player.seat)))
        case _:
            assert_never(work.work)


def _observe_scoring_lag(before: Game, after: Game) -> None:
    event = after.events[0]
    if before.state.status == "scoring" and event["type"] == "round_scored":
        metrics.observe("scoring_lag_seconds", (read_time(event["at"]) - read_time(before.state.at)) / 1000)
