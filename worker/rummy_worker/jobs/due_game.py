"""Loads the game that a job is for."""

from rummy.ledger.purges import remove_again
from rummy.referee import Referee
from rummy.rules.table.refusal import Refusal
from rummy.store.game import Game


class DamagedLog(Exception):
    """The game's log fails its checks. It may yet be restored, so its work is tried again later."""


class GameGone(Exception):
    """The job names nothing that is in the store, so its work is dropped."""


def load_sound_game(referee: Referee, id: str, *, whole: bool = False) -> Game:
    try:
        game = referee.games.load_whole(id) if whole else referee.games.load(id)
    except Refusal:
        raise GameGone from None
    if game.purged:
        remove_again(referee.store, game.state.app, [id])
        raise GameGone
    if game.damage:
        raise DamagedLog
    return game
