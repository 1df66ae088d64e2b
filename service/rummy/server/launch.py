"""What `rummy serve` and `rummy api` do before they run gunicorn: read their flags and bind their port."""

import errno
import os
import socket
import sys
from collections.abc import Callable
from typing import Any

import click
from redis import RedisError

from rummy.settings import Settings, SetupError
from rummy.store.redis.health import check_queue_server
from rummy.store.redis.topology import queue_client


def local_url(host: str, port: int) -> str:
    """Returns the URL at which this machine reaches a service that listens on `host`."""
    host = host.strip("[]")
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


_FLAGS = [
    click.option("--host", metavar="ADDRESS", help="Where to listen.  [RUMMY_HOST, default 127.0.0.1]"),
    click.option("--port", metavar="PORT", help="0 picks a free one.  [RUMMY_PORT, default 8000]"),
    click.option("--data-dir", metavar="DIR", help="Where `serve` keeps games.  [RUMMY_DATA_DIR, default rummy-data]"),
    click.option("--workers", metavar="N", help="API processes.  [RUMMY_WORKERS, default 1]"),
    click.option("--sandbox", flag_value="true", help="Accept games with stacked cards.  [RUMMY_SANDBOX]"),
]


def server_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command


def environment_with(flags: dict[str, str | None]) -> dict[str, str]:
    """Returns the environment with each flag as its variable, which `Settings` checks and child processes inherit."""
    env = dict(os.environ)
    for flag, value in flags.items():
        if value:
            variable = f"RUMMY_{flag.upper()}"
            try:
                Settings.from_env({variable: value})
            except SetupError as error:
                raise SetupError(str(error).replace(variable, f"--{flag}", 1)) from None
            env[variable] = value
    return env


def warn(text: str) -> None:
    click.echo(f"Warning: {text}", err=True)


def check_queues(settings: Settings) -> None:
    """Refuses a queue server that is away. The workers would wait for it, and the service would never be ready."""
    variable = "RUMMY_QUEUE_URL" if settings.queue_url else "RUMMY_REDIS_URL"
    try:
        check_queue_server(queue_client(settings.queue_url or settings.redis_url, variable))
    except (RedisError, OSError) as error:
        raise SetupError(f"The queues' Redis did not answer: {str(error).rstrip('.')}. Check {variable}.") from None


def bind(settings: Settings) -> socket.socket:
    """Returns the API's socket, which takes no connections until a gunicorn worker is ready and listens on it.

    gunicorn itself would retry a busy port for five seconds, and log each try.
    """
    host = settings.host.strip("[]")
    try:
        # IPv4 first, so that `localhost` means 127.0.0.1.
        family, *_, address = min(socket.getaddrinfo(host, settings.port, type=socket.SOCK_STREAM))
        with socket.socket(family) as bound:
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            if family == socket.AF_INET6:
                bound.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, host != "::")
            bound.bind(address)
            return bound.dup()
    except (socket.gaierror, UnicodeError):
        raise SetupError(f"Cannot listen on {host!r}: it is not a known host name. Change --host.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(f"Port {settings.port} is already in use on {host}. Choose another with --port.") from None
        cause = os.strerror(error.errno) if error.errno else error
        raise SetupError(f"Cannot listen on {host}, port {settings.port}: {cause}. Change --host or --port.") from None


def gunicorn_argv(listener: socket.socket) -> list[str]:
    """Returns the command that runs gunicorn. It needs a new interpreter, as gevent must patch before redis loads."""
    return [sys.executable, "-P", "-m", "rummy.server.gunicorn_master", str(listener.fileno())]
