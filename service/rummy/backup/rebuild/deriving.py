"""Derives one game's summary, indexes, due work, tallies and signs from its log."""

from rummy.listing import index
from rummy.proofs.keyring import Keyring
from rummy.stats.counting import count_game, note_key
from rummy.store import due
from rummy.store.checking import caught_up
from rummy.store.due import DueSet
from rummy.store.game import Game
from rummy.store.games import read_game
from rummy.store.log import EventLog
from rummy.store.redis.connection import Store, StoreUnavailable
from rummy.store.redis.scripts import Write
from rummy.webhooks.cursors import read_cursor

_MAX_ATTEMPTS = 200


def derive(log: EventLog, keyring: Keyring, id: str, now: int) -> Game | None:
    """Gives the game, if it is in Redis. Nothing is derived from a damaged one."""
    store, game = log.store, read_game(log, keyring, id)
    for _ in range(_MAX_ATTEMPTS):
        if game is None or game.archived:
            return None
        if game.damage:
            # It is not counted now, and must be once it has been restored.
            store.call("DEL", note_key(id))
            return game
        if log.write_if_unmoved(id, game.stored_head, _writes(store, game, now)):
            count_game(store, game)
            return game
        game = _read_again(log, keyring, game)
    raise StoreUnavailable(f"Game {id} moves too fast to be rebuilt")


def _writes(store: Store, game: Game, now: int) -> list[Write]:
    id = game.id
    writes = index.index_writes(game) + due.play_writes(game, now) + due.archive_writes(game)
    # With no cursor there is no telling what was sent, and a whole history must not go out again.
    if 0 < read_cursor(store, id) < game.state.version:
        writes.append(DueSet.of_game(due.WEBHOOKS, id).add(id, now, "NX"))
    return writes


def _read_again(log: EventLog, keyring: Keyring, game: Game) -> Game | None:
    """Reads only the new events, so as to keep pace with a table of bots."""
    later = caught_up(game, log.read(game.id, after=game.state.version), keyring)
    if later is None or later is game:
        return read_game(log, keyring, game.id)
    later.events = [*game.events, *later.events]
    return later
