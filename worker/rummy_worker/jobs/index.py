"""Indexes the games that release 1.0 stored, a few in each job, so that tallies get their turn."""

from rummy.listing.backfill import DUE_KEY, INDEX, backfill_some
from rummy.referee import Referee
from rummy.store import keyspace
from rummy.store.due import DueSet


def index_games(referee: Referee, app: str) -> None:
    store = referee.store
    if backfill_some(referee.log, referee.keyring, app):
        store.call("ZREM", DUE_KEY, app)
    else:
        store.call("ZADD", DUE_KEY, referee.clock(), app)
        DueSet(INDEX, keyspace.SHARDS[0]).announce(store)
