"""Listening to a channel across outages."""

import threading
import time
from collections.abc import Callable

from redis import Redis
from redis.exceptions import RedisError

from rummy.store.redis.connection import Store

_QUIET_SECONDS = 2.0
_RETRY_SECONDS = 0.25


def listen(store: Store, channel: str, hear: Callable[[str | None], None]) -> None:
    """Starts a thread that passes on each message. It passes None whenever some may have been missed."""
    threading.Thread(target=_listen, args=(store, channel, hear), name=channel, daemon=True).start()


def _listen(store: Store, channel: str, hear: Callable[[str | None], None]) -> None:
    while True:
        try:
            with Redis(connection_pool=store.topology.pool_for(None)).pubsub() as subscription:
                subscription.subscribe(channel)
                pinged = False
                while (message := subscription.get_message(timeout=_QUIET_SECONDS)) or not pinged:
                    # A server that has gone without closing the connection shows only by not answering.
                    pinged = message is None
                    if message is None:
                        subscription.ping()
                    elif message["type"] == "message":
                        hear(message["data"].decode(errors="replace"))
                    elif message["type"] == "subscribe":
                        hear(None)
        except (RedisError, OSError):
            store.topology.forget()
        time.sleep(_RETRY_SECONDS)
