"""Programs from conda-forge, installed once into the user's cache directory, without root."""

import asyncio
import fcntl
import shutil
import subprocess
import sys
from pathlib import Path

import click
import platformdirs

from rummy.settings import SetupError


def install(program: str, versions: str = "*", package: str = "", cache: Path | None = None) -> Path:
    """Installs `program` unless it is in the cache, and returns its path. `package` defaults to the same name."""
    cache = cache or platformdirs.user_cache_path("rummy-referee")
    prefix = cache / program
    path, finished = prefix / "bin" / program, prefix / ".installed"
    if finished.exists() and path.exists():
        return path
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / "install.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (finished.exists() and path.exists()):
                click.echo(f"Installing {program} from conda-forge into {prefix}. This happens once.", err=True)
                shutil.rmtree(prefix, ignore_errors=True)
                # The download runs in a child process, which Ctrl-C can end and which keeps rattler's threads.
                subprocess.run(
                    [sys.executable, "-P", "-m", __name__, f"{package or program} {versions}", prefix],
                    check=True,
                    capture_output=True,
                    text=True,
                    pass_fds=[lock.fileno()],
                )
                finished.touch()
    except OSError as error:
        raise SetupError(f"Cannot install {program} into {cache}: {error.strerror}.") from None
    except subprocess.CalledProcessError as error:
        cause = " ".join(error.stderr.split()) or f"exit status {error.returncode}"
        raise SetupError(f"Cannot install {program} from conda-forge ({cause}).") from None
    return path


async def _download(spec: str, prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(_download(sys.argv[1], Path(sys.argv[2])))
    except Exception as failure:  # rattler's errors share no base class
        sys.exit(str(failure))
