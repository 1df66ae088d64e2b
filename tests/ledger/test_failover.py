"""With RUMMY_MIN_REPLICAS, a failover loses no entry and leaves none that names a lost event."""

import pytest

from rummy.ledger.enter_game import enter_game
from rummy.store.redis.connection import StoreUnavailable
from rummy_worker.jobs.ledger import enter_in_ledger
from tests.ledger.games import finished, is_due, served
from tests.support.backups import Site
from tests.support.local_game import once_available, open_referee
from tests.support.redis_sets import ReplicatedPair, await_replica

pytestmark = pytest.mark.slow


def test_nothing_is_entered_or_called_done_until_a_replica_has_it(app):
    with ReplicatedPair() as pair:
        site, referee = Site(pair.url), open_referee(pair.url, min_replicas=1)
        kept, lost = finished(app), finished(app)
        site.put(kept)
        await_replica(pair.primary)
        pair.link.point_at(None)
        site.put(lost)
        with pytest.raises(StoreUnavailable):
            enter_in_ledger(referee, lost.id)
        assert served(site, app) == []

        enter_game(site.referee.log, site.keyring, site.game(kept.id), replicas=0)
        with pytest.raises(StoreUnavailable):
            enter_game(site.referee.log, site.keyring, site.game(kept.id), replicas=1)

        pair.fail_over()
        assert once_available(lambda: is_due(site, kept))
        assert served(site, app) == []
        enter_in_ledger(site.referee, kept.id)
        assert [(entry["game"], entry["type"]) for entry in served(site, app)] == [
            (kept.id, "created"),
            (kept.id, "ended"),
        ]
