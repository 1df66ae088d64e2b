"""Whether Redis is fit to hold logs."""

import re

from redis import Redis
from redis.exceptions import NoPermissionError, ResponseError

from rummy.settings import SetupError
from rummy.store.keyspace import APPENDED_CHANNEL, DUE_CHANNEL, HEARTBEAT_CHANNEL
from rummy.store.redis.cluster import Cluster
from rummy.store.redis.connection import Store, StoreUnavailable, in_pairs
from rummy.store.redis.scripts import Script, with_source

_SAFE_SETTINGS = {
    "maxmemory-policy": ("noeviction", "logs or idempotency records can be evicted when memory is short"),
    "appendonly": ("yes", "a crash loses every move since the last snapshot"),
    "appendfsync": ("always", "a power cut can lose acknowledged moves"),
    "no-appendfsync-on-rewrite": ("no", "a power cut during a rewrite can lose acknowledged moves"),
}
_PERMISSIONS = Script("permissions")
_CHANNELS = (APPENDED_CHANNEL, DUE_CHANNEL, HEARTBEAT_CHANNEL)
# A command of each family that the service uses, and each of its channels.
_NEEDED = (
    *("GET rummy:key", "SET rummy:key 1", "XADD rummy:key * a b", "ZADD rummy:key 1 a", "HSET rummy:key a b"),
    *("SADD rummy:key a", "RPUSH rummy:key a", "UNLINK rummy:key", "EVALSHA 0 0", "SCAN 0", "TIME", "PING"),
    *(f"PUBLISH {channel} a" for channel in _CHANNELS),
    *(f"SUBSCRIBE {channel}" for channel in _CHANNELS),
)
_GRANT = "The user needs ~rummy:* ~rq:* &* +@all -@admin."


def check_server(store: Store, min_replicas: int = 0) -> list[str]:
    """Warnings about what could lose a log or stop play. A server that is away or unfit is a `SetupError`."""
    try:
        replies = store.on_each_primary("INFO")
    except (StoreUnavailable, ResponseError) as error:
        raise SetupError(f"{error}. Check RUMMY_REDIS_URL, and that the server is running.") from None
    infos = [dict(re.findall(r"(\w+):(.*)\r", reply.decode(errors="replace"))) for reply in replies]
    for info in infos:
        if int(info["redis_version"].partition(".")[0]) < 7:
            raise SetupError(f"Redis is version {info['redis_version']}, and Rummy Referee needs 7 or newer.")
        mode = info.get("redis_mode") or info.get("server_mode")  # the second is Valkey's name
        if mode in ("cluster", "sentinel") and not isinstance(store.topology, Cluster):
            raise SetupError(f"This Redis is in {mode} mode, so RUMMY_REDIS_URL must start with redis+{mode}://.")

    _check_permissions(store)
    warnings = _unsafe_settings(store, infos)
    if (replicas := min(int(info.get("connected_slaves", 0)) for info in infos)) < min_replicas:
        warnings.append(f"RUMMY_MIN_REPLICAS is {min_replicas}, and a Redis primary has {replicas}, so moves get 503.")
    return warnings


def check_queue_server(client: Redis) -> None:
    """A user who may not use rq's keys is a `SetupError`. A server that is away raises as usual."""
    try:
        client.exists("rq:queues")
    except NoPermissionError:
        raise SetupError(f"The Redis user lacks the permission to use rq's keys. {_GRANT}") from None


def _check_permissions(store: Store) -> None:
    """Redis does not undo a script, so one that lacks a permission would store half of its writes."""
    try:
        forbidden = store.on_each_primary(*with_source(_PERMISSIONS([], _NEEDED)))
    except (StoreUnavailable, ResponseError) as error:
        raise SetupError(f"{error}. {_GRANT}" if "permission" in str(error) else f"{error}.") from None
    for command in filter(None, forbidden):
        raise SetupError(f"The Redis user lacks the permission to run `{command.decode()}`. {_GRANT}")


def _unsafe_settings(store: Store, infos: list[dict[str, str]]) -> list[str]:
    warnings = []
    try:
        replies = store.on_each_primary("CONFIG", "GET", *_SAFE_SETTINGS)
        found = {(name.decode(), value.decode()) for reply in replies for name, value in in_pairs(reply)}
    except (StoreUnavailable, ResponseError):
        # INFO has two of them.
        found = {("maxmemory-policy", info["maxmemory_policy"]) for info in infos if "maxmemory_policy" in info}
        found |= {("appendonly", "no") for info in infos if info.get("aof_enabled") == "0"}
        warnings.append("Redis does not show its settings, so make sure that it has appendfsync always.")
    return warnings + [
        f"Redis has {name} {value}, so {_SAFE_SETTINGS[name][1]}. Set it to {_SAFE_SETTINGS[name][0]}."
        for name, value in sorted(found)
        if value != _SAFE_SETTINGS[name][0]
    ]
