"""Enters a game in its app's ledger."""

from rummy.ledger.enter_game import LEDGER, enter_game
from rummy.referee import Referee
from rummy.store import due
from rummy_worker.jobs.due_game import load_sound_game


def enter_in_ledger(referee: Referee, id: str) -> None:
    game = load_sound_game(referee, id, whole=True)
    if replicas := referee.settings.min_replicas:
        # An entry never changes, so it must not name an event that a failover could still lose.
        referee.log.await_replicas(id, game.events[-1], replicas)
    enter_game(referee.log, referee.keyring, game, replicas)
    # Moves call for no entry, so those made meanwhile need not bring the job back.
    if not game.state.ended and not (latest := referee.games.load(id)).state.ended:
        game = latest
    due.end_lease(referee.log, LEDGER, game, referee.clock())
