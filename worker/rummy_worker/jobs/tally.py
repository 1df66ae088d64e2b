"""Counts an ended game in its players' tallies, and in the signs that leads are drawn from."""

from rummy.referee import Referee
from rummy.reports.leads.signs import can_show_signs
from rummy.store import due
from rummy.store.projections.counting import count_game
from rummy_worker.jobs.due_game import load_due_game


def tally(referee: Referee, id: str) -> None:
    game = load_due_game(referee, due.TALLIES, id)
    if game and (can_show_signs(game.state) or game.state.void) and game.events_after(0) is None:
        game = load_due_game(referee, due.TALLIES, id, whole=True)
    if game:
        count_game(referee.store, game)
        due.settle(referee.log, due.TALLIES, game, None, referee.clock())
