"""Sends commands to Redis. One is sent again only when Redis has said that it did not run."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from redis import ConnectionPool
from redis import exceptions as errors
from redis.crc import key_slot

from rummy.store.redis.cluster import Cluster
from rummy.store.redis.exchange import Argument, Exchange, Pipeline, RedisCommand, StoreUnavailable, exchange
from rummy.store.redis.scripts import with_source
from rummy.store.redis.sentinel import SentinelPool
from rummy.store.redis.topology import OnePrimary, find_topology

__all__ = ["Argument", "RedisCommand", "Store", "StoreUnavailable", "connect", "in_pairs"]

_NOT_RUN = (errors.NoScriptError, errors.AskError, errors.TryAgainError)
# How long a command waits for replicas, or for its slot to finish moving. After a wait that failed, the next
# commands fail at once, or a batch would take this long for each of its moves.
_WAIT_SECONDS = 1


def in_pairs(reply: list[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Pairs up a hash's fields and values, or members and scores, which RESP2 gives as one flat list."""
    return zip(reply[::2], reply[1::2], strict=True)


class Store:
    """Replies are raw RESP2: bytes, integers, lists and None. Each command goes to the server of its first key."""

    def __init__(self, topology: OnePrimary | Cluster) -> None:
        self.topology = topology
        self._pipelines: dict[ConnectionPool, Pipeline] = {}
        self._moving_until: dict[int, float] = {}
        self._short_of_replicas_until: dict[ConnectionPool, float] = {}

    def call(self, *command: Argument) -> Any:
        """Runs one command. Calls that are made to one server at the same moment share a round trip."""
        pool = self.topology.pool_for(_key_of(command))
        pipeline = self._pipelines.get(pool) or self._pipelines.setdefault(pool, Pipeline(pool))
        reply = pipeline.send(command)
        if isinstance(reply, StoreUnavailable):
            self.topology.forget()
        return _or_raise([self.retry_if_not_run(pool, command, reply)])[0]

    def batch(self, commands: Sequence[RedisCommand]) -> list[Any]:
        """Runs the commands in one round trip for each server. They are no transaction, and may run in any order."""
        return _or_raise(self.try_batch(commands))

    def try_batch(self, commands: Sequence[RedisCommand]) -> list[Any]:
        """As `batch`, with each failure in place of its reply."""
        replies: list[Any] = [None] * len(commands)
        indexes: dict[ConnectionPool, list[int]] = {}
        try:
            for index, command in enumerate(commands):
                indexes.setdefault(self.topology.pool_for(_key_of(command)), []).append(index)
        except StoreUnavailable as outage:
            return [outage] * len(commands)
        for pool, chosen in indexes.items():
            for index, reply in zip(chosen, self._exchange(pool, [commands[at] for at in chosen]), strict=True):
                replies[index] = self.retry_if_not_run(pool, commands[index], reply)
        return replies

    def call_and_replicate(self, command: RedisCommand, replicas: int) -> Any:
        """Runs a write, and returns once at least that many replicas have it and all that came before it.

        The write must be safe to repeat.
        """
        pool = self.topology.pool_for(_key_of(command))
        while time.monotonic() > self._short_of_replicas_until.get(pool, 0):
            wanted = _replicas_to_await(pool, replicas)
            reply, copies = _or_raise(self._send_until_run(pool, command, ("WAIT", wanted, _WAIT_SECONDS * 1000)))
            if copies < replicas:
                self._short_of_replicas_until[pool] = time.monotonic() + _WAIT_SECONDS / 2
                self.topology.forget()
            elif _replicas_to_await(pool, replicas) <= wanted:  # or else this round trip has shown a new replica
                return reply
        raise StoreUnavailable("Too few Redis replicas answered in time")

    def on_each_primary(self, *command: Argument) -> list[Any]:
        return [self._on(pool, command) for pool in self.topology.primaries()]

    def memory_in_use(self, key: str) -> float:
        """Returns the share of its maxmemory that the key's server uses, or 0 if it has no such limit."""
        lines = self._on(self.topology.pool_for(key.encode()), ("INFO", "memory")).decode().splitlines()
        info = dict(line.split(":", 1) for line in lines if ":" in line)
        used, limit = int(info["used_memory"]) - int(info["mem_not_counted_for_evict"]), int(info["maxmemory"])
        return used / limit if limit else 0

    def scan(self, pattern: str) -> Iterator[str]:
        """Yields every key that matches, on every primary. A key may come twice."""
        layout = self.topology.layout()
        for pool in self.topology.primaries():
            cursor = None
            while cursor != b"0":
                cursor, keys = self._on(pool, ("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 1000))
                yield from (key.decode(errors="replace") for key in keys)
        if self.topology.layout() != layout:
            raise StoreUnavailable("A Redis Cluster slot was moved meanwhile, so games may be missing. Try again")

    def pages(self, command: str, key: str) -> Iterator[dict[bytes, bytes]]:
        """Yields a hash or a sorted set a page at a time, by HSCAN or ZSCAN. An item may come twice."""
        cursor = None
        while cursor != b"0":
            cursor, page = self.call(command, key, cursor or 0, "COUNT", 500)
            if page:
                yield dict(in_pairs(page))

    def retry_if_not_run(self, pool: ConnectionPool, command: RedisCommand, reply: Any) -> Any:
        return self._send_until_run(pool, command)[0] if isinstance(reply, _NOT_RUN) else reply

    def _on(self, pool: ConnectionPool, command: RedisCommand) -> Any:
        return _or_raise(self._exchange(pool, [command]))[0]

    def _send_until_run(self, pool: ConnectionPool, command: RedisCommand, *after: RedisCommand) -> list[Any]:
        """Runs a command the slow way: with a script's source, and following a Cluster's redirections."""
        command = with_source(command)
        slot, now = key_slot(_key_of(command) or b""), time.monotonic()
        give_up = now if now < self._moving_until.get(slot, 0) else now + _WAIT_SECONDS
        while isinstance((replies := self._follow(pool, [command, *after]))[0], _NOT_RUN):
            if time.monotonic() >= give_up:
                self._moving_until[slot] = time.monotonic() + _WAIT_SECONDS
                return [StoreUnavailable("A Redis Cluster slot is being moved")]
            time.sleep(0.02)
        return replies

    def _follow(self, pool: ConnectionPool, commands: list[RedisCommand]) -> list[Any]:
        replies = self._exchange(pool, commands)
        if isinstance(moved := replies[0], errors.AskError):
            if not isinstance(self.topology, Cluster):
                return [StoreUnavailable("This Redis is part of a Cluster, so its URL needs redis+cluster://")]
            if isinstance(moved, errors.MovedError):
                self.topology.forget()
            replies = self._exchange(self.topology.pool_at(*moved.node_addr, pool), [("ASKING",), *commands])[1:]
        return replies

    def _exchange(self, pool: ConnectionPool, commands: Sequence[RedisCommand]) -> list[Any]:
        replies = exchange(pool, commands)
        if StoreUnavailable in map(type, replies):
            self.topology.forget()
        return replies


def connect(url: str) -> Store:
    """Returns a store for the URL. No connection is opened until the first command."""
    return Store(find_topology(url))


def _replicas_to_await(pool: ConnectionPool, at_least: int) -> int:
    """Counts every replica that keeps up under Sentinel, since a failover by command may promote any of them."""
    return max(at_least, pool.replicas_keeping_up) if isinstance(pool, SentinelPool) else at_least


def _or_raise(replies: list[Any]) -> list[Any]:
    for reply in replies:
        if isinstance(reply, Exception):
            raise reply
    return replies


def _key_of(command: RedisCommand) -> bytes | None:
    index = 3 if command[0] in ("EVALSHA", "EVAL") else 1
    if len(command) <= index:
        return None
    return key if isinstance(key := command[index], bytes) else str(key).encode()


# `OpenBatch` sends this many commands at a time. Redis syncs its disk for each part, so fewer would be slower.
_COMMANDS_IN_A_PART = 8


class OpenBatch:
    """A batch whose commands take time to make. Redis runs the first of them while the caller makes the rest.

    It holds a connection until it is closed. On a Cluster nothing is sent early, or it would hold a connection to one
    node while it waited for another.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._unsent: list[RedisCommand] = []
        self._exchange: Exchange | None = None

    def add(self, command: RedisCommand) -> None:
        self._unsent.append(command)
        if len(self._unsent) == _COMMANDS_IN_A_PART and isinstance(self._store.topology, OnePrimary):
            self._exchange = self._exchange or Exchange(self._store.topology.pool)
            self._exchange.send(self._unsent)
            self._unsent = []

    def replies(self) -> list[Any]:
        """Sends what is left, and returns every reply, with each failure in its place."""
        if (exchange := self._exchange) is None:
            return self._store.try_batch(self._unsent)
        exchange.send(self._unsent)
        answered = zip(exchange.commands, exchange.read(), strict=True)
        exchange.close()
        return [self._store.retry_if_not_run(exchange.pool, command, reply) for command, reply in answered]

    def close(self) -> None:
        if self._exchange:
            self._exchange.close()
