"""Brings an app's tallies and leads up to date with its ledger, a page at a time, so that the apps take turns."""

from rummy.ledger.purges import PURGING_APPS
from rummy.ledger.stored import Ledger
from rummy.purging import removal
from rummy.referee import Referee
from rummy.stats.counter import RETRY_MS, LedgerCounter
from rummy.store.due import TALLIED_APPS
from rummy_worker.jobs.due_game import GameGone


def tally(referee: Referee, app: str) -> None:
    store, now = referee.store, referee.clock()
    if not Ledger(store, referee.keyring, app).size:
        raise GameGone
    counter = LedgerCounter.of_app(referee.log, referee.keyring, app)
    counter.count_page(now)
    counter.retry_skipped(now)
    if removal.has_work(store, app):
        PURGING_APPS.wake(store, app)
    # An app never leaves the set, so a crash can only delay its counting. An entry that came during the lease woke
    # nobody, so the look for more work must come after the lease has ended.
    store.call("ZADD", TALLIED_APPS.key, now + RETRY_MS, app)
    if counter.has_work(now):
        TALLIED_APPS.wake(store, app)
