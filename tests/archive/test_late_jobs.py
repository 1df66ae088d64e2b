"""A job may still be at work on a game when another worker archives it."""

from rummy.archive.archive_game import ArchiveOutcome
from rummy.ledger.enter_game import LEDGER
from rummy.store import due
from rummy.store.due import DueSet
from rummy_worker.jobs.ledger import enter_in_ledger
from tests.support.archived import finished


def test_work_on_a_game_that_has_left_redis_is_not_due_again(site):
    id = finished(site).id
    loaded, key = site.game(id), DueSet.of_game(LEDGER, id).key
    assert site.archive(id) == {id: ArchiveOutcome.ARCHIVED}

    due.end_lease(site.log, LEDGER, loaded, site.referee.clock())
    assert site.store.call("ZCARD", key) == 0

    site.store.call("ZADD", key, 0, id)
    enter_in_ledger(site.referee, id)
    assert site.store.call("ZCARD", key) == 0
