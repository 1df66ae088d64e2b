"""Counts an ended game in its players' tallies."""

from rummy.referee import Referee
from rummy.store import due
from rummy.store.tallies import count_game
from rummy_worker.jobs.due_game import load_due_game


def tally(referee: Referee, id: str) -> None:
    if game := load_due_game(referee, due.TALLIES, id):
        count_game(referee.store, id, game.state)
        due.settle(referee.store, due.TALLIES, game, None, referee.clock())
