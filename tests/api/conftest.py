import pytest

from tests.support.apps import new_app
from tests.support.service import Api


@pytest.fixture
def client(service):
    """Sends the operator key of an app that has no games yet."""
    with new_app(service) as client:
        yield client


@pytest.fixture(scope="session")
def second_api(service):
    """Another process on the same store, with no sandbox."""
    with Api(service.redis_url, sandbox=False, env={"RUMMY_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.0/8"}) as api:
        yield api
