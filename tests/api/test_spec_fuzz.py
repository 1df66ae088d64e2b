"""Schemathesis sends good and bad requests to every route. No reply is a 5xx or departs from the spec.

For a deeper run: FUZZ_EXAMPLES=300 FUZZ_SEED=7 pytest tests/api/test_spec_fuzz.py
"""

import json
import os

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, settings
from schemathesis.core.failures import FailureGroup

from tests.support.fuzzing import Targets
from tests.support.receiver import Receiver
from tests.support.service import Service
from tests.support.spec import OPERATIONS, strict_spec

SEED, EXAMPLES = int(os.environ.get("FUZZ_SEED", 1)), int(os.environ.get("FUZZ_EXAMPLES", 12))
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
)
CONFIG = {
    "seed": SEED,
    "generation": {"mode": "all", "max-examples": EXAMPLES, "database": "none", "with-security-parameters": False},
    "checks": {"enabled": False, **{name: {"enabled": True} for name in CHECKS}},
}
schema = schemathesis.openapi.from_dict(strict_spec(), config=schemathesis.Config.from_dict(CONFIG))

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def fuzzed():
    """A service of its own, since its webhooks and odd games would disturb other tests."""
    with (
        Receiver() as receiver,
        Service(env={"RUMMY_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.0/8"}) as service,
        requests.Session() as session,
    ):
        session.trust_env = False
        yield service, Targets(service, receiver.url), session


@pytest.fixture
def statuses(fuzzed, request):
    """Those that one operation answered with."""
    fuzzed[1].dice.seed(f"{SEED} {request.node.name}")
    seen = []
    yield seen
    assert any(200 <= status < 300 for status in seen), f"No request got through: {sorted(set(seen))}"


def fuzz(id):
    # A failure is not shrunk, since the games have moved on by then.
    @schema.include(operation_id=id).parametrize()
    @settings(deadline=None, phases=[Phase.explicit, Phase.generate], suppress_health_check=list(HealthCheck))
    def test(case, fuzzed, statuses):
        service, targets, session = fuzzed
        operation = case.operation.definition.raw
        headers = targets.aim(case, operation["x-roles"])
        response = case.call(service.url, session, headers, timeout=60, allow_redirects=False)
        if case.method.lower() == case.operation.method.lower():
            statuses.append(response.status_code)
        case.validate_response(response)
        targets.tidy_after(operation["operationId"], response)

    return test


# One function would do, but pytest gives all that Schemathesis makes of it the same id, which xdist cannot tell apart.
globals().update({f"test_{id}_answers_as_the_spec_says": fuzz(id) for id in OPERATIONS if id != "open_socket"})


@pytest.mark.parametrize("fault", ["undeclared field", "missing header", "undeclared status"])
def test_the_checks_notice_a_reply_that_departs_from_the_spec(fuzzed, fault):
    service, _, session = fuzzed
    case, response = schema["/healthz"]["GET"].Case(), session.get(f"{service.url}/healthz")
    case.validate_response(response)
    if fault == "undeclared field":
        response._content = json.dumps({**response.json(), "colour": "red"}).encode()
    elif fault == "missing header":
        del response.raw.headers["X-Request-Id"]
    else:
        response.status_code = 418
    with pytest.raises(FailureGroup):
        case.validate_response(response)
