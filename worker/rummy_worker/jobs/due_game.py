"""Loads the game that a job is for."""

from rummy.referee import Referee
from rummy.rules.refusal import Refusal
from rummy.store import due
from rummy.store.game import Game

_DAMAGE_RETRY_MS = 30_000


class DamagedLog(Exception):
    pass


class GameGone(Exception):
    """The job's game is no longer in the store, so its work is dropped."""


def load_due_game(referee: Referee, due_set: str, id: str, *, whole: bool = False) -> Game | None:
    """None if the game is gone, and its work is dropped. A damaged log puts the work off, and fails the job."""
    try:
        game = referee.games.load_whole(id) if whole else referee.games.load(id)
    except Refusal:
        due.forget(referee.store, due_set, id)
        return None
    if game.damage:
        # It may only be that this worker has the wrong secret, so the work must not be lost.
        due.settle(referee.log, due_set, game, referee.clock() + _DAMAGE_RETRY_MS, referee.clock())
        raise DamagedLog
    return game
