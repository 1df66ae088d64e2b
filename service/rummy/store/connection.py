"""Sends commands to Redis. One is sent again only when Redis has said that it did not run."""

import time
from collections.abc import Iterator, Sequence
from hashlib import sha1
from importlib.resources import files
from typing import Any, TypeAlias

from redis import ConnectionPool
from redis import exceptions as errors

from rummy.store.topology import TIMEOUT_SECONDS, Cluster, OnePrimary, find_topology

Argument: TypeAlias = str | bytes | int
Command: TypeAlias = tuple[Argument, ...]

_OUTAGES = (errors.RedisError, errors.RedisClusterException, OSError)
_NOT_RUN = (errors.NoScriptError, errors.AskError, errors.TryAgainError)
_REFUSALS = {
    errors.OutOfMemoryError: "Redis has reached its maxmemory",
    errors.ReadOnlyError: "Redis is a read-only replica",
    errors.ClusterDownError: "The Redis Cluster is down",
    errors.MasterDownError: "Redis has lost its primary",
    errors.NoPermissionError: "The Redis user lacks a permission",
}
_REFUSAL_CODES = ("BUSY", "MISCONF", "NOREPLICAS", "UNBLOCKED")
_SCRIPTS: dict[Argument, str] = {}


class StoreUnavailable(Exception):
    """Redis is away or cannot take writes. A write that ends this way may or may not have happened."""


class Script:
    """A Lua file in `store/lua`."""

    def __init__(self, name: str) -> None:
        self.source = files("rummy.store").joinpath("lua", f"{name}.lua").read_text(encoding="utf-8")
        self._sha = sha1(self.source.encode(), usedforsecurity=False).hexdigest()
        _SCRIPTS[self._sha] = self.source

    def __call__(self, keys: Sequence[str], args: Sequence[Argument] = ()) -> Command:
        return ("EVALSHA", self._sha, len(keys), *keys, *args)


class Store:
    """Replies are raw RESP2: bytes, integers, lists and None. Each command goes to the server of its first key."""

    def __init__(self, topology: OnePrimary | Cluster) -> None:
        self.topology = topology

    def call(self, *command: Argument) -> Any:
        return self.batch([command])[0]

    def batch(self, commands: Sequence[Command]) -> list[Any]:
        """One round trip for each server. It is not a transaction, and its commands may run in any order."""
        replies = self.try_batch(commands)
        for reply in replies:
            if isinstance(reply, Exception):
                raise reply
        return replies

    def try_batch(self, commands: Sequence[Command]) -> list[Any]:
        """As `batch`, with each failure in place of its reply."""
        replies: list[Any] = [None] * len(commands)
        places: dict[ConnectionPool, list[int]] = {}
        try:
            for place, command in enumerate(commands):
                places.setdefault(self.topology.pool_for(_key_of(command)), []).append(place)
        except _OUTAGES as error:
            return [self._outage(error)] * len(commands)
        for pool, chosen in places.items():
            for place, reply in zip(chosen, self._exchange(pool, [commands[at] for at in chosen]), strict=True):
                if isinstance(reply, _NOT_RUN):
                    reply = self._send_until_run(commands[place])[0]
                replies[place] = reply
        return replies

    def call_and_replicate(self, command: Command, replicas: int) -> Any:
        """Runs a write, and returns once that many replicas have it and all that came before it."""
        reply, *copies = self._send_until_run(command, ("WAIT", replicas, TIMEOUT_SECONDS * 500))
        for failure in (reply, *copies):
            if isinstance(failure, Exception):
                raise failure
        if copies[0] < replicas:
            raise StoreUnavailable(f"Only {copies[0]} of {replicas} Redis replicas answered in time")
        return reply

    def on_each_primary(self, *command: Argument) -> list[Any]:
        return [self._on(pool, command) for pool in self._primaries()]

    def scan(self, pattern: str) -> Iterator[str]:
        """Every key that matches, on every primary. A key may come twice."""
        for pool in self._primaries():
            cursor = None
            while cursor != b"0":
                cursor, keys = self._on(pool, ("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 1000))
                yield from (key.decode(errors="replace") for key in keys)

    def _primaries(self) -> list[ConnectionPool]:
        try:
            return self.topology.primaries()
        except _OUTAGES as error:
            raise self._outage(error) from None

    def _on(self, pool: ConnectionPool, command: Command) -> Any:
        [reply] = self._exchange(pool, [command])
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _send_until_run(self, command: Command, *after: Command) -> list[Any]:
        """The slow way: with a script's source, and following a Cluster's redirections."""
        if command[0] == "EVALSHA":
            command = ("EVAL", _SCRIPTS[command[1]], *command[2:])
        give_up = time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < give_up:
            try:
                replies = self._exchange(self.topology.pool_for(_key_of(command)), [command, *after])
            except _OUTAGES as error:
                return [self._outage(error)]
            if type(moved := replies[0]) is errors.AskError and isinstance(self.topology, Cluster):
                replies = self._exchange(self.topology.pool_at(*moved.node_addr), [("ASKING",), command, *after])[1:]
            if not isinstance(replies[0], _NOT_RUN):
                return replies
            if isinstance(replies[0], errors.MovedError):
                if not isinstance(self.topology, Cluster):
                    return [StoreUnavailable("This Redis is part of a Cluster, so its URL needs redis+cluster://")]
                self.topology.forget()
            time.sleep(0.01)
        return [StoreUnavailable("A Redis Cluster slot is being moved")]

    def _exchange(self, pool: ConnectionPool, commands: Sequence[Command]) -> list[Any]:
        replies: list[Any] = []
        try:
            connection = pool.get_connection()
            try:
                connection.send_packed_command(connection.pack_commands(commands), False)
                for _ in commands:
                    try:
                        replies.append(connection.read_response())
                    except errors.ResponseError as error:
                        replies.append(self._refusal(error))
            finally:
                if len(replies) < len(commands):
                    connection.disconnect()
                pool.release(connection)
        except _OUTAGES as error:
            replies += [self._outage(error)] * (len(commands) - len(replies))
        return replies

    def _refusal(self, error: errors.ResponseError) -> Exception:
        if reason := _REFUSALS.get(type(error)):
            self.topology.forget()
            return StoreUnavailable(reason)
        code = str(error).partition(" ")[0]
        return StoreUnavailable(f"Redis answered {code}") if code in _REFUSAL_CODES else error

    def _outage(self, error: Exception) -> StoreUnavailable:
        self.topology.forget()
        return StoreUnavailable(f"Redis did not answer: {str(error).rstrip('.')}")


def connect(url: str) -> Store:
    """Nothing is opened until the first command."""
    return Store(find_topology(url))


def _key_of(command: Command) -> str | None:
    place = 3 if command[0] in ("EVALSHA", "EVAL") else 1
    return str(command[place]) if len(command) > place else None
