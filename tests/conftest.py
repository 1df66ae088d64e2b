"""The shared fixtures, and the two tiers: `make test` leaves out what is marked slow, and `make test-all` does not."""

import gc
import os
import re
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.processes import leaving_nothing_behind
from tests.support.redis_server import RedisServer
from tests.support.service import Service

TESTS = Path(__file__).parent
# The folders with the longest files start first, so that no process is left with one while the others stand idle.
FIRST = ("drill", "server", "worker", "web", "example", "store", "archive", "cli", "ledger", "api")
SLOW_FOLDERS = ("drill", "example", "server", "web")
# Playwright drives Chromium through node.
ONLY_FOR_SLOW_TESTS = re.compile(r"chrom.*|google-chrome|firefox.*|node|np[mx]|java|initdb|postgres|pgbouncer")

_quick_test = pytest.StashKey[str | None]()


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # xdist's workers inherit the first process's folder
        stack = ExitStack()
        stack.enter_context(leaving_nothing_behind())
        config.add_cleanup(stack.close)

    def refuse_slow_programs(event, args):
        if event == "subprocess.Popen" and (test := config.stash.get(_quick_test, None)):
            program = os.path.basename(os.fsdecode(args[0]))
            if ONLY_FOR_SLOW_TESTS.fullmatch(program):
                pytest.fail(f"{test} starts {program}, so it needs @pytest.mark.slow.")

    sys.addaudithook(refuse_slow_programs)


@pytest.hookimpl(tryfirst=True)  # before -m reads the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if _folder(item) in SLOW_FOLDERS or _uses_postgres(item):
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: FIRST.index(_folder(item)) if _folder(item) in FIRST else len(FIRST))


def _folder(item):
    return item.path.relative_to(TESTS).parts[0] if item.path.is_relative_to(TESTS) else None


def _uses_postgres(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return "postgres" in item.fixturenames or any(isinstance(each, str) and each == "postgresql" for each in parameters)


def pytest_collection_finish():
    # Spares every later garbage collection a walk over all the modules and tests.
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    item.config.stash[_quick_test] = None if item.get_closest_marker("slow") else item.name


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Turns a skip into a failure in CI, where every test must run."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI skips no test: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def service():
    """One sandbox service for each pytest process. A test that stops or breaks one starts its own."""
    with Service(env={"RUMMY_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.0/8"}) as running:
        yield running


@pytest.fixture
def redis_server():
    """An empty Redis for one test."""
    with RedisServer() as running:
        yield running
