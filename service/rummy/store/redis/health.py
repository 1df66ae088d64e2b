"""Whether Redis is fit to hold logs."""

import re

from redis.exceptions import ResponseError

from rummy.settings import SetupError
from rummy.store.redis.cluster import Cluster
from rummy.store.redis.connection import Store, StoreUnavailable, in_pairs

_SAFE_SETTINGS = {
    "maxmemory-policy": ("noeviction", "logs or idempotency records can be evicted when memory is short"),
    "appendonly": ("yes", "a crash loses every move since the last snapshot"),
    "appendfsync": ("always", "a power cut can lose acknowledged moves"),
    "no-appendfsync-on-rewrite": ("no", "a power cut during a rewrite can lose acknowledged moves"),
}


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

    warnings = _unsafe_settings(store)
    if (replicas := min(int(info.get("connected_slaves", 0)) for info in infos)) < min_replicas:
        warnings.append(f"RUMMY_MIN_REPLICAS is {min_replicas}, and a Redis primary has {replicas}, so moves get 503.")
    return warnings


def _unsafe_settings(store: Store) -> list[str]:
    try:
        replies = store.on_each_primary("CONFIG", "GET", *_SAFE_SETTINGS)
    except (StoreUnavailable, ResponseError):
        return ["Redis does not show its settings. Make sure of noeviction, appendonly yes and appendfsync always."]
    found = {(name.decode(), value.decode()) for reply in replies for name, value in in_pairs(reply)}
    return [
        f"Redis has {name} {value}, so {_SAFE_SETTINGS[name][1]}. Set it to {_SAFE_SETTINGS[name][0]}."
        for name, value in sorted(found)
        if value != _SAFE_SETTINGS[name][0]
    ]
