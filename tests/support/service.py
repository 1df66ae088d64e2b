"""The product's own processes, for tests. Each is a context manager that starts it and cleans up after it.

with Service() as service:                        # rummy serve --sandbox
    service.client().post("/v1/games", json=...)
with Api(redis_url) as api, Worker(redis_url):    # rummy api --sandbox, and rummy-worker
    ...
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from rummy.server.data_dir import DataDir
from rummy.server.store_access import default_archive_url
from tests.support.processes import Running, new_folder
from tests.support.waiting import wait_until

KEY = "operator-key-for-tests-0123456789abcdef"
SECRET = "secret-for-tests-0123456789abcdef0123456789"
RUMMY = (sys.executable, "-m", "rummy")
# Each Service's archive, by the URL of its Redis. A process that joins that Redis is refused without it.
_archives = {}


def environment(extra=None):
    """Ours without the developer's own `RUMMY_*` settings, and with `extra`. An empty value leaves a setting unset."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("RUMMY_")}
    return inherited | {name: str(value) for name, value in (extra or {}).items()}


def run_rummy(*args, env=None, **options):
    """Runs a command to its end, and returns its `returncode`, `stdout` and `stderr`."""
    options = {"capture_output": True, "text": True, "timeout": 120} | options
    return subprocess.run([*RUMMY, *map(str, args)], env=environment(env), **options)


class Process(Running):
    """One of the product's processes, with the tests' key and secret and no rate limit unless `env` says otherwise.

    It also accepts a Redis that does not sync, which some tests use for speed.
    """

    def __init__(self, argv, env):
        self.argv = [str(arg) for arg in argv]
        usual = {"RUMMY_API_KEY": KEY, "RUMMY_SECRET": SECRET, "RUMMY_RATE_LIMIT": 0, "RUMMY_ACCEPT_DATA_LOSS": "true"}
        usual["RUMMY_ARCHIVE_URL"] = _archives.get(env.get("RUMMY_REDIS_URL"), "")
        self.env = environment(usual | env)
        self.key, self.secret = self.env["RUMMY_API_KEY"], self.env["RUMMY_SECRET"]
        self.dir = new_folder()
        self.process = None

    @property
    def pid(self):
        return self.process.pid

    @property
    def output(self):
        """Standard output and standard error together, since the last start."""
        return (self.dir / "output").read_text(errors="replace")

    def start(self):
        (self.dir / "output").unlink(missing_ok=True)
        with (self.dir / "output").open("a") as output:
            self.process = subprocess.Popen(
                self.argv,
                env=self.env,
                cwd=self.dir,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        return self

    def wait_for_output(self, pattern):
        def found():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.output)
            assert match or not ended, f"{self.argv} ended:\n{self.output}"
            return match

        return wait_until(found, timeout=180, what=f"{pattern!r} from {self.argv}")

    def stop(self, sent=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(sent)
        return self.process.wait(60)

    def kill(self):
        """kill -9 of the process and its group."""
        if self.process.poll() is None:
            os.killpg(self.pid, signal.SIGKILL)
        self.process.wait()

    def restart(self):
        self.stop()
        return self.start()

    def close(self):
        if self.process:
            with suppress(subprocess.TimeoutExpired):
                self.stop()
            self.kill()
        shutil.rmtree(self.dir, ignore_errors=True)


@contextmanager
def frozen(*processes):
    """SIGSTOP for each process and its group."""
    for process in processes:
        os.killpg(process.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for process in processes:
            os.killpg(process.pid, signal.SIGCONT)


class Server(Process):
    """Starts on a free port, and keeps that port over restarts."""

    def __init__(self, argv, env, sandbox):
        super().__init__([*argv, *["--sandbox"] * sandbox], {"RUMMY_PORT": 0} | env)

    def start(self):
        super().start()
        self.url, port = self.wait_for_output(r"(?:ready|listening) at (http://\S+?:(\d+))[\s\"]").groups()
        self.port = int(port)
        self.env["RUMMY_PORT"] = port
        return self

    def client(self, credential=None):
        """An HTTP client that sends `credential`, or the operator key."""
        headers = {"Authorization": f"Bearer {credential or self.key}"}
        return httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False)

    def answers(self, path):
        with suppress(httpx.TransportError), self.client() as client:
            return client.get(path).status_code == 200
        return False

    def command(self, *args, env=None, **options):
        """Runs `rummy ARGS` with this server's settings."""
        return run_rummy(*args, env=self.env | (env or {}), **options)


class Service(Server):
    """`rummy serve`. With `env={"RUMMY_API_KEY": "", "RUMMY_SECRET": ""}` it makes its own key and secret."""

    def __init__(self, *args, env=None, data_dir=None, sandbox=True, program=RUMMY):
        super().__init__([*program, "serve", *args], env or {}, sandbox)
        self.data_dir = Path(data_dir or self.dir / "data")
        self.env["RUMMY_DATA_DIR"] = str(self.data_dir)
        self.redis_url = self.env.get("RUMMY_REDIS_URL") or DataDir(self.data_dir).redis_url
        self.archive_url = self.env["RUMMY_ARCHIVE_URL"]
        if not self.env.get("RUMMY_REDIS_URL"):
            self.archive_url = self.archive_url or default_archive_url(DataDir(self.data_dir))
            _archives[self.redis_url] = self.archive_url

    def start(self):
        super().start()
        self.key = self.env["RUMMY_API_KEY"] or DataDir(self.data_dir).read_secret("api-key")
        self.secret = self.env["RUMMY_SECRET"] or DataDir(self.data_dir).read_secret("secret")
        return self

    def children(self):
        """The pids of `api`, `redis` and each `worker-QUEUE`. Each leads its own process group."""
        pids = {}
        for file in (self.data_dir / "run").glob("*.pid"):
            with suppress(FileNotFoundError, ValueError):
                pids[file.stem] = int(file.read_text())
        return pids


class Api(Server):
    """`rummy api` alone. `start` returns once /healthz answers."""

    def __init__(self, redis_url, *args, env=None, sandbox=True, program=RUMMY):
        super().__init__([*program, "api", *args], {"RUMMY_REDIS_URL": redis_url} | (env or {}), sandbox)
        self.redis_url = redis_url

    def start(self):
        super().start()
        wait_until(lambda: self.process.poll() is not None or self.answers("/healthz"), what="/healthz")
        assert self.process.poll() is None, self.output
        return self


class Worker(Process):
    """`rummy-worker` alone, as in `Worker(url, "--queue", "games")`. An API's /readyz tells when it is at work."""

    def __init__(self, redis_url, *args, env=None, program=(sys.executable, "-m", "rummy_worker")):
        super().__init__([*program, *args], {"RUMMY_REDIS_URL": redis_url} | (env or {}))
