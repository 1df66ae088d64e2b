"""Brings what an earlier release left in Redis up to this release's layout. The archive has migrations of its own."""

import logging
import time

from rummy.migrations.layout_2 import migrate_to_layout_2
from rummy.referee import Referee
from rummy.settings import SetupError
from rummy.store.redis.connection import Store, StoreUnavailable

# Progress is logged as warnings, which a command shows even though it has set up no log.
logger = logging.getLogger(__name__)

LAYOUT = 2  # releases 1.0 and 1.1 stored no number
LAYOUT_KEY = "rummy:{store}:layout"

# The lock only spares the work being done twice. A migration is right even if several processes run it at once.
LOCK_KEY = "rummy:{store}:migrating"
_LOCK_MS = 10_000
_REPORT_SECONDS = 2


def migrate(referee: Referee) -> None:
    """Returns once the store has this release's layout, which one process sees to. A later layout is refused."""
    store, reported_at = referee.store, time.monotonic()
    try:
        while not check_layout(store):
            if store.call("SET", LOCK_KEY, 1, "NX", "PX", _LOCK_MS):
                _run(referee)
                continue
            time.sleep(0.05)
            if time.monotonic() > reported_at + 5 * _REPORT_SECONDS:
                logger.warning("Waiting for another process to migrate the store.")
                reported_at = time.monotonic()
    except StoreUnavailable as error:
        raise SetupError(f"The store could not be migrated. {error}. Nothing is lost: start again.") from None


def check_layout(store: Store) -> bool:
    """Refuses a store with a later layout, and returns whether it has this release's."""
    stored = store.call("GET", LAYOUT_KEY)
    if stored not in (None, b"%d" % LAYOUT):
        found = stored.decode() if stored.isdigit() else "unknown"
        problem = f"This store has layout {found}, and this release knows only up to {LAYOUT}."
        raise SetupError(f"{problem} Run the later release.")
    return stored is not None


def _run(referee: Referee) -> None:
    store, reported_at = referee.store, None
    try:
        for progress in migrate_to_layout_2(referee):
            if reported_at is None or time.monotonic() > reported_at + _REPORT_SECONDS:
                logger.warning("Migrating the store to layout %d: %s.", LAYOUT, progress)
                store.call("PEXPIRE", LOCK_KEY, _LOCK_MS)
                reported_at = time.monotonic()
        store.call("SET", LAYOUT_KEY, LAYOUT, "NX")
    finally:
        store.call("DEL", LOCK_KEY)
    if reported_at is not None:
        logger.warning("The store now has layout %d.", LAYOUT)
