"""gunicorn's master process, on a bound socket that it inherits. Nothing here may import redis or the app."""

import gc
import logging
import os
import resource
import signal
import socket
import sys
from contextlib import suppress
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.glogging import Logger
from gunicorn.sock import TCPSocket

from rummy.logs import configure_logging
from rummy.settings import Settings

# Connections allowed on top of RUMMY_MAX_STREAMS, so that moves still get in when every stream is taken.
OTHER_CONNECTIONS = 10_000
# Longer than the idle limit of common load balancers, which must be the side that hangs up.
KEEP_ALIVE_SECONDS = 650
# A worker that is silent for this long is killed and replaced. Games' clocks stand meanwhile.
SILENT_SECONDS = 10
# macOS refuses a soft limit above this on some versions, whatever the hard limit says.
MACOS_OPEN_FILES = 10_240


class RootLogger(Logger):  # type: ignore[misc]
    """Sends gunicorn's lines to our JSON log. Never its debug lines, which quote raw requests."""

    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True
        self.error_log.setLevel(max(logging.WARNING, logging.root.level))


class _BoundSocket(TCPSocket):  # type: ignore[misc]
    """gunicorn would listen at once, seconds before a worker can answer. Our worker listens once it can."""

    def __init__(self, bound: socket.socket, cfg: Any, log: Any) -> None:
        self.FAMILY = bound.family
        super().__init__(bound.getsockname(), cfg, log, fd=bound.detach())

    def set_options(self, sock: socket.socket, bound: bool = False) -> socket.socket:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.setblocking(False)
        return sock


class Master(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, listener_fd: int, announcement: str = "") -> None:
        self.settings, self.listener_fd, self.announcement = settings, listener_fd, announcement
        super().__init__()

    def run(self) -> None:
        arbiter = Arbiter(self)
        arbiter.LISTENERS = [_BoundSocket(socket.socket(fileno=self.listener_fd), self.cfg, arbiter.log)]
        arbiter.run()

    def load_config(self) -> None:
        connections = self.settings.max_streams + OTHER_CONNECTIONS
        allow_open_files(connections + 1000)
        config = {
            "workers": self.settings.workers,
            "worker_class": "rummy.server.gunicorn_worker.Worker",
            "worker_connections": connections,
            "keepalive": KEEP_ALIVE_SECONDS,
            "timeout": SILENT_SECONDS,
            "graceful_timeout": 8,
            "limit_request_line": 8190,
            "logger_class": RootLogger,
            "control_socket_disable": True,
            # The file that a worker touches to show that it is alive must not wait behind Redis's syncs.
            "worker_tmp_dir": "/dev/shm" if os.access("/dev/shm", os.W_OK) else None,
        }
        for name, value in config.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from rummy.api.app import create_app

        app = create_app(self.settings)
        # The garbage collector need never look again at the modules and schemas.
        gc.freeze()
        # Every request waits for a collection. So young ones are kept small, and full ones, which walk every cached
        # game and every log that is being read, are kept rare.
        gc.set_threshold(2000, 2, 500)
        return app


def allow_open_files(wanted: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for limit in (wanted if hard == resource.RLIM_INFINITY else min(wanted, hard), MACOS_OPEN_FILES):
        with suppress(ValueError, OSError):
            if soft != resource.RLIM_INFINITY and soft < limit:
                resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
            return


def let_new_workers_be_stopped() -> None:
    """Makes a newly forked worker obey a stop signal, which the handlers that it inherits would swallow."""
    stops = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)

    def unblock() -> None:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, stops)

    def in_worker() -> None:
        for number in stops:
            signal.signal(number, lambda *_: os._exit(0))
        unblock()

    os.register_at_fork(
        before=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, stops),
        after_in_parent=unblock,
        after_in_child=in_worker,
    )


def main() -> None:
    settings = Settings.from_env()
    configure_logging(settings.log_level)
    let_new_workers_be_stopped()
    Master(settings, int(sys.argv[1]), *sys.argv[2:]).run()


if __name__ == "__main__":
    main()
