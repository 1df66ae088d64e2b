"""Does what is due in a game: scores its round, calls time, or moves for a bot.

Each append sets when the game is next due, whoever makes it, and that ends the job's lease.
"""

import time

from rummy import metrics
from rummy.bots import choose_move
from rummy.referee import CommandRequest, Referee
from rummy.rules.table.clock import next_due_work
from rummy.rules.table.commands import Command, ScoreRound
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.times import read_time
from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility
from rummy.store import due
from rummy.store.game import Game
from rummy.store.redis.connection import StoreUnavailable
from rummy_worker.jobs.clocks import Wait, when_time_is_up
from rummy_worker.jobs.due_game import load_sound_game

# After this long, a table of bots goes back in the queue as soon as a turn ends.
_BOT_SLICE_SECONDS = 0.005


class _MovedOn(Refusal):
    """A refusal, so that the referee believes it only of a game that it has just read from Redis."""


def play(referee: Referee, id: str) -> None:
    """Scores the round, or deals with a deadline that has passed."""
    game = load_sound_game(referee, id)
    match _work_due(referee, game):
        case "score":
            if scored := _submit(referee, game, ScoreRound()):
                lag = read_time(scored.events[0]["at"]) - read_time(game.state.at)
                metrics.observe("scoring_lag_seconds", lag / 1000)
        case "clock" if not referee.catch_up.is_done(id[0]):
            # Redis may have been restored, and only the archive, which is away, can say whether the game has ended.
            raise StoreUnavailable("Clocks wait until the archive answers")
        case "clock":
            step = when_time_is_up(referee, game)
            if isinstance(step, Wait):
                _reschedule(referee, game, not_before=step.until)
            else:
                _submit(referee, game, step)
        case _:
            _reschedule(referee, game)


def move_bots(referee: Referee, id: str) -> None:
    game: Game | None = load_sound_game(referee, id)
    if game and _work_due(referee, game) != "bot":
        _reschedule(referee, game)
    stop_at = time.monotonic() + _BOT_SLICE_SECONDS
    while game and _work_due(referee, game) == "bot":
        player = game.state.players[game.state.turn.seat]
        assert player.bot
        game = _submit(referee, game, choose_move(player.bot, view(game.state, Visibility(player.seat))))
        if game and game.state.turn.seat != player.seat and time.monotonic() > stop_at:
            return


def _work_due(referee: Referee, game: Game) -> str | None:
    work = next_due_work(game.state)
    return work.work if work and work.due <= referee.clock() else None


def _submit(referee: Referee, game: Game, command: Command) -> Game | None:
    """Submits the command, or returns None if another writer got in first. So a repeated job does nothing."""

    def unless_moved_on(current: Game) -> Command:
        if current.head != game.head:
            raise _MovedOn("wrong_phase", "The game has moved on.")
        return command

    try:
        return referee.submit(CommandRequest(game.id, unless_moved_on))
    except _MovedOn:
        return None


def _reschedule(referee: Referee, game: Game, not_before: int = 0) -> None:
    """Ends the lease of a job that appended nothing, by setting when the game is next due."""
    referee.log.write_if_unmoved(game.id, game.stored_head, due.play_writes(game, referee.clock(), not_before))
