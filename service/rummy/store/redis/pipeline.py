"""Automatic pipelining: commands that callers send to one server at the same moment share a round trip.

Redis syncs its disk once for all the commands that it reads together, so concurrent moves share that cost too.
"""

import threading
import time
from typing import Any

from redis import ConnectionPool

from rummy.store.redis.exchange import RedisCommand, StoreUnavailable, encode, exchange

# A larger batch would leave the process idle while Redis syncs.
MAX_COMMANDS = 16


class _Batch:
    def __init__(self) -> None:
        self.commands: list[RedisCommand] = []
        self.encoded: list[bytes] = []
        self.replies: list[Any] = []
        self.answered = threading.Event()


class Pipeline:
    """For threads and for gevent. A batch waits neither for a timer nor for the batch before it."""

    def __init__(self, pool: ConnectionPool) -> None:
        self._pool = pool
        self._lock = threading.Lock()
        self._open = _Batch()

    def send(self, command: RedisCommand) -> Any:
        """The reply, or the failure in its place. The command must not be one that blocks, such as WAIT."""
        encoded = encode(command)  # one that cannot be encoded fails here, and not with the whole batch
        with self._lock:
            batch, place = self._open, len(self._open.commands)
            batch.commands.append(command)
            batch.encoded.append(encoded)
        if place + 1 == MAX_COMMANDS:
            self._flush(batch)
        elif place == 0:
            try:
                time.sleep(0)  # lets every caller that is ready to run add its command
            finally:
                self._flush(batch)
        batch.answered.wait()
        return batch.replies[place] if batch.replies else StoreUnavailable("The call to Redis was interrupted")

    def _flush(self, batch: _Batch) -> None:
        """The caller that fills the batch sends it. Otherwise the first one does."""
        with self._lock:
            if batch is not self._open:
                return
            self._open = _Batch()
        try:
            batch.replies = exchange(self._pool, batch.commands, b"".join(batch.encoded))
        finally:
            batch.answered.set()
