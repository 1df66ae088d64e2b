"""A real Cluster of three primaries, with TLS and a password."""

import pytest

from rummy.batching import submit_all
from rummy.settings import SetupError
from rummy.store import keyspace
from rummy.store.log import EventLog
from rummy.store.redis.connection import StoreUnavailable, connect
from rummy.store.redis.health import check_durability, check_server
from tests.support.local_game import LocalGame, once_available, open_referee
from tests.support.redis_sets import PASSWORD, ClusterSet, ask, paused
from tests.support.service import Worker
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster(certificates):
    with ClusterSet(certificates) as running:
        yield running


def owner_of_shard(cluster, shard):
    return cluster.owner(keyspace.in_shard(shard, ""))


def test_a_node_that_is_named_as_a_plain_server_is_refused_at_start(cluster, certificates):
    with pytest.raises(SetupError, match=r"redis\+cluster://"):
        check_server(connect(f"rediss://:{PASSWORD}@127.0.0.1:{cluster.nodes[0].port}?{certificates.query}"))


def test_an_unsafe_setting_on_any_node_is_refused(cluster, request):
    ask(cluster.nodes[2], "CONFIG", "SET", "appendfsync", "no")
    request.addfinalizer(lambda: ask(cluster.nodes[2], "CONFIG", "SET", "appendfsync", "always"))
    with pytest.raises(SetupError, match="has appendfsync no"):
        check_durability(connect(cluster.url))


def test_a_key_finds_its_node_whether_it_is_text_or_bytes_and_wherever_it_stands(cluster):
    store = connect(cluster.url)
    for name in "abcdef":
        store.call("SET", name.encode(), name)
        assert store.call("GET", name) == name.encode()
        assert store.call("OBJECT", "ENCODING", name) == b"embstr"


def test_a_slot_on_the_move_refuses_its_own_games_moves_whole_and_no_others(cluster):
    referee = open_referee(cluster.url)
    moving, other = [LocalGame(referee, shard="3") for _ in range(4)], LocalGame(referee, shard="4")
    requests = [game.request(0, "draw_stock", key="k") for game in (*moving, other)]
    source = owner_of_shard(cluster, "3")

    with cluster.migrating(keyspace.in_shard("3", "")):
        *refused, accepted = submit_all(referee, requests)
        assert [str(result) for result in refused] == ["A Redis Cluster slot is being moved"] * 4
        assert accepted.state.drawn
    assert owner_of_shard(cluster, "3") is not source
    assert [game.events("card_drawn") for game in moving] == [[]] * 4
    assert all(result.state.drawn for result in submit_all(referee, requests))


def test_a_search_of_all_logs_fails_rather_than_miss_those_that_move_meanwhile(cluster):
    referee = open_referee(cluster.url)
    ids = {LocalGame(referee, shard=shard).id for shard in keyspace.SHARDS}
    assert ids <= set(EventLog(referee.store).game_ids())

    search = EventLog(referee.store).game_ids()
    next(search)
    with cluster.migrating(keyspace.in_shard("5", "")), pytest.raises(StoreUnavailable, match="moved"):
        list(EventLog(referee.store).game_ids())
    with pytest.raises(StoreUnavailable, match="moved"):
        list(search)


def test_rounds_are_scored_on_the_other_nodes_while_the_one_with_the_workers_heartbeat_is_silent(cluster, redis_server):
    referee, silent = open_referee(cluster.url), cluster.owner(keyspace.worker_heartbeat("games"))
    shard = next(shard for shard in keyspace.SHARDS if owner_of_shard(cluster, shard) is not silent)
    # A worker checks a game that it has not cached against its app's ledger, so that node must answer too.
    app = next(app for app in "abcdefgh" if cluster.owner(keyspace.of_app(app, "ledger")) is not silent)
    first, second = LocalGame(referee, shard=shard, app=app), LocalGame(referee, shard=shard, app=app)
    for node in cluster.nodes:
        ask(node, "CONFIG", "SET", "cluster-require-full-coverage", "no")

    with Worker(cluster.url, "--queue", "games", env={"RUMMY_QUEUE_URL": redis_server.url}) as worker:
        first.move(0, "drop")
        wait_until(lambda: first.state.ended)
        with paused(silent):
            worker.wait_for_output("Redis did not answer|has stopped answering")
            once_available(lambda: second.move(0, "drop", key="k"))
            wait_until(lambda: once_available(lambda: second.state.ended))


def test_a_worker_without_a_queue_url_says_that_a_cluster_needs_one(cluster):
    with Worker(cluster.url) as worker:
        assert worker.process.wait(60) == 1
        assert "Set RUMMY_QUEUE_URL" in worker.output
