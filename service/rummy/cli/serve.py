"""`rummy serve`, which runs the whole service, and `rummy api`, which runs the API alone."""

import http.client
import os
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace

import click

from rummy.archive import wal
from rummy.logs import configure_logging
from rummy.referee import Referee
from rummy.server.data_dir import DataDir, Owner
from rummy.server.launch import bind, check_queues, environment_with, gunicorn_argv, local_url, server_flags, warn
from rummy.server.private_redis import DiskGuard, private_redis
from rummy.server.store_access import default_archive_url
from rummy.server.supervisor import Child, Supervisor, end_orphans
from rummy.settings import Settings, SetupError
from rummy.startup import check_start


@click.command("api")
@server_flags
def api_command(**flags: str | None) -> None:
    """Run the API alone, on RUMMY_REDIS_URL and with RUMMY_SECRET. It keeps nothing on disk."""
    env = environment_with(flags)
    settings = Settings.from_env(env)
    if not settings.secret:
        raise SetupError("Set RUMMY_SECRET, to the same value for every API and worker process.")
    if not settings.redis_url:
        raise SetupError("Set RUMMY_REDIS_URL, or use `rummy serve`, which runs a Redis of its own.")
    listener = bind(settings)
    env["RUMMY_MIN_REPLICAS"] = str(check_start(settings, warn).min_replicas)
    listener.set_inheritable(True)
    argv = [*gunicorn_argv(listener), f"The API is listening at {local_url(*listener.getsockname()[:2])}"]
    os.execve(argv[0], argv, env)


READY_SECONDS = 120


@click.command("serve")
@server_flags
def command(**flags: str | None) -> None:
    """Run everything: the API, the workers and, unless RUMMY_REDIS_URL is set, a private Redis."""
    env = environment_with(flags)
    given = Settings.from_env(env)
    configure_logging(given.log_level)
    data_dir = DataDir(given.data_dir)
    owner = Owner(os.getpid(), serving=True, private_redis=not given.redis_url)
    with _until_signalled(), data_dir.claim(owner), ExitStack() as stack:
        end_orphans(data_dir)
        listener = stack.enter_context(bind(given))
        url = local_url(*listener.getsockname()[:2])
        env["RUMMY_SECRET"] = _secret(given, data_dir)
        env["RUMMY_API_KEY"] = given.api_key or data_dir.ensure_secret("api-key")
        env["RUMMY_REDIS_URL"] = given.redis_url or data_dir.redis_url
        if not (given.redis_url or given.archive_url):
            env["RUMMY_ARCHIVE_URL"] = default_archive_url(data_dir)
        redis = [] if given.redis_url else [stack.enter_context(private_redis(data_dir))]
        settings = Settings.from_env(env)
        env["RUMMY_MIN_REPLICAS"] = str(check_start(settings, warn).min_replicas)
        check_queues(settings)
        if archive_file := Referee.from_settings(settings).log.archive.file:
            stack.callback(wal.remove, archive_file)
        supervisor = Supervisor(redis + stack.enter_context(_api_and_workers(listener, data_dir, env)))
        disk = None if given.redis_url else DiskGuard(data_dir)
        _wait_until_ready(url, supervisor, disk)
        data_dir.write_owner(replace(owner, url=url))
        click.echo(_welcome(url, given, data_dir))
        while True:
            if disk:
                disk.check()
            supervisor.restart_exited()
            time.sleep(0.1)


@contextmanager
def _until_signalled() -> Iterator[None]:
    """Ends the block at the first signal to stop. Later ones are ignored, so they cannot cut the clean-up short."""
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGQUIT):
        signal.signal(number, stop)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, stop)
    with suppress(KeyboardInterrupt):
        yield


def _secret(given: Settings, data_dir: DataDir) -> str:
    """Returns RUMMY_SECRET, or else the data directory's secret, which is made on the first start."""
    if given.secret:
        return given.secret
    if data_dir.redis.exists() and not (data_dir.read_secret("secret") or given.retired_secrets):
        raise SetupError(f"{data_dir.path} was used with RUMMY_SECRET, which is now unset. Set it again.")
    return data_dir.ensure_secret("secret")


@contextmanager
def _api_and_workers(listener: socket.socket, data_dir: DataDir, env: dict[str, str]) -> Iterator[list[Child]]:
    children = [Child("api", gunicorn_argv(listener), data_dir, env, pass_fds=[listener.fileno()])]
    for queue in ("games", "tallies", "webhooks"):
        argv = [sys.executable, "-P", "-m", "rummy_worker", "--queue", queue]
        children.append(Child(f"worker-{queue}", argv, data_dir, env))
    try:
        for child in children:
            child.start()
        yield children
    finally:
        listener.close()
        for child in children:
            child.ask_to_stop()
        for child in children:
            child.wait_or_kill()


def _wait_until_ready(url: str, supervisor: Supervisor, disk: DiskGuard | None) -> None:
    """Waits for /readyz. On a nearly full disk, where only reads can be served, it waits for /healthz."""
    deadline = time.monotonic() + READY_SECONDS
    while time.monotonic() < deadline:
        if disk:
            disk.check()
        supervisor.require_all_running()
        connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=1)
        with suppress(OSError, http.client.HTTPException), closing(connection):
            connection.request("GET", "/healthz" if disk and disk.is_refusing_writes else "/readyz")
            if connection.getresponse().status == 200:
                return
        time.sleep(0.05)
    raise SetupError(f"The service was not ready after {READY_SECONDS} seconds, so it has stopped.")


def _welcome(url: str, given: Settings, data_dir: DataDir) -> str:
    """Returns the text that `serve` prints. It may go to a log, so it never holds a key that the operator supplied."""
    key = "$RUMMY_API_KEY" if given.api_key else data_dir.read_secret("api-key")
    games = "the Redis at RUMMY_REDIS_URL" if given.redis_url else data_dir.path
    sandbox = "\n  Sandbox  on: games may stack their cards" if given.sandbox else ""
    return f"""
Rummy Referee is ready at {url}

  Key      {key}
  Play     {url}/{"" if given.api_key else f"#key={key}"}
  Docs     {url}/docs
  Games    {games}{sandbox}

Start a game:

  curl {url}/v1/games -H "Authorization: Bearer {key}" -H 'Content-Type: application/json' \
-d '{{"variant": "deals", "players": [{{"id": "asha"}}, {{"id": "ben"}}]}}'

Ctrl-C stops it.
"""
