"""What a failover does to a move that the replica never got."""

import pytest

from rummy.batching import submit_all
from rummy.rules.table.refusal import Refusal
from rummy.store.redis.connection import StoreUnavailable
from tests.support.local_game import LocalGame, once_available, open_referee
from tests.support.redis_sets import ReplicatedPair, ask, await_replica
from tests.support.waiting import wait_until

troubles = pytest.mark.parametrize(
    "trouble", [lambda link: link.flowing.clear(), lambda link: link.point_at(None)], ids=["lagging", "cut off"]
)

pytestmark = pytest.mark.slow


@pytest.fixture
def pair():
    with ReplicatedPair() as running:
        yield running


@troubles
def test_without_min_replicas_a_failover_loses_an_acknowledged_move_and_the_cache_does_not_hide_it(
    pair, trouble, caplog
):
    game = LocalGame(open_referee(pair.url))
    await_replica(pair.primary)
    trouble(pair.link)
    acknowledged = game.move(0, "draw_stock")
    pair.fail_over()

    assert game.referee.games.cached(game.id).head == acknowledged.head
    with pytest.raises(Refusal, match="wrong_phase"):
        once_available(lambda: game.move(0, "discard", acknowledged.state.drawn))
    assert game.state.version == acknowledged.state.version - 1
    assert caplog.messages == ["A log no longer holds what this process saw in it"]


@troubles
def test_with_min_replicas_a_move_that_a_failover_would_lose_is_not_acknowledged(pair, trouble):
    game = once_available(lambda: LocalGame(open_referee(pair.url, min_replicas=1)))
    acknowledged = once_available(lambda: game.move(0, "draw_stock", key="draw"))
    trouble(pair.link)
    for _ in ("first try", "repeat"):
        with pytest.raises(StoreUnavailable, match="replicas"):
            game.move(0, "discard", acknowledged.state.drawn, key="discard")
    pair.fail_over()
    assert once_available(lambda: game.referee.games.load(game.id)).head == acknowledged.head

    game.referee = open_referee(pair.url)
    game.move(0, "discard", acknowledged.state.drawn, key="discard")
    assert len(game.events("card_discarded")) == 1


def test_a_cached_state_is_dropped_when_the_new_primary_has_another_event_in_its_place(pair):
    game = LocalGame(open_referee(pair.url))
    await_replica(pair.primary)
    pair.link.point_at(None)
    lost = game.move(0, "draw_stock")
    pair.fail_over()
    kept = open_referee(pair.url).submit(game.request(0, "drop"))

    assert kept.state.version == lost.state.version
    assert once_available(lambda: game.referee.games.load(game.id)).head == kept.head != lost.head


def test_a_batch_does_not_wait_for_a_missing_replica_move_by_move_and_is_acknowledged_when_it_returns(pair):
    referee = open_referee(pair.url)
    games = [LocalGame(referee) for _ in range(5)]
    requests = [game.request(0, "draw_stock", key="k") for game in games]
    careful = open_referee(pair.url, min_replicas=1)
    pair.link.flowing.clear()
    ask(pair.primary, "CONFIG", "RESETSTAT")

    assert all(isinstance(result, StoreUnavailable) for result in submit_all(careful, requests))
    assert pair.primary.client().info("commandstats")["cmdstat_wait"]["calls"] < len(requests)
    pair.link.flowing.set()
    wait_until(lambda: not any(isinstance(result, Exception) for result in submit_all(careful, requests)))
    assert [len(game.events("card_drawn")) for game in games] == [1] * 5


def test_a_connection_to_a_primary_that_was_demoted_is_given_up(pair):
    game = LocalGame(open_referee(pair.url))
    await_replica(pair.primary)
    ask(pair.replica, "REPLICAOF", "NO", "ONE")
    ask(pair.primary, "REPLICAOF", "127.0.0.1", pair.replica.port)
    pair.front.target = pair.replica.port  # as a name is pointed elsewhere: open connections stay

    with pytest.raises(StoreUnavailable):
        game.move(0, "draw_stock")
    assert game.move(0, "draw_stock").state.drawn
