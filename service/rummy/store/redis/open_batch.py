"""A batch whose commands take time to make. Redis runs the first of them while the caller makes the rest."""

from typing import Any

from rummy.store.redis.connection import Store
from rummy.store.redis.exchange import Exchange, RedisCommand
from rummy.store.redis.topology import OnePrimary

# Redis syncs its disk for each part.
_COMMANDS_IN_A_PART = 8


class OpenBatch:
    """It must be closed. On a Cluster nothing is sent early, or it would hold one node while it waited for another."""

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
        """As `Store.try_batch` gives them."""
        if (exchange := self._exchange) is None:
            return self._store.try_batch(self._unsent)
        exchange.send(self._unsent)
        answered = zip(exchange.commands, exchange.read(), strict=True)
        exchange.close()
        return [self._store.retry_if_not_run(exchange.pool, command, reply) for command, reply in answered]

    def close(self) -> None:
        if self._exchange:
            self._exchange.close()
