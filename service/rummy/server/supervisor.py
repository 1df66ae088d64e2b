"""Keeps child processes running."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass

from rummy.server.child import Child
from rummy.settings import SetupError

log = logging.getLogger(__name__)

# A child that has run this long has started properly.
STABLE_SECONDS = 5
# Short enough that due work resumes within ten seconds, even after a run of crashes.
MAX_PAUSE_SECONDS = 2
MAX_FAILED_STARTS = 3


@dataclass
class _Supervised:
    child: Child
    was_stable: bool = False
    quick_exits: int = 0
    failed_starts: int = 0
    restart_at: float | None = None


class Supervisor:
    def __init__(self, children: Sequence[Child]) -> None:
        self._children = [_Supervised(child) for child in children]

    def require_all_running(self) -> None:
        """Stops the service if a child has exited during start-up, when a restart would only repeat its error."""
        for supervised in self._children:
            if reason := supervised.child.exit_reason():
                raise _cannot_start(supervised.child, reason)

    def restart_exited(self) -> None:
        for supervised in self._children:
            if supervised.restart_at is None:
                _check(supervised)
            if supervised.restart_at is not None and time.monotonic() >= supervised.restart_at:
                supervised.restart_at = None
                supervised.child.start()


def _check(supervised: _Supervised) -> None:
    child = supervised.child
    if time.monotonic() - child.started_at >= STABLE_SECONDS:
        supervised.was_stable, supervised.quick_exits = True, 0
    if not (reason := child.exit_reason()):
        return
    # A child that was killed by a signal has not failed to start, and may well run next time.
    if not supervised.was_stable and child.process and child.process.returncode > 0:
        supervised.failed_starts += 1
        if supervised.failed_starts == MAX_FAILED_STARTS:
            raise _cannot_start(child, reason)
    log.warning("The %s process %s. Starting it again.", child.name, reason)
    child.wait_or_kill()
    supervised.restart_at = time.monotonic() + min(0.25 * supervised.quick_exits, MAX_PAUSE_SECONDS)
    supervised.quick_exits += 1


def _cannot_start(child: Child, reason: str) -> SetupError:
    return SetupError(f"The {child.name} process {reason} as it started, so the service has stopped.")
