"""Keeps child processes running."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass

from rummy.server.child import Child
from rummy.settings import SetupError

log = logging.getLogger(__name__)

# A child that has run this long has started properly.
STEADY_SECONDS = 5
# Short enough that due work resumes within ten seconds, even after a run of crashes.
LONGEST_PAUSE_SECONDS = 2
FAILED_STARTS_ALLOWED = 3


@dataclass
class _Watch:
    child: Child
    was_steady: bool = False
    quick_deaths: int = 0
    failed_starts: int = 0
    restart_at: float | None = None


class Supervisor:
    def __init__(self, children: Sequence[Child]) -> None:
        self._watches = [_Watch(child) for child in children]

    def require_all_running(self) -> None:
        """While the service starts. Trying again would only repeat the child's complaint."""
        for watch in self._watches:
            if ending := watch.child.ending():
                raise _cannot_start(watch.child, ending)

    def restart_the_dead(self) -> None:
        for watch in self._watches:
            if watch.restart_at is None:
                _look_at(watch)
            if watch.restart_at is not None and time.monotonic() >= watch.restart_at:
                watch.restart_at = None
                watch.child.start()


def _look_at(watch: _Watch) -> None:
    child = watch.child
    if time.monotonic() - child.started_at >= STEADY_SECONDS:
        watch.was_steady, watch.quick_deaths = True, 0
    if not (ending := child.ending()):
        return
    # Only a child that gives up by itself counts: one that is killed from outside may well run next time.
    if not watch.was_steady and child.process and child.process.returncode > 0:
        watch.failed_starts += 1
        if watch.failed_starts == FAILED_STARTS_ALLOWED:
            raise _cannot_start(child, ending)
    log.warning("The %s process %s. Starting it again.", child.name, ending)
    child.wait_or_kill()
    watch.restart_at = time.monotonic() + min(0.25 * watch.quick_deaths, LONGEST_PAUSE_SECONDS)
    watch.quick_deaths += 1


def _cannot_start(child: Child, ending: str) -> SetupError:
    return SetupError(f"The {child.name} process {ending} as it started, so the service has stopped.")
