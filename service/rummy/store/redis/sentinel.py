"""Finds the primary through the Sentinels, and notices when it has been replaced.

`SENTINEL FAILOVER` promotes a replica while the old primary carries on with the others. For some seconds the old one
gives stale answers, and takes writes that will be lost. Its only sign of this is that a replica has gone. So each round
trip ends by asking the server about its replicas, and after any change the Sentinels must name it again.
"""

import re
from typing import Any, NamedTuple

from redis import BlockingConnectionPool, Connection, ConnectionPool, SSLConnection
from redis.sentinel import MasterNotFoundError, Sentinel, SentinelConnectionPool

from rummy.store.redis.cluster import Address
from rummy.store.redis.exchange import CheckedPool, exchange

# The counts of syncs never fall, so they show a replica that came and went between two round trips.
_REPLICATION = re.compile(rb"\n(?:master_replid|connected_slaves|sync_full|sync_partial_ok):\w+")
# A replica reports to its primary each second.
_KEEPING_UP = re.compile(rb"state=online,offset=\d+,lag=[01]\b")


class _Primary(NamedTuple):
    """One Sentinel's account of the primary. Only the Sentinel that leads a failover knows of it before it is over."""

    address: Address
    epoch: int
    is_being_replaced: bool


class Sentinels(Sentinel):
    def discover_master(self, service_name: str) -> Address:
        """Asks every Sentinel. The library takes the first one's word, which may be out of date."""
        replies = [exchange(sentinel.connection_pool, [("SENTINEL", "MASTERS")])[0] for sentinel in self.sentinels]
        rows = [row for reply in replies if isinstance(reply, list) for row in reply]
        accounts = [_primary_in(row) for row in rows if row[1] == service_name.encode()]
        if not accounts:
            errors = sorted({str(reply) for reply in replies if isinstance(reply, Exception)})
            raise MasterNotFoundError(". ".join([f"No Sentinel names a primary for {service_name!r}", *errors]))
        newest = max(accounts, key=lambda account: (account.epoch, not account.is_being_replaced))
        if any(account.is_being_replaced and account.address == newest.address for account in accounts):
            raise MasterNotFoundError("A failover is under way")
        return newest.address


def _primary_in(row: list[bytes]) -> _Primary:
    fields = dict(zip(row[::2], row[1::2], strict=True))
    address = fields[b"ip"].decode(), int(fields[b"port"])
    return _Primary(address, int(fields[b"config-epoch"]), b"failover_in_progress" in fields[b"flags"])


class SentinelPool(SentinelConnectionPool, BlockingConnectionPool, CheckedPool):
    check_command = ("INFO", "replication", "stats")
    replicas_keeping_up = 0  # at the last round trip
    _named_with: object = None  # the server and its replicas when the Sentinels last named it

    def check(self, connection: Any, reply: bytes, *, is_in_doubt: bool) -> None:
        address = connection.host, connection.port
        self.replicas_keeping_up = keeping_up = len(_KEEPING_UP.findall(reply))
        found = address, keeping_up, _REPLICATION.findall(reply)
        if is_in_doubt or found != self._named_with:
            self._named_with = None
            if self.get_master_address() != address:  # type: ignore[no-untyped-call]
                raise MasterNotFoundError("Another server has become the primary")
            self._named_with = found

    def replica_pools(self) -> list[ConnectionPool]:
        """Returns a pool for each live replica, with this pool's login."""
        options = {name: value for name, value in self.connection_kwargs.items() if name != "connection_pool"}
        kind = SSLConnection if issubclass(self.connection_class, SSLConnection) else Connection
        addresses = self.sentinel_manager.discover_slaves(self.service_name)
        return [ConnectionPool(kind, **options | {"host": host, "port": port}) for host, port in addresses]
