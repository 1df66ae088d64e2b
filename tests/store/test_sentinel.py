"""Three real Sentinels, with TLS and passwords throughout."""

from contextlib import suppress

import pytest

from rummy.settings import SetupError
from rummy.store.redis.connection import StoreUnavailable, connect
from rummy.store.redis.health import check_server
from tests.drill.checks import check_games
from tests.drill.crowd import Crowd
from tests.support.local_game import LocalGame, open_referee
from tests.support.redis_sets import PASSWORD, SentinelSet, ask, paused
from tests.support.service import Api, Worker
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def servers(certificates):
    with SentinelSet(certificates) as running:
        yield running


def test_a_wrong_name_or_password_is_refused_at_start_and_no_password_is_shown(servers):
    for right, wrong in (("/games", "/other"), (PASSWORD, "not-this-one"), ("=of-the-sentinels", "=not-this-one")):
        with pytest.raises(SetupError, match="Check RUMMY_REDIS_URL") as refusal:
            check_server(connect(servers.url.replace(right, wrong)))
        assert not any(secret in str(refusal.value) for secret in (PASSWORD, "of-the-sentinels", "not-this-one"))


def test_a_sentinel_that_is_named_as_a_plain_server_is_refused_at_start(servers, certificates):
    url = f"rediss://:of-the-sentinels@127.0.0.1:{servers.sentinels[0].port}?{certificates.query}"
    with pytest.raises(SetupError, match=r"redis\+sentinel://"):
        check_server(connect(url))


def test_a_write_goes_on_without_a_frozen_replica_and_that_is_no_break_with_redis(servers):
    store = connect(servers.url)
    wait_until(lambda: store.call("PING") and store.topology.pool.replicas_keeping_up == 2, what="the replicas")
    connection_id = store.call("CLIENT", "ID")
    with paused(servers.replicas[0]):
        assert store.call_and_replicate(("SET", "rummy:key", 1), 1) == b"OK"
    assert store.call("CLIENT", "ID") == connection_id


def test_play_goes_on_through_a_failover_with_a_replica_behind_and_a_sentinel_dead_and_nothing_is_lost(servers):
    env = {"RUMMY_ACCEPT_DATA_LOSS": ""}
    with (
        Worker(servers.url, env=env) as worker,
        Api(servers.url, env=env) as api,
        Crowd(lambda: [api.port], "sentinel") as crowd,
    ):
        servers.await_quorum()
        with paused(servers.replicas[0]):
            ask(servers.primary, "CLIENT", "KILL", "TYPE", "replica")
            crowd.await_moves(100)
            servers.primary.kill()
            servers.sentinels[0].kill()
        wait_until(lambda: servers.primary_port() != servers.primary.port, timeout=120, what="the failover")
        crowd.await_moves(100)
        crowd.finish()

        broken, _ = check_games(crowd, connect(servers.url))
        assert broken == {}
        assert any(app.client.seconds_to_503 for app in crowd.apps)
        assert PASSWORD not in api.output + worker.output


def test_a_failover_by_command_loses_no_move_that_the_old_primary_and_its_other_replica_took():
    with SentinelSet() as servers:
        servers.await_quorum()
        referee, acknowledged = open_referee(servers.url, min_replicas=1), []

        def create_a_game():
            with suppress(StoreUnavailable):
                acknowledged.append(LocalGame(referee).id)
                return True

        wait_until(create_a_game)
        servers.begin_failover(servers.sentinels[0])
        while servers.primary_port() == servers.primary.port:
            create_a_game()
        [promoted] = [replica for replica in servers.replicas if replica.port == servers.primary_port()]
        wait_until(create_a_game)
        assert open_referee(promoted.url).log.missing(acknowledged) == []
