"""Loads the game that a job is for."""

from rummy import metrics
from rummy.referee import Referee
from rummy.rules.refusal import Refusal
from rummy.store import due
from rummy.store.game import Game

_DAMAGE_RETRY_MS = 30_000


def load_due_game(referee: Referee, kind: str, id: str, *, whole: bool = False) -> Game | None:
    """None, with the work put off or dropped, if the log is damaged or gone."""
    try:
        game = referee.games.load_whole(id) if whole else referee.games.load(id)
    except Refusal:
        due.forget(referee.store, kind, id)
        return None
    if game.damage:
        metrics.count("job_failures", kind)
        # It may only be that this worker has the wrong secret, so the work must not be lost.
        due.settle(referee.store, kind, game, referee.clock() + _DAMAGE_RETRY_MS, referee.clock())
        return None
    return game
