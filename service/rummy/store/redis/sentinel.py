"""Finds the primary through the Sentinels, and notices when it has been replaced.

`SENTINEL FAILOVER` promotes a replica while the old primary carries on with the others. For some seconds the old one
gives stale answers, and takes writes that will be lost. Its only sign of this is that a replica has gone. So each round
trip ends by asking the server about its replicas. After any change, those that are missing must not have taken over,
and the Sentinels must name the server again.
"""

import re
from typing import Any, NamedTuple

from redis import BlockingConnectionPool, Connection, ConnectionPool, SSLConnection
from redis.sentinel import MasterNotFoundError, Sentinel, SentinelConnectionPool

from rummy.store.redis.cluster import Address
from rummy.store.redis.exchange import CheckedPool, exchange

# The counts of syncs never fall, so they show a replica that came and went between two round trips.
_REPLICATION = re.compile(r"\n(master_replid|connected_slaves|sync_full|sync_partial_ok):(\w+)")
# A replica reports to its primary each second.
_KEEPING_UP = re.compile(r"state=online,offset=\d+,lag=[01]\b")
_UNDER_WAY = "A failover is under way"


class _Server(NamedTuple):
    """One Sentinel's account of a server."""

    name: str
    address: Address
    epoch: int
    flags: list[str]

    @property
    def is_being_replaced(self) -> bool:
        """Whether this Sentinel leads a failover from it. No other knows of one until a replica has been promoted."""
        return "failover_in_progress" in self.flags


class Sentinels(Sentinel):
    """Asks every Sentinel. The library takes the first one's word, which may be out of date."""

    def discover_master(self, service_name: str) -> Address:
        accounts = [each for each in self._ask("MASTERS") if each.name == service_name]
        if not accounts:
            raise MasterNotFoundError(f"No Sentinel names a primary for {service_name!r}")
        newest = max(accounts, key=lambda each: (each.epoch, not each.is_being_replaced))
        if any(each.is_being_replaced and each.address == newest.address for each in accounts):
            raise MasterNotFoundError(_UNDER_WAY)
        return newest.address

    def discover_slaves(self, service_name: str) -> list[Address]:
        return sorted({each.address for each in self._ask("REPLICAS", service_name) if "s_down" not in each.flags})

    def _ask(self, *question: str) -> list[_Server]:
        replies = [exchange(sentinel.connection_pool, [("SENTINEL", *question)])[0] for sentinel in self.sentinels]
        if all(isinstance(reply, Exception) for reply in replies):
            raise MasterNotFoundError(f"No Sentinel gave the primary's address: {replies[0]}")
        return [_server_in(row) for reply in replies if isinstance(reply, list) for row in reply]


def _server_in(row: list[bytes]) -> _Server:
    fields = {name.decode(): value.decode() for name, value in zip(row[::2], row[1::2], strict=True)}
    address = fields["ip"], int(fields["port"])
    return _Server(fields["name"], address, int(fields.get("config-epoch", 0)), fields["flags"].split(","))


class SentinelPool(SentinelConnectionPool, BlockingConnectionPool, CheckedPool):
    check_commands = (("INFO", "replication"), ("INFO", "stats"))

    def __init__(self, name: str, sentinels: Sentinels, **options: Any) -> None:
        super().__init__(name, sentinels, **options)  # type: ignore[no-untyped-call]
        self.replicas_keeping_up = 0  # at the last round trip
        self._confirmed: object = None  # the server and its replicas, when it was last found to be the primary
        self._replica_pools: dict[Address, ConnectionPool] = {}

    def check(self, connection: Any, replies: list[bytes], *, is_in_doubt: bool) -> None:
        address, info = (connection.host, connection.port), b"".join(replies).decode()
        self.replicas_keeping_up = keeping_up = len(_KEEPING_UP.findall(info))
        replication = dict(_REPLICATION.findall(info))
        if is_in_doubt or (address, keeping_up, replication) != self._confirmed:
            self._confirmed = None
            # The replicas are asked first, since the Sentinels stop listing one as soon as they name it the primary.
            for host, port in self.sentinel_manager.discover_slaves(self.service_name):
                is_missing = f"ip={host},port={port}," not in info
                if is_missing and self._has_taken_over((host, port), replication["master_replid"]):
                    raise MasterNotFoundError(_UNDER_WAY)
            if self.get_master_address() != address:  # type: ignore[no-untyped-call]
                raise MasterNotFoundError("Another server has become the primary")
            self._confirmed = address, keeping_up, replication

    def replica_pools(self) -> list[ConnectionPool]:
        """Returns a pool for each live replica."""
        return [self._pool_at(address) for address in self.sentinel_manager.discover_slaves(self.service_name)]

    def _has_taken_over(self, replica: Address, replication_id: str) -> bool:
        """Asks the replica itself, since the Sentinel that promoted it may be out of this process's reach."""
        [info] = exchange(self._pool_at(replica), [("INFO", "replication")])
        # A promoted replica keeps its old primary's id as its second.
        return isinstance(info, bytes) and b"role:master" in info and f"replid2:{replication_id}".encode() in info

    def _pool_at(self, address: Address) -> ConnectionPool:
        """Returns the same pool each time, so that a replica that has gone silent is not waited for again."""
        options = {name: value for name, value in self.connection_kwargs.items() if name != "connection_pool"}
        kind = SSLConnection if issubclass(self.connection_class, SSLConnection) else Connection
        options["host"], options["port"] = address
        return self._replica_pools.setdefault(address, ConnectionPool(kind, **options))
