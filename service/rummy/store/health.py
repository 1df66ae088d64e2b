"""Whether Redis is fit to hold logs, and whether a worker is there."""

from redis.exceptions import ResponseError

from rummy.settings import SetupError
from rummy.store import keyspace
from rummy.store.connection import Store, StoreUnavailable

_PULSE_MS = 3000
_SAFE_SETTINGS = {
    "maxmemory-policy": ("noeviction", "logs or idempotency records can be evicted when memory is short"),
    "appendonly": ("yes", "a crash loses every move since the last snapshot"),
    "appendfsync": ("always", "a power cut can lose acknowledged moves"),
    "no-appendfsync-on-rewrite": ("no", "a power cut during a rewrite can lose acknowledged moves"),
}


def check_server(store: Store) -> list[str]:
    """Warnings about settings that could lose a log. A server that is away or too old is a `SetupError`."""
    try:
        for info in store.on_each_primary("INFO", "server"):
            version = info.decode().partition("redis_version:")[2].split()[0]
            if int(version.partition(".")[0]) < 7:
                raise SetupError(f"Redis is version {version}, and Rummy Referee needs 7 or newer.")
    except (StoreUnavailable, ResponseError) as error:
        raise SetupError(f"{error}. Check RUMMY_REDIS_URL, and that the server is running.") from None
    try:
        replies = store.on_each_primary("CONFIG", "GET", *_SAFE_SETTINGS)
    except (StoreUnavailable, ResponseError):
        return ["Redis does not show its settings. Make sure of noeviction, appendonly yes and appendfsync always."]
    found = {(name.decode(), value.decode()) for reply in replies for name, value in zip(reply[::2], reply[1::2])}  # noqa: B905
    return [
        f"Redis has {name} {value}, so {_SAFE_SETTINGS[name][1]}. Set it to {_SAFE_SETTINGS[name][0]}."
        for name, value in sorted(found)
        if value != _SAFE_SETTINGS[name][0]
    ]


def send_pulse(store: Store, queue: str) -> None:
    store.call("SET", keyspace.worker_pulse(queue), 1, "PX", _PULSE_MS)


def has_pulse(store: Store, queue: str) -> bool:
    return bool(store.call("EXISTS", keyspace.worker_pulse(queue)))
