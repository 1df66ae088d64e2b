"""Removes an app's purged games from both stores, a batch at a time, so that the apps take turns."""

from rummy.ledger.purges import PURGING_APPS
from rummy.purging.removal import take_step
from rummy.referee import Referee


def remove_purged(referee: Referee, app: str) -> None:
    has_more = take_step(referee, app)
    # If a crash or a race loses the app here, its next count wakes it.
    referee.store.call("ZREM", PURGING_APPS.key, app)
    if has_more:
        PURGING_APPS.wake(referee.store, app)
