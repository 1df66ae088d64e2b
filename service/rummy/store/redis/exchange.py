"""Round trips to one Redis server. Nothing here sends a command twice."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, TypeAlias

from hiredis import pack_command
from redis import Connection, ConnectionPool
from redis import exceptions as errors

Argument: TypeAlias = str | bytes | int
RedisCommand: TypeAlias = tuple[Argument, ...]

TIMEOUT_SECONDS = 2
_GRACE_SECONDS = 0.1

_REFUSALS = {
    errors.OutOfMemoryError: "Redis has reached its maxmemory",
    errors.ReadOnlyError: "Redis is a read-only replica",
    errors.ClusterDownError: "The Redis Cluster is down",
    errors.MasterDownError: "Redis has lost its primary",
}
_POOL_IS_BUSY = "No connection available."  # redis-py has no class for this error
_REFUSAL_CODES = ("BUSY", "MISCONF", "NOREPLICAS", "UNBLOCKED")

# The servers that have let a caller time out, each with a signal for when that is over.
_silent: dict[ConnectionPool, threading.Event] = {}
os.register_at_fork(after_in_child=_silent.clear)  # The threads that would end them are not forked.


class StoreUnavailable(Exception):
    """Redis is away or cannot take writes. A write that ends this way may or may not have happened."""


class _Reconnections:
    """Counts this process's breaks with Redis. After any of them, Redis may hold the data of an earlier time."""

    count = 0

    def note(self, _: object = None) -> None:
        self.count += 1


reconnections = _Reconnections()


class CheckedPool(ConnectionPool):
    """A pool whose server may be replaced without knowing it. `check_commands` are sent last in every round trip."""

    check_commands: Sequence[RedisCommand]

    def check(self, connection: Connection, replies: list[bytes], *, is_in_doubt: bool) -> None:
        """Raises a `RedisError` unless the server is still the primary."""
        raise NotImplementedError


class Exchange:
    """One round trip, whose commands may be sent in parts. It holds a connection from the first until it is closed."""

    def __init__(self, pool: ConnectionPool, *, is_probe: bool = False) -> None:
        self.pool, self.timed_out = pool, False
        self.commands: list[RedisCommand] = []
        self._connection: Connection | None = None
        self._outage: StoreUnavailable | None = None
        self._may_reuse = False
        # Callers do not queue up behind a server that has gone silent.
        if not is_probe and (answered := _silent.get(pool)) and not answered.wait(_GRACE_SECONDS):
            self._outage = StoreUnavailable("Redis has stopped answering")

    def send(self, commands: Sequence[RedisCommand], encoded: bytes = b"") -> None:
        """Sends the commands. A caller that has already encoded them passes that as `encoded`."""
        self.commands += commands
        if commands and not self._outage:
            with self._noting_outage():
                self._connection = connection = self._connection or self.pool.get_connection()
                connection.register_connect_callback(reconnections.note)
                connection.send_packed_command([encoded or b"".join(map(encode, commands))], check_health=False)

    def read(self) -> list[Any]:
        """Returns the replies to all that was sent, with each failure in its place."""
        replies: list[Any] = []
        if self._connection and not self._outage:
            with self._noting_outage():
                if isinstance(self.pool, CheckedPool):
                    replies = self._read_and_check(self._connection, self.pool)
                else:
                    self._may_reuse = self._read_into(replies, self._connection)
        return replies + [self._outage] * (len(self.commands) - len(replies))

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            if not self._may_reuse:  # A new connection asks the Sentinels, or looks the name up, again.
                connection.disconnect()
            self.pool.release(connection)

    def _read_into(self, replies: list[Any], connection: Connection) -> bool:
        """Returns False if a reply suggests that the server is no longer the primary."""
        is_primary = True
        for command in self.commands:
            try:
                replies.append(connection.read_response())
                is_primary &= command[0] != "WAIT" or replies[-1] >= command[1]
            except errors.ResponseError as error:
                replies.append(_refusal(error))
                is_primary &= not _may_no_longer_be_primary(error)
        return is_primary

    def _read_and_check(self, connection: Connection, pool: CheckedPool) -> list[Any]:
        """Returns the replies only if the check passes, since those of a replaced server must not be used."""
        replies: list[Any] = []
        connection.send_packed_command([b"".join(map(encode, pool.check_commands))], check_health=False)
        is_primary = self._read_into(replies, connection)
        pool.check(connection, [connection.read_response() for _ in pool.check_commands], is_in_doubt=not is_primary)
        self._may_reuse = True
        return replies

    @contextmanager
    def _noting_outage(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        except (errors.RedisError, OSError) as error:
            if str(error) == _POOL_IS_BUSY:
                self._outage = StoreUnavailable("This process is overloaded: all its Redis connections are busy")
                return
            self._outage = StoreUnavailable(f"Redis did not answer: {str(error).rstrip('.')}")
            self.timed_out = time.monotonic() - began > TIMEOUT_SECONDS / 2
            if self.timed_out and _silent.setdefault(self.pool, answered := threading.Event()) is answered:
                threading.Thread(target=_await_answer, args=(self.pool,), name="silence", daemon=True).start()


def exchange(pool: ConnectionPool, commands: Sequence[RedisCommand], encoded: bytes = b"") -> list[Any]:
    with closing(Exchange(pool)) as trip:
        trip.send(commands, encoded)
        return trip.read()


def encode(command: RedisCommand) -> bytes:
    packed: bytes = pack_command(command)  # type: ignore[arg-type]
    return packed


def is_silent(pool: ConnectionPool) -> bool:
    return pool in _silent


def _await_answer(pool: ConnectionPool) -> None:
    try:
        while True:
            with closing(Exchange(pool, is_probe=True)) as probe:
                probe.send([("PING",)])
                probe.read()
            if not probe.timed_out:
                return
    finally:
        if answered := _silent.pop(pool, None):  # a greenlet does outlive a fork
            answered.set()


def _refusal(error: errors.ResponseError) -> Exception:
    if isinstance(error, errors.NoPermissionError):
        return StoreUnavailable(f"The Redis user lacks a permission: {error}")
    if reason := _REFUSALS.get(type(error)):
        return StoreUnavailable(reason)
    code = str(error).partition(" ")[0]
    return StoreUnavailable(f"Redis answered {code}") if code in _REFUSAL_CODES else error


def _may_no_longer_be_primary(error: errors.ResponseError) -> bool:
    return isinstance(error, errors.ReadOnlyError | errors.MasterDownError) or str(error).startswith("NOREPLICAS")


# A larger batch would leave the process idle while Redis syncs.
MAX_COMMANDS = 16


class _Batch:
    def __init__(self) -> None:
        self.commands: list[RedisCommand] = []
        self.encoded: list[bytes] = []
        self.replies: list[Any] = []
        self.answered = threading.Event()


class Pipeline:
    """Lets commands that threads or greenlets send to one server at the same moment share a round trip.

    Redis syncs its disk once for all the commands that it reads together, so concurrent moves share that cost too.
    A batch waits neither for a timer nor for the batch before it.
    """

    def __init__(self, pool: ConnectionPool) -> None:
        self._pool = pool
        self._lock = threading.Lock()
        self._open = _Batch()

    def send(self, command: RedisCommand) -> Any:
        """Returns the reply, or the failure in its place. The command must not be one that blocks, such as WAIT."""
        encoded = encode(command)  # one that cannot be encoded fails here, and not with the whole batch
        with self._lock:
            batch, index = self._open, len(self._open.commands)
            batch.commands.append(command)
            batch.encoded.append(encoded)
        if index + 1 == MAX_COMMANDS:
            self._flush(batch)
        elif index == 0:
            try:
                time.sleep(0)  # lets every caller that is ready to run add its command
            finally:
                self._flush(batch)
        batch.answered.wait()
        return batch.replies[index] if batch.replies else StoreUnavailable("The call to Redis was interrupted")

    def _flush(self, batch: _Batch) -> None:
        """Sends the batch, unless another caller already has."""
        with self._lock:
            if batch is not self._open:
                return
            self._open = _Batch()
        try:
            batch.replies = exchange(self._pool, batch.commands, b"".join(batch.encoded))
        finally:
            batch.answered.set()
