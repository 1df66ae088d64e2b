"""The settings that a process starts with, on each kind of Redis."""

import pytest

from rummy.settings import Settings, SetupError
from rummy.startup import check_start
from tests.support.certificates import Certificates
from tests.support.redis_sets import ClusterSet, ReplicatedPair, SentinelSet, ask
from tests.support.service import SECRET


def start(url, warnings=None, **env):
    settings = Settings.from_env({"RUMMY_REDIS_URL": url, "RUMMY_SECRET": SECRET} | env)
    return check_start(settings, ([] if warnings is None else warnings).append)


def assert_an_unsafe_replica_is_refused_unless_it_is_down(url, replica):
    ask(replica, "CONFIG", "SET", "appendonly", "no")
    with pytest.raises(SetupError, match=f"replica 127.0.0.1:{replica.port} has appendonly no"):
        start(url)
    assert start(url, RUMMY_ACCEPT_DATA_LOSS="true").min_replicas == 1
    replica.kill()
    assert start(url).min_replicas == 1


@pytest.mark.parametrize("name", ["RUMMY_SECRET", "RUMMY_API_KEY"])
def test_a_secret_or_key_needs_24_characters(name):
    Settings.from_env({name: "x" * 24})
    with pytest.raises(SetupError, match=f"{name} is under 24 characters"):
        Settings.from_env({name: "x" * 23})


def test_a_retired_secret_may_be_short():
    assert Settings.from_env({"RUMMY_RETIRED_SECRETS": "abc"}).retired_secrets == ("abc",)


def test_one_server_waits_for_no_replica_and_is_warned_if_it_has_one(redis_server):
    warnings = []
    assert (start(redis_server.url, warnings).min_replicas, warnings) == (0, [])
    with ReplicatedPair() as pair:
        assert (start(pair.url, warnings, RUMMY_MIN_REPLICAS="0").min_replicas, warnings) == (0, [])
        start(pair.url, warnings)
    assert "set RUMMY_MIN_REPLICAS=1" in warnings[0]


@pytest.mark.slow
def test_with_sentinel_a_move_waits_for_a_replica_unless_0_is_asked_for(tmp_path):
    with SentinelSet(Certificates(tmp_path / "tls")) as servers:
        servers.await_quorum()
        assert start(servers.url).min_replicas == 1
        assert start(servers.url, RUMMY_MIN_REPLICAS="0").min_replicas == 0
        assert_an_unsafe_replica_is_refused_unless_it_is_down(servers.url, servers.replicas[0])


@pytest.mark.slow
def test_on_a_cluster_a_move_waits_for_a_replica_if_there_are_any():
    with ClusterSet() as cluster:
        assert start(cluster.url).min_replicas == 0
        replica = cluster.add_replica(cluster.nodes[0])
        assert start(cluster.url).min_replicas == 1
        assert_an_unsafe_replica_is_refused_unless_it_is_down(cluster.url, replica)
