"""Finds games that may lack a ledger entry and are not due: above all, those that release 1.0 wrote."""

import logging
import threading
import time
from itertools import islice

from rummy.ledger.entering import LEDGER, make_due
from rummy.ledger.results import not_cached
from rummy.referee import Referee
from rummy.store import keyspace
from rummy.store.due import DueSet
from rummy.store.heartbeat import note_ledger_sweep
from rummy.store.redis.connection import StoreUnavailable

logger = logging.getLogger(__name__)

_PAUSE_SECONDS = 86_400
_RETRY_SECONDS = 5
_BATCH = 100


def start_sweeping(referee: Referee) -> None:
    threading.Thread(target=_keep_sweeping, args=(referee,), name="ledger-sweep", daemon=True).start()


def sweep(referee: Referee) -> None:
    """Makes them due a few at a time, so that a new result never waits behind years of old ones."""
    ids = referee.log.game_ids()
    while batch := list(islice(ids, _BATCH)):
        if games := not_cached(referee.log, batch):
            while _waiting(referee) > _BATCH:
                time.sleep(0.1)
            make_due(referee.store, games, referee.clock())
    note_ledger_sweep(referee.store, referee.clock())


def _keep_sweeping(referee: Referee) -> None:
    while True:
        try:
            sweep(referee)
        except StoreUnavailable:
            time.sleep(_RETRY_SECONDS)
            continue
        except Exception:
            logger.exception("The search for games that the ledger lacks has failed")
        time.sleep(_PAUSE_SECONDS)


def _waiting(referee: Referee) -> int:
    now = referee.clock()
    return sum(referee.store.batch([("ZCOUNT", DueSet(LEDGER, shard).key, "-inf", now) for shard in keyspace.SHARDS]))
