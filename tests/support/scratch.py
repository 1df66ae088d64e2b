"""Where servers and tests keep their files."""

import os
import shutil
import tempfile
from pathlib import Path

IN_MEMORY = "/dev/shm"
_ROOM_NEEDED = 2 * 2**30


def keep_temporary_files_in_memory():
    """Servers still sync every write, and no longer wait for a disk. No test cuts the power, so none can tell."""
    is_usable = os.access(IN_MEMORY, os.W_OK) and not os.statvfs(IN_MEMORY).f_flag & os.ST_NOEXEC
    if is_usable and shutil.disk_usage(IN_MEMORY).free > _ROOM_NEEDED:
        os.environ["TMPDIR"] = tempfile.tempdir = IN_MEMORY


def new_folder():
    """With a path short enough for a socket, which pytest's own folders and macOS's temporary ones are not."""
    return Path(tempfile.mkdtemp(prefix="rummy-test-", dir=IN_MEMORY if tempfile.tempdir == IN_MEMORY else "/tmp"))
