import pytest

from tests.support.redis_server import RedisServer
from tests.support.service import Service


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
