"""Sends commands to Redis. One is sent again only when Redis has said that it did not run."""

import time
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha1
from importlib.resources import files
from itertools import chain, islice, tee
from typing import Any

from redis import ConnectionPool
from redis import exceptions as errors
from redis.crc import key_slot

from rummy.store.redis.cluster import Cluster
from rummy.store.redis.exchange import SENT_AT_ONCE, Argument, Command, StoreUnavailable, exchange
from rummy.store.redis.topology import OnePrimary, find_topology

__all__ = ["Argument", "Command", "Script", "Store", "StoreUnavailable", "connect", "in_pairs", "with_writes"]

_NOT_RUN = (errors.NoScriptError, errors.AskError, errors.TryAgainError)
_SCRIPTS: dict[Argument, str] = {}
# How long a command waits for replicas, or for its slot to finish moving. When that was in vain, those that
# follow close behind do not wait, or a batch would take this long for each of its moves.
_PATIENCE_SECONDS = 1


class Script:
    """A Lua file in `store/lua`."""

    def __init__(self, name: str) -> None:
        self.source = files("rummy.store").joinpath("lua", f"{name}.lua").read_text(encoding="utf-8")
        self._sha = sha1(self.source.encode(), usedforsecurity=False).hexdigest()
        _SCRIPTS[self._sha] = self.source

    def __call__(self, keys: Sequence[str], args: Sequence[Argument] = ()) -> Command:
        return ("EVALSHA", self._sha, len(keys), *keys, *args)


_EVEN_IF_FULL = Script("even_if_full")


def even_if_full(name: str, key: str, *args: Argument) -> Command:
    """The command, in a form that Redis takes even at its maxmemory."""
    return _EVEN_IF_FULL([key], [name, *args])


def with_writes(keys: list[str], args: list[Argument], writes: Iterable[Command]) -> tuple[list[str], list[Argument]]:
    """For a script that ends by making these writes: each adds its key, then its name, count and arguments."""
    keys, args = [*keys], [*args]
    for name, key, *values in writes:
        keys.append(str(key))
        args += [name, len(values), *values]
    return keys, args


def in_pairs(reply: list[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """RESP2 gives a hash's fields and values, or members and scores, as one flat list."""
    return zip(reply[::2], reply[1::2], strict=True)


class Store:
    """Replies are raw RESP2: bytes, integers, lists and None. Each command goes to the server of its first key."""

    def __init__(self, topology: OnePrimary | Cluster) -> None:
        self.topology = topology
        self._moving_until: dict[int, float] = {}
        self._short_of_replicas_until: dict[ConnectionPool, float] = {}

    def call(self, *command: Argument) -> Any:
        return self.batch([command])[0]

    def batch(self, commands: Sequence[Command]) -> list[Any]:
        """One round trip for each server. It is not a transaction, and its commands may run in any order."""
        return _or_raise(self.try_batch(commands))

    def try_batch(self, commands: Sequence[Command]) -> list[Any]:
        """As `batch`, with each failure in place of its reply."""
        replies: list[Any] = [None] * len(commands)
        places: dict[ConnectionPool, list[int]] = {}
        try:
            for place, command in enumerate(commands):
                places.setdefault(self.topology.pool_for(_key_of(command)), []).append(place)
        except StoreUnavailable as outage:
            return [outage] * len(commands)
        for pool, chosen in places.items():
            for place, reply in zip(chosen, self._exchange(pool, [commands[at] for at in chosen]), strict=True):
                replies[place] = self._once_run(pool, commands[place], reply)
        return replies

    def try_as_made(self, commands: Iterator[Command]) -> list[Any]:
        """As `try_batch`, for commands that are slow to make. One primary starts on them before all are made."""
        first = list(islice(commands, SENT_AT_ONCE + 1))
        if len(first) <= SENT_AT_ONCE or isinstance(self.topology, Cluster):
            return self.try_batch([*first, *commands])
        pool, (going, gone) = self.topology.pool, tee(chain(first, commands))
        replies = self._exchange(pool, going)
        return [self._once_run(pool, command, reply) for command, reply in zip(gone, replies, strict=True)]

    def call_and_replicate(self, command: Command, replicas: int) -> Any:
        """Runs a write, and returns once that many replicas have it and all that came before it."""
        pool = self.topology.pool_for(_key_of(command))
        if time.monotonic() > self._short_of_replicas_until.get(pool, 0):
            reply, copies = _or_raise(self._send_until_run(pool, command, ("WAIT", replicas, _PATIENCE_SECONDS * 1000)))
            if copies >= replicas:
                return reply
            self._short_of_replicas_until[pool] = time.monotonic() + _PATIENCE_SECONDS / 2
            self.topology.forget()
        raise StoreUnavailable(f"Fewer than {replicas} Redis replicas answered in time")

    def on_each_primary(self, *command: Argument) -> list[Any]:
        return [self._on(pool, command) for pool in self.topology.primaries()]

    def scan(self, pattern: str) -> Iterator[str]:
        """Every key that matches, on every primary. A key may come twice."""
        layout = self.topology.layout()
        for pool in self.topology.primaries():
            cursor = None
            while cursor != b"0":
                cursor, keys = self._on(pool, ("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 1000))
                yield from (key.decode(errors="replace") for key in keys)
        if self.topology.layout() != layout:
            raise StoreUnavailable("A Redis Cluster slot was moved meanwhile, so games may be missing. Try again")

    def _on(self, pool: ConnectionPool, command: Command) -> Any:
        return _or_raise(self._exchange(pool, [command]))[0]

    def _once_run(self, pool: ConnectionPool, command: Command, reply: Any) -> Any:
        return self._send_until_run(pool, command)[0] if isinstance(reply, _NOT_RUN) else reply

    def _send_until_run(self, pool: ConnectionPool, command: Command, *after: Command) -> list[Any]:
        """The slow way: with a script's source, and following a Cluster's redirections."""
        if command[0] == "EVALSHA":
            command = ("EVAL", _SCRIPTS[command[1]], *command[2:])
        slot, now = key_slot(_key_of(command) or b""), time.monotonic()
        give_up = now if now < self._moving_until.get(slot, 0) else now + _PATIENCE_SECONDS
        while isinstance((replies := self._follow(pool, [command, *after]))[0], _NOT_RUN):
            if time.monotonic() >= give_up:
                self._moving_until[slot] = time.monotonic() + _PATIENCE_SECONDS
                return [StoreUnavailable("A Redis Cluster slot is being moved")]
            time.sleep(0.02)
        return replies

    def _follow(self, pool: ConnectionPool, commands: list[Command]) -> list[Any]:
        replies = self._exchange(pool, commands)
        if isinstance(moved := replies[0], errors.AskError):
            if not isinstance(self.topology, Cluster):
                return [StoreUnavailable("This Redis is part of a Cluster, so its URL needs redis+cluster://")]
            if isinstance(moved, errors.MovedError):
                self.topology.forget()
            replies = self._exchange(self.topology.pool_at(*moved.node_addr, pool), [("ASKING",), *commands])[1:]
        return replies

    def _exchange(self, pool: ConnectionPool, commands: Iterable[Command]) -> list[Any]:
        replies = exchange(pool, commands)
        if StoreUnavailable in map(type, replies):
            self.topology.forget()
        return replies


def connect(url: str) -> Store:
    """Nothing is opened until the first command."""
    return Store(find_topology(url))


def _or_raise(replies: list[Any]) -> list[Any]:
    for reply in replies:
        if isinstance(reply, Exception):
            raise reply
    return replies


def _key_of(command: Command) -> bytes | None:
    place = 3 if command[0] in ("EVALSHA", "EVAL") else 1
    if len(command) <= place:
        return None
    return key if isinstance(key := command[place], bytes) else str(key).encode()
