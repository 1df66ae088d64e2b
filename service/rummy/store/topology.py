"""Finds the Redis server that holds a key: one server, a Sentinel's primary, or a Cluster's node."""

from typing import Any
from urllib.parse import urlsplit

from redis import BlockingConnectionPool, ConnectionPool, Redis
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode, RedisCluster
from redis.connection import parse_url
from redis.retry import Retry
from redis.sentinel import Sentinel, SentinelConnectionPool

from rummy.settings import SetupError

TIMEOUT_SECONDS = 2
_MOST_CONNECTIONS = 64
# The library would resend a command whose reply was lost, and so run it twice.
_DEFAULTS: dict[str, Any] = {
    "retry": Retry(NoBackoff(), 0),
    "protocol": 2,
    "socket_timeout": TIMEOUT_SECONDS,
    "socket_connect_timeout": TIMEOUT_SECONDS,
}
_BLOCKING: dict[str, Any] = {"max_connections": _MOST_CONNECTIONS, "timeout": TIMEOUT_SECONDS}


class OnePrimary:
    def __init__(self, pool: ConnectionPool) -> None:
        self.pool = pool

    def pool_for(self, key: str | None) -> ConnectionPool:
        return self.pool

    def primaries(self) -> list[ConnectionPool]:
        return [self.pool]

    def forget(self) -> None:
        """Nothing to do: a Sentinel's pool asks for the primary whenever it connects."""


class Cluster:
    """The library keeps the map of slots. Commands go straight to a node's pool, so that none is ever resent."""

    def __init__(self, nodes: list[tuple[str, int]], options: dict[str, Any]) -> None:
        self._nodes, self._options = nodes, options
        self._client: RedisCluster | None = None
        self._stale = False
        self._pools: dict[tuple[str, int], ConnectionPool] = {}

    def pool_for(self, key: str | None) -> ConnectionPool:
        node = self._map().get_node_from_key(key or "")
        return self.pool_at(node.host, node.port)

    def pool_at(self, host: str, port: int) -> ConnectionPool:
        if (host, port) not in self._pools:
            self._pools[host, port] = BlockingConnectionPool(host=host, port=port, **_BLOCKING, **self._options)
        return self._pools[host, port]

    def primaries(self) -> list[ConnectionPool]:
        return [self.pool_at(node.host, node.port) for node in self._map().get_primaries()]

    def forget(self) -> None:
        self._stale = True

    def _map(self) -> Any:
        if self._client is None:
            options = dict(self._options)
            self._client = RedisCluster(
                startup_nodes=[ClusterNode(host, port) for host, port in self._nodes],
                ssl=options.pop("connection_class", None) is not None,
                require_full_coverage=False,
                dynamic_startup_nodes=False,
                **options,
            )
        elif self._stale:
            self._client.nodes_manager.initialize()
        self._stale = False
        return self._client


class _BlockingSentinelPool(SentinelConnectionPool, BlockingConnectionPool):
    pass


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
    """A client of its own for rq, which changes its pool's timeouts."""
    topology = find_topology(url, setting)
    if isinstance(topology, Cluster):
        raise SetupError("rq cannot run on a Redis Cluster. Set RUMMY_QUEUE_URL to a standalone or Sentinel Redis.")
    return Redis(connection_pool=topology.pool)


def _read_url(url: str) -> OnePrimary | Cluster:
    parts = urlsplit(url)
    scheme, _, kind = parts.scheme.partition("+")
    if not kind:
        pool = BlockingConnectionPool(**{**_DEFAULTS, **_BLOCKING, **parse_url(url)})
        pool.connection_class(**pool.connection_kwargs)  # fails now on an unknown option; it does not connect
        return OnePrimary(pool)

    login, _, hosts = parts.netloc.rpartition("@")
    nodes = [_address(host, 26379 if kind == "sentinel" else 6379) for host in hosts.split(",")]
    name, _, db = parts.path.strip("/").partition("/")
    options: dict[str, Any] = {**_DEFAULTS, **parse_url(f"{scheme}://{login}@any/{db}?{parts.query}")}
    del options["host"]
    if kind == "cluster" and name in ("", "0"):
        return Cluster(nodes, options)
    if kind != "sentinel" or not name:
        raise ValueError(kind)

    tls = options.pop("connection_class", None) is not None
    asking = {key: value for key, value in options.items() if key.startswith("ssl_")}
    asking |= {key: options.pop(f"sentinel_{key}", None) for key in ("username", "password")}
    sentinel = Sentinel(nodes, sentinel_kwargs={**_DEFAULTS, **asking, "ssl": tls})
    return OnePrimary(_BlockingSentinelPool(name, sentinel, ssl=tls, **_BLOCKING, **options))  # type: ignore[no-untyped-call]


def _address(text: str, default_port: int) -> tuple[str, int]:
    parts = urlsplit(f"//{text}")
    if not parts.hostname:
        raise ValueError(text)
    return parts.hostname, parts.port or default_port
