"""`python reaper.py FOLDER` waits for a test run to end, then kills what the run started and deletes its folder.

The run holds our standard input open, so the wait ends even if the run is killed with SIGKILL. The folder has a random
name and is the run's TMPDIR, so only processes that descend from the run have it in their environment.
"""

import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

# These overwrite their environment with a process title, so they are known by working inside the folder.
RETITLED = ("redis-server", "valkey-server", "postgres", "pgbouncer", "nginx")


def started_by_the_run(folder):
    found = set()
    for process in psutil.process_iter(["name", "environ", "cwd"]):
        name, environment, cwd = process.info["name"], process.info["environ"] or {}, process.info["cwd"] or ""
        is_ours = environment.get("TMPDIR") == folder
        if is_ours or (name in RETITLED and Path(cwd).is_relative_to(os.path.realpath(folder))):
            with suppress(psutil.NoSuchProcess):
                found |= {process, *process.children(recursive=True)}
    return found


def main(folder):
    sys.stdin.read()
    give_up = time.monotonic() + 10
    # Again and again, since a supervisor may start a new child just before it is killed.
    while (processes := started_by_the_run(folder)) and time.monotonic() < give_up:
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.05)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
