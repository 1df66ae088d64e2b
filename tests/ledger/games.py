"""Games on a `Site`, entered by running the worker's job in the test's own process."""

import itertools

from rummy.ledger.enter_game import LEDGER
from rummy.ledger.results import with_results
from rummy.ledger.stored import Ledger
from rummy.store.due import DueSet
from rummy_worker.jobs.ledger import enter_in_ledger
from tests.support.table import Table

_seeds = itertools.count()


def finished(app, seed=None):
    table = Table("points", app=app, seed=next(_seeds) if seed is None else seed)
    table.move("drop")
    table.score()
    return table


def enter(site, table):
    site.put(table)
    enter_in_ledger(site.referee, table.id)


def served(site, app):
    return with_results(site.referee.log, site.keyring, app, Ledger(site.store, site.keyring, app).page(0))


def is_due(site, table):
    return site.store.call("ZSCORE", DueSet.of_game(LEDGER, table.id).key, table.id) is not None
