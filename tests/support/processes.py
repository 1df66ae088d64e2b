"""The machine's own programs and processes."""

import os
import shutil
import subprocess

import pytest


def require(program):
    """A machine with only Python and make skips the test. CI never does."""
    if not shutil.which(program) and not os.environ.get("CI"):
        pytest.skip(f"{program} is not installed")


def living(groups):
    """The pids in these process groups, less those that have ended and only wait to be reaped."""
    require("ps")
    table = subprocess.run(["ps", "-A", "-o", "pid=,pgid=,stat="], capture_output=True, text=True, check=True).stdout
    rows = [line.split() for line in table.splitlines()]
    return {int(pid) for pid, group, state in rows if int(group) in groups and not state.startswith("Z")}
