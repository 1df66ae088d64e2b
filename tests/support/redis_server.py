"""A real redis-server for tests: `with RedisServer() as server: connect(server.url)`."""

import functools
import os
import shutil
import subprocess

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from rummy.server.private_redis import find_redis_server
from tests.support.processes import Running, new_folder
from tests.support.waiting import free_port, wait_until

redis_program = functools.cache(find_redis_server)


class RedisServer(Running):
    """On a Unix socket, or on a loopback port with `tcp=True` or `port=N`. Its data lasts until `close()`.

    `args` go last on the command line, so they win: `RedisServer("--appendfsync", "no", tcp=True)`.
    `config` is the text of a configuration file, which a Sentinel needs.
    """

    def __init__(self, *args, tcp=False, port=None, password=None, config=None):
        self.args = [str(arg) for arg in args]
        self.password = password
        self.port = port or (free_port() if tcp else None)
        self.dir = new_folder()
        self.socket = self.dir / "redis.sock"
        self.config = self.dir / "redis.conf"
        self.config.write_text(config or "")
        login = f":{password}@" if password else ""
        self.url = f"redis://{login}127.0.0.1:{self.port}" if self.port else f"unix://{login}{self.socket}"
        self.process = None

    @property
    def pid(self):
        return self.process.pid

    @property
    def output(self):
        return (self.dir / "output").read_text()

    def client(self, **options):
        """On the Unix socket, which is open whatever the port's settings are."""
        options = {"password": self.password, "retry": Retry(NoBackoff(), 0)} | options
        return redis.Redis(unix_socket_path=str(self.socket), **options)

    def start(self):
        argv = [redis_program(), self.config, "--unixsocket", self.socket, "--bind", "127.0.0.1"]
        argv += ["--port", str(self.port or 0), "--save", "", "--appendonly", "yes", "--appendfsync", "always"]
        argv += ["--requirepass", self.password] if self.password else []
        with (self.dir / "output").open("a") as output:
            self.process = subprocess.Popen(
                [*argv, *self.args], cwd=self.dir, stdout=output, stderr=output, env=os.environ | {"LC_ALL": "C"}
            )
        wait_until(self._answers, what="Redis to answer")
        return self

    def _answers(self):
        assert self.process.poll() is None, f"Redis ended:\n{self.output}"
        try:
            with self.client() as client:
                return client.ping()
        except redis.AuthenticationError:
            return True
        except redis.ConnectionError:
            return False

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        return self.start()

    def close(self):
        if self.process:
            self.kill()
        shutil.rmtree(self.dir, ignore_errors=True)
