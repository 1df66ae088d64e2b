"""What the tests' servers share: their folders, their `with` blocks, and the machine's programs and processes."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

_IN_MEMORY = "/dev/shm"
_ROOM_NEEDED = 2 * 2**30
_RUN_PREFIX = "rummy-run-"


class Running:
    """Gives a class with `start` and `close` a `with` block, which also cleans up after a failed start."""

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()


@contextmanager
def leaving_nothing_behind():
    """Gives this run a temporary folder of its own, and a reaper that clears up after it, however it ends."""
    folder = tempfile.mkdtemp(prefix=_RUN_PREFIX, dir=_IN_MEMORY if _memory_is_usable() else "/tmp")
    os.chmod(folder, 0o711)  # Under root, PostgreSQL runs as another user.
    argv = [sys.executable, Path(__file__).with_name("reaper.py"), folder]
    env = os.environ | {"TMPDIR": ""}  # If this run is inside another, the outer reaper must spare ours.
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # In a session of its own, so that neither Ctrl-C nor a kill of our process group reaches it.
    with subprocess.Popen(argv, stdin=subprocess.PIPE, env=env, start_new_session=True, **quiet):
        os.environ["TMPDIR"] = tempfile.tempdir = folder
        yield


def _memory_is_usable():
    """In memory, servers still sync every write but wait for no disk. No test cuts the power, so none can tell."""
    is_writable = os.access(_IN_MEMORY, os.W_OK) and not os.statvfs(_IN_MEMORY).f_flag & os.ST_NOEXEC
    return is_writable and shutil.disk_usage(_IN_MEMORY).free > _ROOM_NEEDED


def new_folder():
    """Makes a folder whose path is short enough for a socket, which pytest's own and macOS's are not."""
    parent = tempfile.gettempdir()
    return Path(tempfile.mkdtemp(prefix="rummy-test-", dir=parent if _RUN_PREFIX in parent else "/tmp"))


def require(program):
    """Skips the test on a machine that lacks the program. In CI a skip is a failure."""
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def living(groups):
    """Returns the pids in these process groups, less those that have ended and only wait to be reaped."""
    require("ps")
    table = subprocess.run(["ps", "-A", "-o", "pid=,pgid=,stat="], capture_output=True, text=True, check=True).stdout
    rows = [line.split() for line in table.splitlines()]
    return {int(pid) for pid, group, state in rows if int(group) in groups and not state.startswith("Z")}
