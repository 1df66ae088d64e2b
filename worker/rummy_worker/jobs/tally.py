"""Counts an ended game in its players' tallies, and in the signs that leads are drawn from."""

from rummy.referee import Referee
from rummy.reports.signs import can_show_signs
from rummy.stats.counting import count_game
from rummy.store import due
from rummy_worker.jobs.due_game import load_sound_game


def tally(referee: Referee, id: str) -> None:
    game = load_sound_game(referee, id)
    if (can_show_signs(game.state) or game.state.void) and game.events_after(0) is None:
        game = load_sound_game(referee, id, whole=True)
    count_game(referee.store, game)
    due.settle(referee.log, due.TALLIES, game, referee.clock())
