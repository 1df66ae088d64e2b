"""Looks at processes through `ps`, which Linux and macOS share."""

import subprocess


def living(groups):
    """The pids in these process groups, less those that have ended and only wait to be reaped."""
    table = subprocess.run(["ps", "-A", "-o", "pid=,pgid=,stat="], capture_output=True, text=True, check=True).stdout
    rows = [line.split() for line in table.splitlines()]
    return {int(pid) for pid, group, state in rows if int(group) in groups and not state.startswith("Z")}
