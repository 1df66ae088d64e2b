"""Starts child processes, keeps them running, and sees that none outlives its owner.

Each child leads its own process group, and inherits a lock on the file that holds its pid. While that lock is held,
the group still has a member, so the system cannot have reused its id. A later run can therefore end what a killed
run left behind, with no risk of signalling an unrelated process.
"""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from rummy.server.data_dir import DataDir, try_lock
from rummy.settings import SetupError

STOP_SECONDS = 15
PR_SET_PDEATHSIG = 1

_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


@dataclass
class Child:
    name: str
    argv: Sequence[str]
    data_dir: DataDir
    env: Mapping[str, str] = field(repr=False)
    cwd: Path | None = None
    pass_fds: Sequence[int] = ()
    started_at: float = 0
    process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        owner = os.getpid()
        pid_file = self.data_dir.run / f"{self.name}.pid"
        pid_file.unlink(missing_ok=True)
        with pid_file.open("wb", buffering=0) as file:
            try_lock(file)

            def before_exec() -> None:
                file.write(b"%d\n" % os.getpid())
                if _prctl:
                    _prctl(PR_SET_PDEATHSIG, int(signal.SIGTERM))
                if os.getppid() != owner:
                    os._exit(1)

            try:
                self.process = subprocess.Popen(
                    self.argv,
                    env=self.env,
                    cwd=self.cwd,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[file.fileno(), *self.pass_fds],
                    start_new_session=True,
                    umask=0o077,
                    preexec_fn=before_exec,
                )
            except OSError as error:
                raise SetupError(f"Cannot run {self.argv[0]}: {error.strerror}.") from None
            except subprocess.SubprocessError:
                raise SetupError(f"Cannot write {pid_file}. Check that the disk is not full.") from None
        self.started_at = time.monotonic()

    def exit_reason(self) -> str | None:
        """Says in words how the child ended. Returns None while it runs."""
        status = self.process.poll() if self.process else None
        if status is None:
            return None
        return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"

    def ask_to_stop(self) -> None:
        if self.process:
            self.process.terminate()

    def wait_or_kill(self) -> None:
        """Returns once the child has gone, along with any processes of its own that it left behind."""
        if self.process:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(STOP_SECONDS)
            _end_group(self.data_dir.run / f"{self.name}.pid", [signal.SIGKILL])
            self.process.kill()
            self.process.wait()
            self.process = None


def end_orphans(data_dir: DataDir) -> None:
    """Ends what a killed owner of the directory left running. The caller must have claimed the directory."""
    for pid_file in data_dir.run.glob("*.pid"):
        if not _end_group(pid_file, [signal.SIGTERM, signal.SIGKILL]):
            raise SetupError(f"A process of an earlier run will not stop. Its id is in {pid_file}.")


def _end_group(pid_file: Path, signals: Sequence[signal.Signals]) -> bool:
    with suppress(FileNotFoundError), pid_file.open("rb") as file:
        for sent in signals:
            if not try_lock(file) and (group := pid_file.read_text().strip()).isdigit():
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(int(group), sent)
            deadline = time.monotonic() + 5
            while not try_lock(file) and time.monotonic() < deadline:
                time.sleep(0.02)
        if not try_lock(file):
            return False
        pid_file.unlink()
    return True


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
