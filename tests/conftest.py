import gc
from contextlib import ExitStack

import pytest

from tests.support.processes import leaving_nothing_behind
from tests.support.redis_server import RedisServer
from tests.support.service import Service

# The folders with the longest files start first, so that no process is left with one while the others stand idle.
FIRST = ("drill", "worker", "web", "server", "example", "store", "archive", "cli", "ledger", "api")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # xdist's workers inherit the first process's folder
        stack = ExitStack()
        stack.enter_context(leaving_nothing_behind())
        config.add_cleanup(stack.close)


def pytest_collection_modifyitems(items):
    folders = {name: place for place, name in enumerate(FIRST)}
    items.sort(key=lambda item: folders.get(item.path.parent.name, len(FIRST)))


def pytest_collection_finish():
    # Spares every later garbage collection a walk over all the modules and tests.
    gc.freeze()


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
