"""Child processes that do not outlive their owner.

Each child leads its own process group, and inherits a lock on the file that holds its pid. While that lock is held,
the group still has a member, so the system cannot have reused its id. A later run can therefore end what a killed
run left behind, with no risk of signalling an unrelated process.
"""

import ctypes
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
