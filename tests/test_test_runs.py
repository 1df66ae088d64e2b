"""What conftest.py promises of a test run, checked on runs of its own."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
STARTS_SERVERS = """
import os, pytest, signal, tempfile, time
from pathlib import Path
from tests.support.postgres import PostgresServer
from tests.support.redis_server import RedisServer
from tests.support.service import Worker

def test_waiting(service, postgres):
    worker = Worker(RedisServer().start().url).start()
    os.killpg(worker.pid, signal.SIGSTOP)
    Path("draft").write_text(tempfile.gettempdir())
    Path("draft").rename("started")
    time.sleep(300)

@pytest.fixture
def postgres():
    return PostgresServer().start()
"""


def start_pytest(folder, source, *args, ci=""):
    (folder / "test_inner.py").write_text(source)
    argv = [sys.executable, "-m", "pytest", "-p", "tests.conftest", "-p", "no:schemathesis", *args]
    env = os.environ | {"PYTHONPATH": str(ROOT), "CI": ci}
    # Run in the background, this process would pass on an ignored SIGINT.
    options = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    return subprocess.Popen(argv, cwd=folder, env=env, stdout=subprocess.PIPE, text=True, **options)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    "interrupt",
    [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGKILL)],
    ids=["Ctrl-C", "kill -9"],
)
def test_an_interrupted_run_leaves_no_process_and_no_file(tmp_path, interrupt):
    with start_pytest(tmp_path, STARTS_SERVERS, "-n", "1") as run:
        wait_until(lambda: (tmp_path / "started").exists() or run.poll() is not None, timeout=240)
        assert run.poll() is None, run.stdout.read()
        started = psutil.Process(run.pid).children(recursive=True)
        assert len(started) > 10
        interrupt(run.pid)
        run.wait(60)
    wait_until(lambda: not any(map(is_alive, started)), what="the run's processes to end")
    assert not Path((tmp_path / "started").read_text()).exists()


def test_a_quick_test_may_start_no_browser_or_postgresql_and_ci_may_skip_nothing(tmp_path):
    source = """
import subprocess, pytest

@pytest.mark.parametrize("program", ["initdb", "firefox-esr", "node"])
def test_quick(program):
    subprocess.run([f"/nowhere/{program}"])

def test_skipped():
    pytest.skip("No reason")
"""
    output, _ = start_pytest(tmp_path, source, ci="true").communicate()
    for program in ("initdb", "firefox-esr", "node"):
        assert f"starts {program}, so it needs @pytest.mark.slow" in output
    assert "CI skips no test" in output
    assert "4 failed" in output
