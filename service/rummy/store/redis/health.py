"""The checks that a Redis is fit to hold games."""

import re
from typing import Any

from redis import ConnectionPool, Redis
from redis.exceptions import NoPermissionError, ResponseError

from rummy.settings import Settings, SetupError
from rummy.store.keyspace import APPENDED_CHANNEL, DUE_CHANNEL, HEARTBEAT_CHANNEL
from rummy.store.redis.cluster import Address, Cluster
from rummy.store.redis.connection import Store, StoreUnavailable, in_pairs
from rummy.store.redis.exchange import exchange
from rummy.store.redis.scripts import Script, with_source
from rummy.store.redis.sentinel import SentinelPool

_SAFE_SETTINGS = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}
_ACCEPT = "or set RUMMY_ACCEPT_DATA_LOSS=true"
_IS_AWAY = "Check RUMMY_REDIS_URL, and that the server is running."
_PERMISSIONS = Script("permissions")
_CHANNELS = (APPENDED_CHANNEL, DUE_CHANNEL, HEARTBEAT_CHANNEL)
# A command of each family that the service uses, and each of its channels.
_NEEDED = (
    *("GET rummy:key", "SET rummy:key 1", "XADD rummy:key * a b", "ZADD rummy:key 1 a", "HSET rummy:key a b"),
    *("SADD rummy:key a", "RPUSH rummy:key a", "UNLINK rummy:key", "EVALSHA 0 0", "SCAN 0", "TIME", "PING"),
    *(f"PUBLISH {channel} a" for channel in _CHANNELS),
    *(f"SUBSCRIBE {channel}" for channel in _CHANNELS),
)
_GRANT = "The user needs ~rummy:* ~rq:* &* +@all -@admin +config|get."


def check_server(store: Store) -> None:
    """Refuses a Redis that is away, is too old, is not of the kind that its URL says, or withholds a permission."""
    for info in _infos(store):
        if int(info["redis_version"].partition(".")[0]) < 7:
            raise SetupError(f"The Redis at RUMMY_REDIS_URL is version {info['redis_version']}. Use 7 or newer.")
        mode = info.get("redis_mode") or info.get("server_mode")  # the second is Valkey's name
        if mode in ("cluster", "sentinel") and not isinstance(store.topology, Cluster):
            raise SetupError(f"This Redis is in {mode} mode, so RUMMY_REDIS_URL must start with redis+{mode}://.")
    _check_permissions(store)


def check_durability(store: Store) -> None:
    """Refuses a Redis that could lose an acknowledged write. A replica that could be promoted is checked too."""
    primaries = store.topology.primaries()
    for pool in [*primaries, *_replicas(store)]:
        [reply] = exchange(pool, [("CONFIG", "GET", *_SAFE_SETTINGS)])
        server = "Redis" if pool in primaries else "The Redis replica {host}:{port}".format(**pool.connection_kwargs)
        if pool not in primaries:
            pool.disconnect()
        if isinstance(reply, StoreUnavailable) and "permission" not in str(reply):
            if pool in primaries:
                raise SetupError(f"{reply}. {_IS_AWAY}")
            continue  # The service must be able to start while a replica is down.
        found = {} if isinstance(reply, Exception) else {name.decode(): text.decode() for name, text in in_pairs(reply)}
        if found.keys() != _SAFE_SETTINGS.keys():
            raise SetupError(
                f"{server} does not show whether it has appendfsync always, so it may lose acknowledged moves. "
                f"Allow its user CONFIG GET (+config|get), {_ACCEPT}."
            )
        if unsafe := [name for name, safe in _SAFE_SETTINGS.items() if found[name] != safe]:
            has = " and ".join(f"{name} {found[name]}" for name in unsafe)
            needs = " and ".join(f"{name} {_SAFE_SETTINGS[name]}" for name in unsafe)
            raise SetupError(f"{server} has {has}, so it can lose acknowledged moves. Give it {needs}, {_ACCEPT}.")


def default_min_replicas(store: Store) -> int:
    """Returns 1 where a replica can be promoted: with Sentinel, and on a Cluster that has replicas."""
    return int(_has_sentinels(store) or bool(_cluster_replicas(store)))


def replica_warnings(store: Store, settings: Settings) -> list[str]:
    """Says where RUMMY_MIN_REPLICAS does not match the replicas. They come and go, so neither case is a refusal."""
    replicas = min(int(info.get("connected_slaves", 0)) for info in _infos(store))
    if replicas < settings.min_replicas:
        return [
            f"RUMMY_MIN_REPLICAS is {settings.min_replicas}, and a Redis primary has {replicas}, so moves get 503. "
            "Start a replica, or lower the setting."
        ]
    if replicas and not (settings.min_replicas or settings.has_min_replicas):
        return ["This Redis has a replica. If that can be promoted, set RUMMY_MIN_REPLICAS=1, or moves can be lost."]
    return []


def _has_sentinels(store: Store) -> bool:
    return isinstance(store.topology.primaries()[0], SentinelPool)


def _cluster_replicas(store: Store) -> set[Address]:
    """Returns the Cluster's replicas, including any that are down."""
    if not isinstance(store.topology, Cluster):
        return set()
    nodes = b"\n".join(_ask(store, "CLUSTER", "NODES")).decode()
    found = re.findall(r"^\w+ (\S*):(\d+)@\d+,?([^\s,=]*)\S* \S*slave", nodes, re.MULTILINE)
    return {(hostname or ip, int(port)) for ip, port, hostname in found}


def _replicas(store: Store) -> list[ConnectionPool]:
    """Returns a pool for each replica that Sentinel or the Cluster could promote."""
    if isinstance(store.topology, Cluster):
        return [store.topology.pool_at(*address) for address in sorted(_cluster_replicas(store))]
    return pool.replica_pools() if isinstance(pool := store.topology.pool, SentinelPool) else []


def check_queue_server(client: Redis) -> None:
    """Refuses a Redis user who may not use rq's keys. Raises `RedisError` if the server is away."""
    try:
        client.exists("rq:queues")
    except NoPermissionError:
        raise SetupError(f"The Redis user lacks the permission to use rq's keys. {_GRANT}") from None


def _check_permissions(store: Store) -> None:
    """Refuses a user who lacks a permission. Redis does not undo a script, so it would store half of its writes."""
    try:
        forbidden = store.on_each_primary(*with_source(_PERMISSIONS([], _NEEDED)))
    except (StoreUnavailable, ResponseError) as error:
        raise SetupError(f"{error}. {_GRANT}" if "permission" in str(error) else f"{error}.") from None
    for command in filter(None, forbidden):
        raise SetupError(f"The Redis user lacks the permission to run `{command.decode()}`. {_GRANT}")


def _infos(store: Store) -> list[dict[str, str]]:
    return [dict(re.findall(r"(\w+):(.*)\r", reply.decode(errors="replace"))) for reply in _ask(store, "INFO")]


def _ask(store: Store, *command: str) -> list[Any]:
    try:
        return store.on_each_primary(*command)
    except (StoreUnavailable, ResponseError) as error:
        raise SetupError(f"{error}. {_IS_AWAY}") from None
