"""A job may still be at work on a game when another worker archives it."""

from rummy.archive.archive_game import ArchiveOutcome
from rummy.store import due
from rummy.store.due import DueSet
from rummy_worker.jobs.tally import tally
from tests.support.archived import finished


def test_work_on_a_game_that_has_left_redis_is_not_due_again(site):
    id = finished(site).id
    loaded, key = site.game(id), DueSet.of_game(due.TALLIES, id).key
    assert site.archive(id) == {id: ArchiveOutcome.ARCHIVED}

    due.settle(site.log, due.TALLIES, loaded, site.referee.clock())
    assert site.store.call("ZCARD", key) == 0

    site.store.call("ZADD", key, 0, id)
    tally(site.referee, id)
    assert site.store.call("ZCARD", key) == 0
