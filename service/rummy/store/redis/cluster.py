"""The map of a Redis Cluster. The library's own client is not used, since it resends commands."""

import random
import time
from bisect import bisect_right
from collections.abc import Callable
from typing import TypeAlias

from redis import ConnectionPool
from redis.crc import key_slot

from rummy.store.redis.exchange import StoreUnavailable, exchange, is_silent

Address: TypeAlias = tuple[str, int]

_SECONDS_BETWEEN_MAPS = 0.25


class Cluster:
    def __init__(self, seeds: list[Address], open_pool: Callable[[Address], ConnectionPool]) -> None:
        self._open_pool = open_pool
        self._pools: dict[Address, ConnectionPool] = {}
        self._seeds = [self.pool_at(*address) for address in seeds]
        self._ranges: list[tuple[int, ConnectionPool]] = []  # the first slot of each, in order
        self._is_stale, self._mapped_at = False, 0.0

    def pool_for(self, key: bytes | None) -> ConnectionPool:
        if key is None:
            return self._known_nodes()[0]
        ranges = self._map()
        # A slot that no node serves goes to the node of a neighbouring slot, which answers with an error.
        return ranges[bisect_right(ranges, key_slot(key), key=lambda each: each[0]) - 1][1]

    def pool_at(self, host: str, port: int, named_by: ConnectionPool | None = None) -> ConnectionPool:
        """Returns the pool for an address. An empty host means that of the node which named the address."""
        address = (named_by.connection_kwargs["host"] if named_by and not host else host, port)
        return self._pools.get(address) or self._pools.setdefault(address, self._open_pool(address))

    def primaries(self) -> list[ConnectionPool]:
        return list(dict.fromkeys(pool for _, pool in self._map()))

    def forget(self) -> None:
        self._is_stale = True

    def layout(self) -> list[list[bytes]]:
        """Returns each primary's slots by its own account, on a fresh map. Fails while one of them is being moved."""
        self._read_map()
        layout = []
        for pool in self.primaries():
            [nodes] = exchange(pool, [("CLUSTER", "NODES")])
            if isinstance(nodes, Exception):
                raise StoreUnavailable(str(nodes))
            layout += [line.split()[8:] for line in nodes.splitlines() if b"myself" in line.split()[2]]
        if any(slots.startswith(b"[") for node in layout for slots in node):
            raise StoreUnavailable("A Redis Cluster slot is being moved. Try again afterwards")
        return layout

    def _map(self) -> list[tuple[int, ConnectionPool]]:
        if not self._ranges or (self._is_stale and time.monotonic() > self._mapped_at + _SECONDS_BETWEEN_MAPS):
            self._read_map()
        return self._ranges

    def _read_map(self) -> None:
        self._is_stale, self._mapped_at = False, time.monotonic()
        for pool in self._known_nodes():
            [slots] = exchange(pool, [("CLUSTER", "SLOTS")])
            if slots and isinstance(slots, list):
                self._ranges = [
                    (first, self.pool_at((host or b"").decode(), port, pool))
                    for first, _, (host, port, *_), *_ in sorted(slots, key=lambda each: each[0])
                ]
                return
        raise StoreUnavailable(f"No node gave the Redis Cluster's map: {slots or 'it has no slots'}")

    def _known_nodes(self) -> list[ConnectionPool]:
        # The order is random, so that the map of slots does not always come from a node that is cut off.
        known = {*self._seeds, *(pool for _, pool in self._ranges)}
        return sorted(known, key=lambda pool: (is_silent(pool), random.random()))
