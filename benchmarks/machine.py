"""The two cores, what is spent on them, and what the machine is. Linux only."""

import os
import platform
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from tests.support.redis_server import redis_program

if not hasattr(os, "sched_setaffinity") or len(os.sched_getaffinity(0)) < 2:
    raise SystemExit("The benchmarks pin processes to cores, so they need Linux and two cores.")

SERVER_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[:2]
CHECKOUT = Path(__file__).parent.parent
# Stores go here too, since /tmp is often held in memory, where a sync costs nothing.
CACHE = user_cache_path("rummy-referee-benchmarks", ensure_exists=True)

_PACKAGES = "rummy-referee flask flask-smorest gunicorn gevent redis rq rlcard open_spiel".split()


@contextmanager
def on_cores(*cores: int) -> Iterator[None]:
    """Processes started in the block stay on those cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def processor_seconds(pid: int) -> float:
    """User and system time of all its threads, from the clock that clock_getcpuclockid(3) names."""
    return time.clock_gettime(~pid << 3 | 2)


def core_ticks(core: int) -> tuple[int, int]:
    """Busy and all. Waiting for the disk is not busy."""
    line = next(line for line in Path("/proc/stat").read_text().splitlines() if line.startswith(f"cpu{core} "))
    ticks = [int(word) for word in line.split()[1:9]]
    return sum(ticks) - ticks[3] - ticks[4], sum(ticks)


def resident_bytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def only_child(parent: int) -> int | None:
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == parent:
                return int(stat.parent.name)
    return None


def file_system() -> str:
    mounts = [line.split()[1:3] for line in Path("/proc/mounts").read_text().splitlines()]
    above = [mount for mount in reversed(mounts) if CACHE.resolve().is_relative_to(mount[0])]
    return max(above, key=lambda mount: len(mount[0]))[1]


def describe() -> dict[str, Any]:
    models = [line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name")]
    versions = {
        "python": platform.python_version(),
        "redis-server": _said(str(redis_program()), "--version").partition("v=")[2].partition(" ")[0],
        "node": _said("node", "--version"),
        "commit": _said("git", "describe", "--always", "--dirty"),
    }
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    hardware = {
        "processor": models[0].partition(": ")[2] if models else platform.machine(),
        "cores": os.cpu_count(),
        "memory_gib": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30, 1),
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "file_system": file_system(),
        "sync_ms": _sync_ms(),
    }
    return {"hardware": hardware, "versions": versions}


def _sync_ms() -> float:
    """The median time to append a few bytes and sync them."""
    path, times = CACHE / f"sync-{os.getpid()}", []
    with path.open("ab", buffering=0) as file:
        path.unlink()
        for _ in range(101):
            began = time.perf_counter()
            file.write(bytes(300))
            os.fdatasync(file)
            times.append(time.perf_counter() - began)
    return round(sorted(times)[50] * 1000, 3)


def _said(*argv: str) -> str:
    with suppress(OSError):
        return subprocess.run(argv, capture_output=True, text=True, cwd=CHECKOUT).stdout.strip()
    return ""
