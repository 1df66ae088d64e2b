"""The service under drill: one Redis, an archive, two API processes and two workers."""

import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from tempfile import TemporaryDirectory

import psycopg

from rummy.archive.inventory import games_in_redis
from rummy.referee import Referee
from rummy.settings import Settings
from tests.support.postgres import PostgresServer
from tests.support.processes import Running
from tests.support.proxy import Proxy
from tests.support.redis_server import RedisServer
from tests.support.service import SECRET, Api, Worker
from tests.support.waiting import wait_until

DEFAULTS = {"RUMMY_ACCEPT_DATA_LOSS": ""}  # the tests' processes would otherwise have it set


class _Postgres(PostgresServer):
    kill = PostgresServer.crash


class Stack(Running):
    """The second API and the second worker reach Redis through a proxy. Another proxy leads to the first API."""

    def __init__(self, seed, archive="postgresql"):
        self._seed, self._archive, self._running = seed, archive, ExitStack()
        self._open_apis = []

    def start(self):
        keep = self._running.enter_context
        self.redis = keep(RedisServer())
        if self._archive == "sqlite":
            self.databases, self.archive_url = [], f"sqlite:///{keep(TemporaryDirectory())}/archive.sqlite3"
        else:
            self.databases = [keep(_Postgres())]
            self.archive_url = self.databases[0].url()
        env = DEFAULTS | {"RUMMY_ARCHIVE_URL": self.archive_url, "RUMMY_ARCHIVE_AFTER": 0}
        self.redis_proxy = keep(Proxy(self.redis.socket, self._seed))
        self.api_proxy = keep(Proxy(None, self._seed))
        urls = (self.redis.url, f"redis://127.0.0.1:{self.redis_proxy.port}")
        self.workers = [Worker(url, env=env) for url in urls]
        self.apis = [Api(url, env=env, sandbox=False) for url in urls]
        for process in (*self.workers, *self.apis):
            self._running.callback(process.close)
            self._running.callback(lambda process=process: process.process and process.kill())  # quicker than a stop
        self.revive()
        settings = Settings(redis_url=self.redis.url, secret=SECRET, archive_url=self.archive_url)
        self.referee = Referee.from_settings(settings)
        self._running.callback(self.referee.log.archive.close)
        return self

    def close(self):
        self._running.close()

    def ports(self):
        ports = [api.port for api in self._open_apis]
        return [*ports, self.api_proxy.port] if self.api_proxy.target else ports

    def kill(self, *processes):
        self._close_ports(processes)
        for process in processes:
            process.kill()

    def stop(self, *processes):
        self._close_ports(processes)
        for process in processes:
            process.process.terminate()
            process.process.wait(60)

    def _close_ports(self, processes):
        self._open_apis = [api for api in self._open_apis if api not in processes]
        if self.apis[0] in processes:
            self.api_proxy.target = None

    def revive(self):
        """Starts whatever is not running, as an operator's process manager would."""
        for process in (self.redis, *self.databases, *self.workers):
            if not process.process or process.process.poll() is not None:
                process.start()
        closed = [api for api in self.apis if api not in self._open_apis]
        for api in closed:
            api.env["RUMMY_PORT"] = "0"  # its last port may have been taken
        with ThreadPoolExecutor() as threads:
            self._open_apis = [*self._open_apis, *threads.map(Api.start, closed)]
        self.api_proxy.target = self.apis[0].port

    @contextmanager
    def archive_locked(self):
        """It can be read, and whoever writes to it must wait."""
        archive = self.referee.log.archive
        wait_until(archive.id_in_redis, what="the archive's tables")
        with closing(
            sqlite3.connect(archive.file, 60) if archive.file else psycopg.connect(self.archive_url)
        ) as holder:
            holder.execute("BEGIN IMMEDIATE" if archive.file else "LOCK TABLE logs IN EXCLUSIVE MODE")
            yield

    def give_time_to_archive(self):
        """A check then names the games that are still in Redis."""
        with suppress(AssertionError):
            wait_until(lambda: not any(games_in_redis(self.referee.log)), interval=0.2)

    def deaths(self):
        """The last words of each process that has ended by itself. It is right to refuse to start without Redis."""
        processes = (self.redis, *self.databases, *self.workers, *self.apis)
        ended = [process.output[-2000:] for process in processes if process.process.poll() is not None]
        return [words for words in ended if not re.search(r"^Error: .*Redis did not answer", words, re.MULTILINE)]
