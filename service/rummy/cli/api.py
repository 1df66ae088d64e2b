"""`rummy api`"""

import logging
import os

import click

from rummy.logs import configure_logging
from rummy.server.address import local_url
from rummy.server.launch import environment_with, gunicorn_argv, listen, server_flags, warn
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
    listener = listen(settings)
    env["RUMMY_MIN_REPLICAS"] = str(check_start(settings, warn).min_replicas)
    configure_logging("INFO")
    logging.getLogger(__name__).info("The API is listening at %s", local_url(*listener.getsockname()[:2]))
    listener.set_inheritable(True)
    argv = gunicorn_argv(listener)
    os.execve(argv[0], argv, env)
