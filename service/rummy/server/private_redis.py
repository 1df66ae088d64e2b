"""The redis-server that keeps a data directory's games. It listens on a Unix socket only, and syncs every write."""

import logging
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from rummy.disk import disk_problem, spare_bytes
from rummy.server import conda_forge
from rummy.server.data_dir import DataDir
from rummy.server.supervisor import Child
from rummy.settings import SetupError

MIN_VERSION = 7
# What a server logs about files that a later version, or another fork, wrote.
_NEWER_FILES = re.compile(r"Can't handle RDB format version|Wrong signature trying to load")


def find_redis_server() -> Path:
    """Returns the redis-server on PATH if it is new enough, and otherwise conda-forge's."""
    if (found := shutil.which("redis-server")) and _major_version(found) >= MIN_VERSION:
        return Path(found).absolute()
    return _downloaded_redis_server()


def _downloaded_redis_server() -> Path:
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


def client_for(socket: Path) -> Redis:
    return Redis(unix_socket_path=str(socket), socket_timeout=2, retry=Retry(NoBackoff(), 0))


def answers(path: Path) -> bool:
    """Says whether Redis answers a ping, which it does not while it loads its data."""
    try:
        with client_for(path) as client:
            return bool(client.ping())
    except RedisError:
        return False


@contextmanager
def private_redis(data_dir: DataDir) -> Iterator[Child]:
    """Runs Redis for the length of the block. The caller must have claimed the directory."""
    data_dir.redis.mkdir(mode=0o700, exist_ok=True)
    log = data_dir.redis / "redis.log"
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
    flags = [word for name, value in config.items() for word in (f"--{name}", value)]
    redis = Child(
        "redis",
        [str(find_redis_server()), *flags],
        data_dir,
        # Redis has no use for the secret, and refuses to start under a locale that is not installed.
        env={name: value for name, value in os.environ.items() if not name.startswith("RUMMY_")} | {"LC_ALL": "C"},
        cwd=data_dir.redis,
    )
    with data_dir.socket_folder():
        try:
            failure = _start(redis, log)
            if failure and _NEWER_FILES.search(_read_log(log)):
                # The server on PATH may have been installed after the downloaded one wrote the files.
                redis.wait_or_kill()
                redis.argv = [str(_downloaded_redis_server()), *flags]
                failure = _start(redis, log)
            if failure:
                raise SetupError(_explain(failure, log))
            yield redis
        finally:
            redis.ask_to_stop()
            redis.wait_or_kill()


def _start(redis: Child, log: Path) -> str | None:
    """Starts Redis and waits for it to answer. If it exits instead, returns how it ended."""
    log.unlink(missing_ok=True)
    redis.start()
    socket = redis.data_dir.socket
    while not answers(socket):
        if reason := redis.exit_reason():
            return reason
        time.sleep(0.02)
    return None


def _read_log(log: Path) -> str:
    return log.read_text(errors="replace").strip() if log.exists() else ""


def _explain(failure: str, log: Path) -> str:
    text = _read_log(log)
    if _NEWER_FILES.search(text):
        return (
            f"This Redis cannot open the files in {log.parent}, which another version wrote. "
            "Put that redis-server, or a later one, first on PATH."
        )
    cause = text.splitlines()[-1].split(" # ", 1)[-1].rstrip(". ") if text else "it logged nothing"
    return f"The private Redis {failure} as it started: {cause} (see {log})."


logger = logging.getLogger(__name__)

_REFRESH_SECONDS = 1
# Over its maxmemory, Redis answers reads and refuses whatever would make it grow.
_REFUSE_WRITES = "1"


class DiskGuard:
    """Stops the private Redis from filling its disk."""

    def __init__(self, data_dir: DataDir) -> None:
        self._data_dir, self._redis = data_dir, client_for(data_dir.socket)
        self._problem: str | None = None
        self._refresh_at = 0.0

    @property
    def is_refusing_writes(self) -> bool:
        return self._problem is not None

    def check(self) -> None:
        """Has Redis refuse writes while the disk is nearly full. It repeats the order, which a restart would undo."""
        problem = disk_problem(self._data_dir.path)
        if problem != self._problem:
            logger.warning(problem or "The disk has room again.", extra={"fields": {"path": self._data_dir.path}})
        elif time.monotonic() < self._refresh_at:
            return
        self._problem, self._refresh_at = problem, time.monotonic() + _REFRESH_SECONDS
        with suppress(RedisError):
            self._configure(self._redis)

    def _configure(self, redis: Redis) -> None:
        memory = redis.info("memory")
        if self._problem:
            redis.config_set("maxmemory", _REFUSE_WRITES)
        elif str(memory["maxmemory"]) == _REFUSE_WRITES:
            redis.config_set("maxmemory", "0")
        # A rewrite of the append-only file takes room for a second copy of the data.
        may_compact = spare_bytes(self._data_dir.redis) > memory["used_memory"]
        redis.config_set("auto-aof-rewrite-percentage", "100" if may_compact else "0")
