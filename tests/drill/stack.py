"""The service under drill: one Redis, two API processes and two workers."""

from contextlib import ExitStack

from rummy.referee import Referee
from rummy.settings import Settings
from tests.support.proxy import Proxy
from tests.support.redis_server import RedisServer
from tests.support.running import Running
from tests.support.service import SECRET, Api, Worker


class Stack(Running):
    """The second API and the second worker reach Redis through a proxy. Another proxy leads to the first API."""

    def __init__(self, seed):
        self._seed, self._running = seed, ExitStack()
        self._open_apis = []

    def start(self):
        keep = self._running.enter_context
        self.redis = keep(RedisServer())
        self.redis_proxy = keep(Proxy(self.redis.socket, self._seed))
        self.api_proxy = keep(Proxy(None, self._seed))
        urls = (self.redis.url, f"redis://127.0.0.1:{self.redis_proxy.port}")
        self.workers = [Worker(url) for url in urls]
        self.apis = [Api(url, sandbox=False) for url in urls]
        for process in (*self.workers, *self.apis):
            self._running.callback(process.close)
        self.revive()
        self.referee = Referee.from_settings(Settings(redis_url=self.redis.url, secret=SECRET))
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
        for process in (self.redis, *self.workers):
            if not process.process or process.process.poll() is not None:
                process.start()
        for api in self.apis:
            if api not in self._open_apis:
                api.env["RUMMY_PORT"] = "0"  # its last port may have been taken
                self._open_apis = [*self._open_apis, api.start()]
        self.api_proxy.target = self.apis[0].port

    def deaths(self):
        """The last words of each process that has ended by itself."""
        processes = (self.redis, *self.workers, *self.apis)
        return [process.output[-2000:] for process in processes if process.process.poll() is not None]
