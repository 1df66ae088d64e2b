"""`SENTINEL FAILOVER` leaves the old primary running with its other replica for some seconds. Here that lasts."""

from contextlib import suppress

import pytest
import redis

from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.subscription import listen
from tests.support.local_game import LocalGame, once_available, open_referee
from tests.support.redis_sets import SentinelSet, ask
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def servers():
    with SentinelSet(promotable=1) as running:
        running.await_quorum()
        for server in (running.primary, running.replicas[1]):
            ask(server, "ACL", "SETUSER", "default", "-slaveof", "-replicaof")
        yield running


def promote(servers):
    """Returns the new primary as soon as it has left the old one, which may be before other Sentinels have heard."""

    def is_promoted():
        with suppress(redis.ConnectionError):  # a promotion ends every client's connection
            return ask(servers.replicas[0], "ROLE")[0] == b"master"

    servers.begin_failover(servers.sentinels[1])
    wait_until(is_promoted, what="the promotion")
    return servers.replicas[0]


def test_the_old_primary_acknowledges_nothing_whatever_a_process_knew_of_its_replicas(servers):
    knew_one, knew_both, knew_none = (open_referee(servers.url, min_replicas=1) for _ in range(3))
    ask(servers.replicas[0], "CONFIG", "SET", "masterauth", "wrong")
    ask(servers.primary, "CLIENT", "KILL", "TYPE", "replica")
    once_available(lambda: LocalGame(knew_one))
    ask(servers.replicas[0], "CONFIG", "SET", "masterauth", "")
    wait_until(lambda: ask(servers.primary, "WAIT", 2, 100) == 2, what="the replica to return")
    once_available(lambda: LocalGame(knew_both))

    promote(servers)
    for referee in (knew_none, knew_one, knew_both):
        with pytest.raises(StoreUnavailable):
            LocalGame(referee)


def test_the_old_primary_acknowledges_nothing_after_a_promotion_that_no_sentinel_in_reach_knows_of(servers):
    running, starting = (open_referee(servers.url, min_replicas=1) for _ in range(2))
    once_available(lambda: LocalGame(running))
    ask(servers.replicas[0], "REPLICAOF", "NO", "ONE")
    ask(servers.replicas[0], "ACL", "SETUSER", "default", "-slaveof", "-replicaof")
    for referee in (running, starting):
        with pytest.raises(StoreUnavailable, match="A failover is under way"):
            LocalGame(referee)

    ask(servers.replicas[0], "ACL", "SETUSER", "default", "+replicaof")
    ask(servers.replicas[0], "REPLICAOF", "127.0.0.1", servers.primary.port)
    assert once_available(lambda: LocalGame(running)).state.status == "playing"


def test_reads_and_subscriptions_leave_the_old_primary_though_it_still_answers(servers):
    reader, heard = open_referee(servers.url), []
    LocalGame(reader)
    listen(reader.store, "news", heard.append)
    wait_until(lambda: heard, what="the subscription")

    promoted = promote(servers)
    game = LocalGame(open_referee(promoted.url))
    assert once_available(lambda: reader.games.load(game.id)).state == game.state
    wait_until(lambda: ask(promoted, "PUBLISH", "news", "moved") and "moved" in heard, what="the subscription to move")
