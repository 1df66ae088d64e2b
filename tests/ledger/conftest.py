import secrets

import pytest

from tests.support.backups import Site
from tests.support.redis_server import RedisServer


@pytest.fixture(scope="module")
def site():
    """With no worker, so a test says when each game is entered."""
    with RedisServer("--appendfsync", "no") as server:
        yield Site(server.url)


@pytest.fixture
def app():
    return f"app-{secrets.token_hex(4)}"
