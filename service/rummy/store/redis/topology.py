"""Reads a Redis URL: one server, a Sentinel's primary, or a Cluster."""

from typing import Any
from urllib.parse import urlsplit

from redis import BlockingConnectionPool, ConnectionPool, Redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from rummy.settings import SetupError
from rummy.store.redis.cluster import Address, Cluster
from rummy.store.redis.exchange import TIMEOUT_SECONDS
from rummy.store.redis.sentinel import SentinelPool, Sentinels

_MAX_CONNECTIONS = 64
# The library would resend a command whose reply was lost, and so run it twice.
_DEFAULTS: dict[str, Any] = {
    "retry": Retry(NoBackoff(), 0),
    "protocol": 2,
    "socket_timeout": TIMEOUT_SECONDS,
    "socket_connect_timeout": TIMEOUT_SECONDS,
}
_BLOCKING: dict[str, Any] = {"max_connections": _MAX_CONNECTIONS, "timeout": TIMEOUT_SECONDS}


class OnePrimary:
    def __init__(self, pool: ConnectionPool) -> None:
        self.pool = pool

    def pool_for(self, key: bytes | None) -> ConnectionPool:
        return self.pool

    def primaries(self) -> list[ConnectionPool]:
        return [self.pool]

    def forget(self) -> None:
        """Does nothing, since a Sentinel's pool asks for the primary whenever it connects."""

    def layout(self) -> None:
        """Returns None, since keys never move to another server."""


def find_topology(url: str, setting: str = "RUMMY_REDIS_URL") -> OnePrimary | Cluster:
    try:
        return _read_url(url)
    except (ValueError, TypeError):
        # The URL may hold a password, so neither it nor the parser's complaint is repeated.
        raise SetupError(
            f"{setting} must look like redis://host:6379/0, unix:///path, redis+sentinel://host:26379,host:26379/name"
            " or redis+cluster://host:6379,host:6379. Write rediss for TLS."
        ) from None


def queue_client(url: str, setting: str) -> Redis:
    """Returns a client for rq alone, since rq changes the timeouts of its pool."""
    topology = find_topology(url, setting)
    if isinstance(topology, Cluster):
        raise SetupError("rq cannot run on a Redis Cluster. Set RUMMY_QUEUE_URL to a standalone or Sentinel Redis.")
    return Redis(connection_pool=topology.pool)


def _read_url(url: str) -> OnePrimary | Cluster:
    parts = urlsplit(url)
    scheme, _, kind = parts.scheme.partition("+")
    if not kind:
        return OnePrimary(_checked(BlockingConnectionPool(**_DEFAULTS | _BLOCKING | parse_url(url))))

    login, _, hosts = parts.netloc.rpartition("@")
    nodes = [_address(host.strip(), 26379 if kind == "sentinel" else 6379) for host in hosts.split(",")]
    name, _, db = parts.path.strip("/").partition("/")
    options: dict[str, Any] = _DEFAULTS | _BLOCKING | parse_url(f"{scheme}://{login}@any/{db}?{parts.query}")
    del options["host"]
    if kind == "cluster" and name in ("", "0"):
        return Cluster(nodes, lambda node: _checked(BlockingConnectionPool(host=node[0], port=node[1], **options)))
    if kind != "sentinel" or not name:
        raise ValueError(kind)

    tls = options.pop("connection_class", None) is not None
    sentinel_options = {key: value for key, value in options.items() if key.startswith("ssl_")}
    sentinel_options |= {key: options.pop(f"sentinel_{key}", None) for key in ("username", "password")}
    sentinel = Sentinels(nodes, sentinel_kwargs={**_DEFAULTS, **sentinel_options, "ssl": tls})
    return OnePrimary(_checked(SentinelPool(name, sentinel, ssl=tls, **options)))


def _checked(pool: ConnectionPool) -> ConnectionPool:
    """Returns the pool, or raises TypeError if its URL has an unknown option. Nothing is connected."""
    pool.connection_class(**pool.connection_kwargs)
    return pool


def _address(text: str, default_port: int) -> Address:
    parts = urlsplit(f"//{text}")
    if not parts.hostname:
        raise ValueError(text)
    return parts.hostname, parts.port or default_port
