"""Derives one game's summary, indexes, due work, tallies and signs from its log."""

from rummy.proofs.keyring import Keyring
from rummy.rules.due_work import next_due_work
from rummy.store import due, log
from rummy.store.game import Game
from rummy.store.projections import index
from rummy.store.projections.leads import count_signs
from rummy.store.projections.rebuild.guard import if_unmoved
from rummy.store.projections.tallies import count_game
from rummy.store.redis.connection import Command, Store, StoreUnavailable
from rummy.store.webhooks.cursors import read_cursor

_MAX_TRIES = 200


def derive(store: Store, keyring: Keyring, id: str, now: int) -> Game | None:
    """Gives the game. Nothing is derived from a damaged one."""
    game = log.read_whole(store, id, keyring)
    for _ in range(_MAX_TRIES):
        if game is None or game.damage:
            return game
        if store.call(*if_unmoved(id, game.stored_head, _writes(store, game, now))):
            count_game(store, id, game.state)
            count_signs(store, game)
            return game
        game = _caught_up(store, keyring, game)
    raise StoreUnavailable(f"Game {id} moves too fast to be rebuilt")


def _writes(store: Store, game: Game, now: int) -> list[Command]:
    id, work = game.id, next_due_work(game.state)
    play = due.due_key(due.PLAY, id[0])
    writes = index.index_writes(id, game.state, is_new=True)
    writes.append(("ZADD", play, work.due, id) if work else ("ZREM", play, id))
    # With no cursor there is no telling what was sent, and a whole history must not go out again.
    if 0 < read_cursor(store, id) < game.state.version:
        writes.append(("ZADD", due.due_key(due.WEBHOOKS, id[0]), "NX", now, id))
    return writes


def _caught_up(store: Store, keyring: Keyring, game: Game) -> Game | None:
    """Reads only the new events, so as to keep pace with a table of bots."""
    later = log.caught_up(game, log.Reading(*store.call(*log.read_command(game.id, game.state.version))), keyring)
    if later is None or later is game:
        return log.read_whole(store, game.id, keyring)
    later.events = [*game.events, *later.events]
    return later
