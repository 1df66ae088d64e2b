"""The redis-server that keeps a data directory's games. It listens on a Unix socket only, and syncs every write."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from rummy.server import conda_forge
from rummy.server.child import Child
from rummy.server.data_dir import DataDir
from rummy.settings import SetupError

MIN_VERSION = 7


def find_redis_server() -> Path:
    """The one on PATH if it is new enough, and otherwise conda-forge's."""
    if (found := shutil.which("redis-server")) and _major_version(found) >= MIN_VERSION:
        return Path(found).absolute()
    try:
        return conda_forge.install("redis-server", f">={MIN_VERSION}")
    except SetupError as error:
        raise SetupError(f"{error} Install Redis {MIN_VERSION} or newer, or set RUMMY_REDIS_URL.") from None


def _major_version(program: str) -> int:
    try:
        output = subprocess.run([program, "--version"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return 0
    version = re.search(rb"\bv=(\d+)\.", output)
    return int(version[1]) if version else 0


def answers(path: Path) -> bool:
    """False while Redis is still loading its data, too."""
    try:
        with Redis(unix_socket_path=str(path), socket_timeout=2, retry=Retry(NoBackoff(), 0)) as client:
            return bool(client.ping())
    except RedisError:
        return False


@contextmanager
def private_redis(data_dir: DataDir) -> Iterator[Child]:
    """Runs Redis for the length of the block. The caller must have claimed the directory."""
    program = find_redis_server()
    data_dir.redis.mkdir(mode=0o700, exist_ok=True)
    log = data_dir.redis / "redis.log"
    log.unlink(missing_ok=True)
    config = {
        "port": "0",
        "unixsocket": str(data_dir.socket),
        "unixsocketperm": "600",
        "appendonly": "yes",
        "appendfsync": "always",
        "maxmemory-policy": "noeviction",
        "save": "",
        "logfile": log.name,
        "loglevel": "warning",
    }
    redis = Child(
        "redis",
        [str(program), *(word for name, value in config.items() for word in (f"--{name}", value))],
        data_dir,
        # Redis has no use for the secret, and refuses to start under a locale that is not installed.
        env={name: value for name, value in os.environ.items() if not name.startswith("RUMMY_")} | {"LC_ALL": "C"},
        cwd=data_dir.redis,
    )
    with data_dir.socket_folder():
        try:
            redis.start()
            while not answers(data_dir.socket):
                if reason := redis.exit_reason():
                    raise SetupError(f"The private Redis {reason} as it started: {_last_log_line(log)} (see {log}).")
                time.sleep(0.02)
            yield redis
        finally:
            redis.ask_to_stop()
            redis.wait_or_kill()


def _last_log_line(log: Path) -> str:
    lines = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
    return lines[-1].split(" # ", 1)[-1].rstrip(". ") if lines else "it logged nothing"
