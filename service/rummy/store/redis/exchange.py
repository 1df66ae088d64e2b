"""One round trip to one Redis server. Nothing here sends a command twice."""

import threading
import time
from collections.abc import Sequence
from typing import Any, TypeAlias

from hiredis import pack_command
from redis import ConnectionPool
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


class StoreUnavailable(Exception):
    """Redis is away or cannot take writes. A write that ends this way may or may not have happened."""


def exchange(pool: ConnectionPool, commands: Sequence[RedisCommand], encoded: bytes = b"") -> list[Any]:
    """The replies, with each failure in its place. Callers do not queue up behind a server that has gone silent.

    `encoded` is the same commands, from a caller that has had to encode them already.
    """
    if (answered := _silent.get(pool)) and not answered.wait(_GRACE_SECONDS):
        return [StoreUnavailable("Redis has stopped answering") for _ in commands]
    replies, timed_out = _send(pool, commands, encoded)
    if timed_out and _silent.setdefault(pool, answered := threading.Event()) is answered:
        threading.Thread(target=_await_answer, args=(pool,), name="silence", daemon=True).start()
    return replies


def encode(command: RedisCommand) -> bytes:
    packed: bytes = pack_command(command)  # type: ignore[arg-type]
    return packed


def is_silent(pool: ConnectionPool) -> bool:
    return pool in _silent


def _await_answer(pool: ConnectionPool) -> None:
    try:
        while _send(pool, [("PING",)])[1]:
            pass
    finally:
        _silent.pop(pool).set()


def _send(pool: ConnectionPool, commands: Sequence[RedisCommand], encoded: bytes = b"") -> tuple[list[Any], bool]:
    """The replies, and whether the server timed out."""
    replies: list[Any] = []
    began = time.monotonic()
    try:
        connection = pool.get_connection()
        may_reuse = False
        try:
            connection.send_packed_command([encoded or b"".join(map(encode, commands))], check_health=False)
            is_primary = True
            for command in commands:
                try:
                    replies.append(connection.read_response())
                    is_primary &= command[0] != "WAIT" or replies[-1] >= command[1]
                except errors.ResponseError as error:
                    replies.append(_refusal(error))
                    is_primary &= not _may_no_longer_be_primary(error)
            may_reuse = is_primary
        finally:
            # A new connection asks the Sentinels, or looks the name up, again.
            if not may_reuse:
                connection.disconnect()
            pool.release(connection)
    except (errors.RedisError, OSError) as error:
        if str(error) == _POOL_IS_BUSY:
            return [StoreUnavailable("This process is overloaded: all its Redis connections are busy")] * len(
                commands
            ), False
        outage = StoreUnavailable(f"Redis did not answer: {str(error).rstrip('.')}")
        return replies + [outage] * (len(commands) - len(replies)), time.monotonic() - began > TIMEOUT_SECONDS / 2
    return replies, False


def _refusal(error: errors.ResponseError) -> Exception:
    if isinstance(error, errors.NoPermissionError):
        return StoreUnavailable(f"The Redis user lacks a permission: {error}")
    if reason := _REFUSALS.get(type(error)):
        return StoreUnavailable(reason)
    code = str(error).partition(" ")[0]
    return StoreUnavailable(f"Redis answered {code}") if code in _REFUSAL_CODES else error


def _may_no_longer_be_primary(error: errors.ResponseError) -> bool:
    return isinstance(error, errors.ReadOnlyError | errors.MasterDownError) or str(error).startswith("NOREPLICAS")
