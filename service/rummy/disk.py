"""Whether the disk under the private Redis is nearly full. Redis exits if it cannot write, so some room is kept."""

import shutil
from pathlib import Path

RESERVE_BYTES = 100_000_000  # or a tenth of a small disk


def spare_bytes(folder: Path) -> int:
    """Returns the free space beyond the reserve."""
    disk = shutil.disk_usage(folder)
    return disk.free - min(RESERVE_BYTES, disk.total // 10)


def disk_problem(data_dir: Path) -> str | None:
    """Returns a message if the disk is nearly full, or None if it has room or holds no private Redis."""
    if (data_dir / "redis").is_dir() and spare_bytes(data_dir / "redis") < 0:
        return "The data directory's disk is nearly full, so writes are refused. Free some space, and play will go on."
    return None
