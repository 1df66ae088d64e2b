"""`rummy api`"""

import os

import click

from rummy.server.address import local_url
from rummy.server.launch import bind, environment_with, gunicorn_argv, server_flags, warn
from rummy.settings import Settings, SetupError
from rummy.startup import check_start


@click.command("api")
@server_flags
def command(**flags: str | None) -> None:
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
