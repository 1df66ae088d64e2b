"""When players could reach the service. API processes send heartbeats, and a gap between two is an outage.

A heartbeat is a write, so it stops as moves do: when the API is away, and when Redis is away or full.
"""

from contextlib import suppress
from typing import Literal, NamedTuple

from rummy.rules.table.clock import deadline
from rummy.rules.table.options import WEEK
from rummy.rules.table.times import read_time
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.redis.cluster import Cluster
from rummy.store.redis.connection import Store, StoreUnavailable, in_pairs
from rummy.store.redis.exchange import is_silent
from rummy.store.redis.scripts import Script, Write

HEARTBEAT_MS = 200
MAX_STEADY_GAP_MS = 500
MIN_OUTAGE_MS = 1000  # a shorter gap is a blip, unless it was a restart

_HEARTBEAT = Script("heartbeat")


class Heartbeat(NamedTuple):
    """The latest from any API process. Its times are 0 if there has been none."""

    at: int
    steady_since: int
    has_stopped: bool


class Outage(NamedTuple):
    since: int
    until: int


def answering_shards(store: Store) -> list[str]:
    """Leaves out those whose server hangs, since the wait for it would put a gap in the others' heartbeats."""
    pool_for = store.topology.pool_for
    return [shard for shard in _watched_shards(store) if not is_silent(pool_for(_keys(shard)[0].encode()))]


def send_api_heartbeat(store: Store, step: Literal["start", "beat", "stop"]) -> bool:
    """Whether any server took it."""
    args = (step, MAX_STEADY_GAP_MS, MIN_OUTAGE_MS)
    replies = store.try_batch([_HEARTBEAT(_keys(shard), args) for shard in answering_shards(store)])
    return not all(isinstance(reply, Exception) for reply in replies)


def ask_for_heartbeat(store: Store) -> None:
    with suppress(StoreUnavailable):  # on a Cluster, the channel's node need not be the game's
        store.call("PUBLISH", keyspace.HEARTBEAT_CHANNEL, "")


def read_heartbeat(store: Store, game: str) -> Heartbeat:
    at, steady_since, step = store.call("HMGET", _keys_for(store, game)[0], "at", "steady_since", "step")
    return Heartbeat(int(at or 0), int(steady_since or 0), step == b"stop")


def read_outages(store: Store, game: str, ended_after: int) -> list[Outage]:
    """Those that this game's players met, oldest first."""
    keys = _keys_for(store, game)[1], _own_outages_key(game)
    found = store.batch([("ZRANGEBYSCORE", key, f"({ended_after}", "+inf", "WITHSCORES") for key in keys])
    outages = [Outage(int(since), int(until)) for each in found for since, until in in_pairs(each)]
    return sorted(outages, key=lambda outage: outage.until)


def restore_writes(game: Game, now: int) -> list[Write]:
    """Nobody could move in a game that was lost or damaged, even if the service was up."""
    if deadline(game.state) is None:
        return []
    key = _own_outages_key(game.id)
    # A turn lasts a week at most. The second week is for workers that come late.
    return [Write("ZADD", [key], [now, read_time(game.state.at)]), Write("EXPIRE", [key], [2 * WEEK])]


def _own_outages_key(game: str) -> str:
    return keyspace.of_game(game, "outages")


def _watched_shards(store: Store) -> str:
    """On a Cluster, one node may be away while the others take moves. On one server, a shard stands for all."""
    return keyspace.SHARDS if isinstance(store.topology, Cluster) else keyspace.SHARDS[0]


def _keys_for(store: Store, game: str) -> list[str]:
    watched = _watched_shards(store)
    return _keys(game[0] if game[0] in watched else watched[0])


def _keys(shard: str) -> list[str]:
    return [keyspace.in_shard(shard, "heartbeat"), keyspace.in_shard(shard, "outages")]
