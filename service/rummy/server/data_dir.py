"""The data directory: the secret and the key that `rummy serve` made, the private Redis's files, and who owns them."""

import errno
import fcntl
import hashlib
import json
import os
import secrets
import socket
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

import click

from rummy.settings import MIN_SECRET_LENGTH, SetupError


@contextmanager
def atomic_write(path: Path) -> Iterator[IO[bytes]]:
    """Opens a file of mode 600, which gets its name only once all of it is on disk."""
    descriptor, draft = tempfile.mkstemp(prefix=f".{path.name}.", suffix=".partial", dir=path.parent)
    try:
        with open(descriptor, "wb") as output:
            yield output
            output.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


# macOS allows 104 bytes, counting the closing NUL.
MAX_SOCKET_PATH = 103


@dataclass(frozen=True)
class Owner:
    """The process that has claimed a data directory. A service has a `url` once it listens."""

    pid: int
    serving: bool
    private_redis: bool = True
    url: str = ""


class AlreadyServed(SetupError):
    def __init__(self, path: Path, owner: Owner) -> None:
        super().__init__(f"{path} is in use by rummy serve (pid {owner.pid}). Stop it, or choose another --data-dir.")
        self.owner = owner


def try_lock(file: IO[Any], kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _takes_sockets(folder: Path) -> bool:
    """Says whether a Unix socket can be made in the folder. On a Windows drive under WSL, for one, it cannot."""
    probe = folder / secrets.token_hex(4)
    try:
        with socket.socket(socket.AF_UNIX) as unbound:
            unbound.bind(str(probe))
        probe.unlink()
    except OSError as error:
        return error.errno == errno.ENOENT  # The folder has yet to be made.
    return True


class DataDir:
    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))
        self.redis = self.path / "redis"
        self.run = self.path / "run"
        self._owner_file = self.run / "owner.json"

    @property
    def socket(self) -> Path:
        """The path of Redis's socket: in the directory, or under /tmp if the directory cannot hold one."""
        inside = self.run / "redis.sock"
        # TMPDIR would not do: it can be long too, and can differ between the service and a command.
        digest = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:20]
        outside = Path(f"/tmp/rummy-{os.getuid()}-{digest}/redis.sock")
        if len(os.fsencode(inside)) > MAX_SOCKET_PATH:
            return outside
        return inside if os.path.exists(inside) or _takes_sockets(self.run) else outside

    @property
    def redis_url(self) -> str:
        return f"unix://{quote(os.fsencode(self.socket))}"

    @contextmanager
    def claim(self, owner: Owner) -> Iterator[None]:
        """Makes the directory and locks it. Waits if a command holds the lock, and refuses if a service does."""
        try:
            with suppress(FileExistsError):
                self.path.mkdir(mode=0o700, parents=True)
                (self.path / ".gitignore").write_text("*\n")
            self.run.mkdir(mode=0o700, exist_ok=True)
            lock = self._owner_file.open("a")
        except OSError as error:
            raise SetupError(f"Cannot use {self.path} as the data directory: {error.strerror}.") from None
        with lock:
            tries = 0
            while not try_lock(lock):
                tries += 1
                # `owner()` holds the lock for a moment too, so one failure does not show that a service is alive.
                if tries > 1 and (other := self.owner()) and other.serving:
                    raise AlreadyServed(self.path, other)
                if tries == 100:
                    click.echo(f"Waiting for another rummy command to finish with {self.path}.", err=True)
                time.sleep(0.02)
            self.write_owner(owner)
            try:
                yield
            finally:
                lock.truncate(0)

    def write_owner(self, owner: Owner) -> None:
        self._owner_file.write_text(json.dumps(asdict(owner)))

    def owner(self) -> Owner | None:
        with suppress(OSError, ValueError), self._owner_file.open() as file:
            if not try_lock(file, fcntl.LOCK_SH):
                return Owner(**json.load(file))
        return None

    @contextmanager
    def socket_folder(self) -> Iterator[None]:
        """Provides the socket's folder for the block. Redis has no password, so other users must be kept out."""
        folder = self.socket.parent
        if folder != self.run:
            folder.mkdir(mode=0o700, exist_ok=True)
            found = folder.lstat()
            if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
                raise SetupError(f"{folder} is not private to this user. Remove it, or choose a shorter --data-dir.")
        try:
            yield
        finally:
            self.socket.unlink(missing_ok=True)
            if folder != self.run:
                with suppress(OSError):
                    folder.rmdir()

    def read_secret(self, name: str) -> str:
        """Returns the text of the file `secret` or `api-key`, or an empty string if there is none."""
        try:
            return (self.path / name).read_text(encoding="utf-8-sig").strip()
        except (FileNotFoundError, NotADirectoryError):
            return ""
        except OSError as error:
            raise SetupError(f"Cannot read {self.path / name}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise SetupError(f"Cannot read {self.path / name}: it is not UTF-8 text.") from None

    def ensure_secret(self, name: str) -> str:
        """Returns the text of the file `secret` or `api-key`, and first makes the file if there is none."""
        if not self.read_secret(name):
            try:
                with atomic_write(self.path / name) as file:
                    file.write(f"{secrets.token_hex(32)}\n".encode())
            except OSError as error:
                raise SetupError(f"Cannot write {self.path / name}: {error.strerror}.") from None
        if len(value := self.read_secret(name)) < MIN_SECRET_LENGTH:
            first = "Add its text to RUMMY_RETIRED_SECRETS, then delete" if name == "secret" else "Delete"
            raise SetupError(
                f"{self.path / name} is under {MIN_SECRET_LENGTH} characters, so it can be guessed. "
                f"{first} the file, and a new one will be made."
            )
        return value
