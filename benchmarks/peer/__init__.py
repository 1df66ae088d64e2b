"""boardgame.io, on the server's core, with its load on the other. Both stay up between rounds, so the JIT stays warm.

The peer's game is smaller than ours: one deck, no melds, no signature. It tells both players of a move before it stores
it. PostgreSQL has its default settings, so it syncs each commit, and it shares the load's core as our Redis does.
"""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from benchmarks.machine import CACHE, LOAD_CORE, SERVER_CORE, on_cores, processor_seconds
from benchmarks.rounds import Figures, Meter, expect
from benchmarks.tables import GAMES
from tests.support.postgres import PostgresServer
from tests.support.waiting import free_port

_HERE = Path(__file__).parent
_INSTALLED = CACHE / "peer"

VERSIONS = json.loads((_HERE / "package.json").read_text())["dependencies"]


class Peer:
    def __init__(self, server: subprocess.Popen[str], load: subprocess.Popen[str]) -> None:
        self._server, self._load = server, load

    def round(self, seconds: float) -> Figures:
        self._order(games=GAMES)
        self._come_to_rest()
        meter = Meter(server=self._server.pid, load=self._load.pid)
        figures = meter.figures(self._order(seconds=seconds))
        self._come_to_rest()
        return figures

    def _come_to_rest(self) -> None:
        """Waits for the writes that follow the peer's answers, so that they do not fall into the next round."""
        spent = 0.0
        while (now := processor_seconds(self._server.pid)) - spent > 0.002:
            spent = now
            time.sleep(0.05)
        os.sync()

    def _order(self, **order: float) -> Any:
        print(json.dumps(order), file=self._load.stdin, flush=True)
        answer = self._load.stdout.readline()
        expect(answer, "the peer's load ended")
        return json.loads(answer)


@contextmanager
def boardgame_io(*, on_postgres: bool) -> Iterator[Peer]:
    _install()
    port = str(free_port())
    with ExitStack() as stack:
        with on_cores(LOAD_CORE):
            url = [stack.enter_context(PostgresServer()).url()] if on_postgres else []
        server = stack.enter_context(_node(SERVER_CORE, "server.js", port, *url))
        expect("ready\n" in server.stdout, "boardgame.io did not start")
        yield Peer(server, stack.enter_context(_node(LOAD_CORE, "load.js", port)))


@contextmanager
def _node(core: int, script: str, *args: str) -> Iterator[subprocess.Popen[str]]:
    env = os.environ | {"NODE_ENV": "production", "NODE_PATH": str(_INSTALLED / "node_modules")}
    argv = ["node", _HERE / script, *args]
    with on_cores(core):
        process = subprocess.Popen(argv, env=env, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with process:
        try:
            yield process
        finally:
            process.kill()


def _install() -> None:
    if not (shutil.which("node") and shutil.which("npm")):
        raise SystemExit("boardgame.io needs Node.js 18 or newer, and npm. Install them, or name other measures.")
    wanted, done = (_HERE / "package.json").read_text(), _INSTALLED / "installed.json"
    if not done.exists() or done.read_text() != wanted:
        _INSTALLED.mkdir(exist_ok=True)
        (_INSTALLED / "package.json").write_text(wanted)
        flags = ["--loglevel=error", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
        subprocess.run(["npm", "install", *flags], cwd=_INSTALLED, check=True)
        done.write_text(wanted)
