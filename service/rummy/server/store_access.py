"""How a command reaches the stored games, or the running service."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import click

from rummy.archive.archive import sqlite_url
from rummy.referee import Referee
from rummy.server.data_dir import AlreadyServed, DataDir, Owner
from rummy.server.launch import local_url
from rummy.server.private_redis import answers, private_redis
from rummy.server.supervisor import end_orphans
from rummy.settings import Settings, SetupError
from rummy.startup import open_stores
from rummy.store.metrics import flush
from rummy.store.redis.connection import StoreUnavailable
from rummy.stored_secrets import record_in_redis

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The data directory of `rummy serve`.  [RUMMY_DATA_DIR, default rummy-data]",
)


@contextmanager
def open_referee(data_dir: Path | None, *, create: bool = False) -> Iterator[Referee]:
    """Opens RUMMY_REDIS_URL, or else the directory's private Redis, which it starts unless a service has.

    With `create`, the directory need not exist yet. A Redis that goes away during the block becomes a `SetupError`.
    """
    settings = Settings.from_env()
    directory = _directory(data_dir, settings)
    if not (settings.redis_url or create or directory.redis.is_dir()):
        raise SetupError(f"{directory.path} holds no games. Give the service's --data-dir, or set RUMMY_REDIS_URL.")
    if not (secret := settings.secret or directory.read_secret("secret")):
        raise SetupError(f"Set RUMMY_SECRET to the service's secret: {directory.path} does not hold one.")
    with ExitStack() as stack:
        if not settings.redis_url:
            _reach_private_redis(directory, stack)
            archive_url = settings.archive_url or default_archive_url(directory)
            settings = replace(settings, redis_url=directory.redis_url, archive_url=archive_url)
        referee = open_stores(replace(settings, secret=secret, data_dir=directory.path), _ignore, must_be_durable=False)
        stack.callback(referee.log.archive.close)
        stack.callback(flush, referee.store)
        try:
            if create:  # What is restored stays under the secret that signed it, which may be a retired one.
                record_in_redis(referee, referee.keyring.public_keys)
            yield referee
        except StoreUnavailable as error:
            raise SetupError(str(error)) from None


def default_archive_url(directory: DataDir) -> str:
    """Returns the archive that goes with the private Redis. Another Redis may be shared by other machines."""
    return sqlite_url(directory.path / "archive.sqlite3")


def start_data_dir(data_dir: Path | None) -> None:
    """Makes the directory and its secret ahead of the first `rummy serve`, unless the games are elsewhere."""
    settings = Settings.from_env()
    directory = _directory(data_dir, settings)
    if not settings.redis_url and not directory.redis.exists() and not directory.owner():
        with directory.claim(Owner(os.getpid(), serving=False)):
            if not settings.secret:
                directory.ensure_secret("secret")
            directory.redis.mkdir(mode=0o700, exist_ok=True)
        click.echo(f"Started a new data directory at {directory.path}.", err=True)


def find_service(data_dir: Path | None) -> tuple[str, str]:
    """Returns the URL and operator key of the service on the directory, or else of the one in the settings."""
    settings = Settings.from_env()
    directory = _directory(data_dir, settings)
    owner = directory.owner()
    if not (key := settings.api_key or directory.read_secret("api-key")):
        raise SetupError(f"Set RUMMY_API_KEY, or give the service's --data-dir: {directory.path} holds no key.")
    return (owner and owner.url) or local_url(settings.host, settings.port), key


def _ignore(warning: str) -> None:
    """Drops a start-up warning. A command reports the trouble itself if it meets it."""


def _directory(flag: Path | None, settings: Settings) -> DataDir:
    return DataDir(Path(os.path.expanduser(flag)) if flag else settings.data_dir)


def _reach_private_redis(directory: DataDir, stack: ExitStack) -> None:
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        try:
            stack.enter_context(directory.claim(Owner(os.getpid(), serving=False)))
        except AlreadyServed as served:
            if not served.owner.private_redis:
                raise SetupError(f"The service on {directory.path} uses RUMMY_REDIS_URL. Set it here too.") from None
            if answers(directory.socket):
                return
            time.sleep(0.1)  # The service is starting or stopping.
        else:
            end_orphans(directory)
            stack.enter_context(private_redis(directory))
            return
    raise SetupError(f"The private Redis of the service on {directory.path} does not answer.")
