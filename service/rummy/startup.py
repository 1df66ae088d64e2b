"""What every process checks before it starts: `rummy serve`, `rummy api`, `rummy-worker` and `rummy.wsgi`.

A check refuses by raising `SetupError` with one line that names the setting and the way out. A Redis that is away
cannot be checked, so it is a refusal too.
"""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace

from rummy.archive import wal
from rummy.archive.startup_check import check_archive
from rummy.migrations import check_layout, migrate
from rummy.referee import Referee
from rummy.settings import Settings, SetupError
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.health import check_durability, check_server, default_min_replicas, replica_warnings
from rummy.store.retired_keys import record_start
from rummy.stored_secrets import checking_secrets


def check_start(settings: Settings, warn: Callable[[str], None]) -> Settings:
    """Refuses stores that are unfit to serve from, and returns the settings to run with."""
    referee = open_stores(settings, warn, must_be_durable=not settings.accept_data_loss)
    try:
        record_start(referee.store, referee.keyring, referee.clock())
    except StoreUnavailable as outage:
        raise SetupError(f"{outage}.") from None
    for warning in replica_warnings(referee.store, referee.settings):
        warn(warning)
    return referee.settings


def open_stores(settings: Settings, warn: Callable[[str], None], *, must_be_durable: bool) -> Referee:
    """Returns a referee on stores that have passed their checks. Commands such as `rummy export` start here too."""
    referee = Referee.from_settings(settings)
    check_server(referee.store)
    check_layout(referee.store)
    if must_be_durable:
        check_durability(referee.store)
    if not settings.has_min_replicas:
        referee = Referee(replace(settings, min_replicas=default_min_replicas(referee.store)), referee.store)
    if archive_file := referee.log.archive.file:
        wal.refuse_stray(archive_file)
    with checking_secrets(referee):
        for warning in check_archive(referee.log):
            warn(warning)
    migrate(referee)
    # A Redis that is full, or goes away now, is caught up by the first request that it can serve.
    with closing(referee.log.archive), suppress(StoreUnavailable):
        referee.catch_up.run_where_due()
    return referee
