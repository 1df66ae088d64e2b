"""Gives the games that release 1.0 stored their whole rows, and their entries in the indexes that it lacked."""

from contextlib import suppress

import orjson

from rummy.listing import index
from rummy.listing.paging import places_in
from rummy.listing.rows import row_of
from rummy.listing.search import Place, Window
from rummy.listing.summaries import Summary, read_summaries
from rummy.proofs.keyring import Keyring
from rummy.store import keyspace
from rummy.store.clock import RedisClock
from rummy.store.due import DueSet
from rummy.store.games import read_game
from rummy.store.log import EventLog
from rummy.store.redis.connection import Store, StoreUnavailable

INDEX = "index"
# Its names are apps.
DUE_KEY = DueSet(INDEX, keyspace.SHARDS[0]).key
GAMES_AT_ONCE = 100
_DONE = b"done"


def is_backfilled(store: Store, app: str) -> bool:
    """If not, it asks a worker to see to it."""
    if store.call("GET", _progress_key(app)) == _DONE:
        return True
    # A full Redis takes no writes, and must still give lists.
    with suppress(StoreUnavailable):
        store.call("ZADD", DUE_KEY, "NX", RedisClock(store)(), app)
    return False


def backfill_some(log: EventLog, keyring: Keyring, app: str) -> bool:
    """Takes the next few games, newest first. True if none is left."""
    store, key = log.store, _progress_key(app)
    progress = store.call("GET", key)
    if progress == _DONE:
        return True
    after = Place(*orjson.loads(progress)) if progress else None
    places = places_in(store, app, ["all"], Window(None, None, after, GAMES_AT_ONCE))
    for place in places:
        while keyspace.is_game_id(place.game) and not _add_entries(log, keyring, place.game):
            pass
    is_done = len(places) < GAMES_AT_ONCE
    store.call("SET", key, _DONE if is_done else orjson.dumps([*places[-1]]))
    return is_done


def made_whole(log: EventLog, keyring: Keyring, id: str, summary: Summary) -> Summary:
    """Reads the log if release 1.0 wrote the summary, and stores the new one. A damaged game keeps its blanks."""
    game = None if summary.version else read_game(log, keyring, id)
    if game is None or game.damage:
        return summary
    with suppress(StoreUnavailable):
        log.write_if_unmoved(id, game.stored_head, index.index_writes(game))
    return Summary(game.state.app, row_of(game.state), game.state.version)


def _add_entries(log: EventLog, keyring: Keyring, id: str) -> bool:
    """False if the game moved meanwhile."""
    [summary] = read_summaries(log, [id])
    if summary is None:
        return True
    app, row, *_ = made_whole(log, keyring, id, summary)
    return log.write_if_unmoved(id, summary.stored_head, index.adding(index.entries(id, app, row)))


def _progress_key(app: str) -> str:
    return keyspace.of_app(app, "backfilled")
