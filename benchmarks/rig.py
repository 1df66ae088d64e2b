"""The service as it is measured.

`rummy api` runs with its default settings, and logs each request to a file. Its rate limit is checked, but set too
high to refuse. It has one core, which it shares with the three workers that `rummy serve` would run, so that all our
code gets what a peer gets. Redis and the load share the other core.
Redis is on a Unix socket and a real disk, with `appendfsync always`.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from benchmarks.machine import CACHE, LOAD_CORE, SERVER_CORE, file_system, on_cores, only_child
from benchmarks.rounds import Meter, expect
from benchmarks.wire import Load
from rummy.ledger.enter_game import LEDGER
from rummy.referee import Referee
from rummy.settings import Settings
from rummy.store.due import DueSet
from rummy.store.keyspace import SHARDS
from tests.support.redis_server import RedisServer
from tests.support.service import SECRET, Api, Worker
from tests.support.waiting import wait_until

_ENV = {"RUMMY_RATE_LIMIT": 1_000_000, "RUMMY_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.1/32"}


class Rig:
    """A running server, and the load that is aimed at it."""

    def __init__(self, api: Api, redis: RedisServer, *, has_workers: bool = False) -> None:
        with redis.client(decode_responses=True) as client:
            config = client.config_get("append*")
        expect((config["appendonly"], config["appendfsync"]) == ("yes", "always"), "Redis does not sync every write")
        self.redis, self.key, self.load = redis, api.key, Load(api.port)
        self._has_workers = has_workers
        self.pid = wait_until(lambda: only_child(api.pid), what="gunicorn's worker")

    def await_ledger(self) -> None:
        """Entering a new game there is part of creating it, which must not fall into the round that follows."""
        with self.redis.client() as client:
            keys = [DueSet(LEDGER, shard).key for shard in SHARDS]
            wait_until(lambda: not (self._has_workers and client.exists(*keys)), what="the ledger")

    def meter(self) -> Meter:
        return Meter(server=self.pid, redis=self.redis.pid, load=os.getpid())

    def close(self) -> None:
        self.load.close()


@contextmanager
def disk_folder() -> Iterator[str]:
    expect(file_system() not in ("tmpfs", "ramfs"), f"{CACHE} is not on a disk. Set XDG_CACHE_HOME to a folder that is")
    with tempfile.TemporaryDirectory(prefix="store-", dir=CACHE) as folder:
        yield folder


@contextmanager
def redis_on_disk(*args: str) -> Iterator[RedisServer]:
    with ExitStack() as stack:
        folder = stack.enter_context(disk_folder())
        with on_cores(LOAD_CORE):
            redis = stack.enter_context(RedisServer("--dir", folder, *args))
        yield redis


@contextmanager
def service(
    redis: RedisServer | None = None, *, workers: bool = True, sandbox: bool = False, archive_url: str = ""
) -> Iterator[Rig]:
    env = _ENV | {"RUMMY_ARCHIVE_URL": archive_url}
    with ExitStack() as stack:
        redis = redis or stack.enter_context(redis_on_disk())
        with on_cores(SERVER_CORE):
            queues = ("games", "tallies", "webhooks") if workers else ()
            started = [stack.enter_context(Worker(redis.url, "--queue", name, env=env)) for name in queues]
            api = stack.enter_context(Api(redis.url, sandbox=sandbox, env=env))
        if started:
            wait_until(lambda: api.answers("/readyz"), interval=0.2, what="the workers")
        try:
            yield stack.enter_context(closing(Rig(api, redis, has_workers=workers)))
        except RuntimeError as failure:
            # The logs are about to be removed, and what went wrong first is the likeliest cause.
            for process in (api, *started):
                for line in [line for line in process.output.splitlines() if '"info"' not in line.lower()][:5]:
                    failure.add_note(line)
            raise
        expect(all(worker.process.poll() is None for worker in started), "a worker ended")


def referee_on(url: str) -> Referee:
    """The write path in this process, with the secret that the servers have."""
    return Referee.from_settings(Settings(redis_url=url, secret=SECRET))
