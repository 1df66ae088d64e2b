"""Listening to a channel across outages."""

import threading
import time
from collections.abc import Callable

from redis import Connection, ConnectionPool
from redis import exceptions as errors

from rummy.store.redis.connection import Store, StoreUnavailable
from rummy.store.redis.exchange import reconnections

_RETRY_SECONDS = 0.25


def listen(store: Store, channel: str, hear: Callable[[str | None], None]) -> None:
    """Starts a thread that passes on each message. It passes None whenever some may have been missed."""
    threading.Thread(target=_listen, args=(store, channel, hear), name=channel, daemon=True).start()


def _listen(store: Store, channel: str, hear: Callable[[str | None], None]) -> None:
    while True:
        try:
            pool = store.topology.pool_for(None)
            connection = pool.get_connection()
            try:
                _relay(pool, connection, channel, hear)
            finally:
                connection.disconnect()
                pool.release(connection)
        except (errors.RedisError, OSError, StoreUnavailable):
            reconnections.note()
            store.topology.forget()
        time.sleep(_RETRY_SECONDS)


def _relay(pool: ConnectionPool, connection: Connection, channel: str, hear: Callable[[str | None], None]) -> None:
    """Passes on messages until the connection fails. The library's `PubSub` would add 5% to a move's time."""
    connection.send_command("SUBSCRIBE", channel)
    is_pinged = False
    while True:
        try:
            kind, *_, data = connection.read_response(disconnect_on_error=False)
        except errors.TimeoutError:
            # A server that has gone without closing the connection shows only by not answering.
            # A Sentinel's pool disowns the connection once it has found a new primary.
            if is_pinged or not pool.owns_connection(connection):
                raise
            connection.send_command("PING")
            is_pinged = True
            continue
        is_pinged = False
        if kind == b"message":
            hear(data.decode(errors="replace"))
        elif kind == b"subscribe":
            hear(None)
