"""A real PostgreSQL for tests: `with PostgresServer() as server: server.new_database()` gives an archive's URL."""

import functools
import itertools
import os
import pwd
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import platformdirs
import psycopg

from rummy.server import conda_forge
from tests.support.processes import Running, new_folder
from tests.support.waiting import free_port, wait_until

PASSWORD = "password-for-tests"


@functools.cache
def programs():
    """The folder of `postgres` and `initdb`: on the PATH, in Debian's place, or else from conda-forge."""
    found = [shutil.which("postgres"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"), reverse=True)]
    if program := next(filter(None, found), None):
        return Path(program).resolve().parent
    # Root's own cache is closed to the user that runs the server.
    cache = platformdirs.site_cache_path("rummy-referee") if os.getuid() == 0 else None
    return conda_forge.install("postgres", package="postgresql", cache=cache).parent


def _unprivileged(folder):
    """Returns Popen's options for a server that refuses to run as root, and gives its user the folder."""
    if os.getuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class PostgresServer(Running):
    """On a loopback port. Its data lasts until `close()`. `args` go on the command line: `PostgresServer("-F")`."""

    def __init__(self, *args):
        self.args, self.port, self.process = args, free_port(), None
        self.dir = new_folder()
        self._names = (f"archive_{number}" for number in itertools.count())
        self._programs, self._as_user = programs(), _unprivileged(self.dir)

    def url(self, port=None):
        return f"postgresql://rummy:{PASSWORD}@127.0.0.1:{port or self.port}/postgres"

    def new_database(self):
        """It is only a schema, which is far quicker to make and to remove."""
        name = next(self._names)
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{self.url()}?options=-csearch_path%3D{name}"

    def start(self):
        data = self.dir / "data"
        if not data.exists():
            (self.dir / "password").write_text(PASSWORD)
            (self.dir / "password").chmod(0o644)
            options = ["--no-sync", "--locale=C", "-E", "UTF8", "-U", "rummy", "-A", "password", "--pwfile=password"]
            assert self._run("initdb", "-D", data, *options).wait() == 0, self.output
        self.process = self._run("postgres", "-D", data, "-h", "127.0.0.1", "-p", self.port, "-k", self.dir, *self.args)
        wait_until(self._answers, what="PostgreSQL to answer")
        return self

    @property
    def output(self):
        return (self.dir / "output").read_text()

    def crash(self):
        """Every process ends at once, with no checkpoint, and the next start recovers from the write-ahead log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(60)

    def close(self):
        if self.process:
            self.crash()
        shutil.rmtree(self.dir, ignore_errors=True)

    def _run(self, program, *args):
        argv, env = [self._programs / program, *map(str, args)], {"LC_ALL": "C", "PATH": os.environ["PATH"]}
        with (self.dir / "output").open("a") as output:
            return subprocess.Popen(argv, cwd=self.dir, env=env, stdout=output, stderr=output, **self._as_user)

    def _answers(self):
        assert self.process.poll() is None, f"PostgreSQL ended:\n{self.output}"
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True
        return False


PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")


class PgBouncer(Running):
    """In transaction mode, with so few sessions that its clients must share them."""

    def __init__(self, server, database, sessions):
        self.dir, self.process, port = new_folder(), None, free_port()
        self.url = f"postgresql://rummy:{PASSWORD}@127.0.0.1:{port}/{database}"
        (self.dir / "users").write_text(f'"rummy" "{PASSWORD}"\n')
        (self.dir / "config.ini").write_text(
            f"[databases]\n{database} = host=127.0.0.1 port={server.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = plain\nauth_file = users\npool_mode = transaction\ndefault_pool_size = {sessions}\n"
        )

    def start(self):
        self.process = subprocess.Popen([PGBOUNCER, "-q", "config.ini"], cwd=self.dir, **_unprivileged(self.dir))
        wait_until(self._answers, what="PgBouncer to answer")
        return self

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        shutil.rmtree(self.dir, ignore_errors=True)

    def _answers(self):
        assert self.process.poll() is None, "PgBouncer ended"
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False
