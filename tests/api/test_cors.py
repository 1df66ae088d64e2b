import pytest
from flask import Flask

from rummy.api.cors import allow_origins
from tests.support.http_game import HttpGame
from tests.support.service import Api

LISTED = {"Origin": "https://app.example"}
PREFLIGHT = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}


@pytest.fixture(scope="module")
def browser(service):
    env = {"RUMMY_CORS_ORIGINS": "https://App.example:443/, http://localhost:5173"}
    with Api(service.redis_url, env=env) as api, api.client() as client:
        yield client


def test_a_preflight_from_a_listed_origin_needs_no_credential(browser):
    reply = browser.options("/v1/games", headers=LISTED | PREFLIGHT | {"Authorization": ""})
    assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (204, "https://app.example")
    assert {"POST", "DELETE"} <= set(reply.headers["Access-Control-Allow-Methods"].split(", "))
    needed = {"Authorization", "Content-Type", "Idempotency-Key", "Last-Event-ID"}
    assert needed <= set(reply.headers["Access-Control-Allow-Headers"].split(", "))
    assert "Access-Control-Allow-Credentials" not in reply.headers


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [("GET", "/v1/variants", 200), ("GET", "/nowhere", 404), ("PUT", "/v1/games", 405), ("POST", "/v1/games", 415)],
)
def test_a_listed_origin_may_read_replies_and_errors_with_their_headers(browser, method, path, status):
    reply = browser.request(method, path, headers={"Origin": "http://localhost:5173"})
    assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (status, "http://localhost:5173")
    assert {"Location", "Retry-After", "X-Request-Id"} <= set(
        reply.headers["Access-Control-Expose-Headers"].split(", ")
    )
    assert reply.headers["Vary"] == "Origin"


def test_a_listed_origin_may_read_a_stream(browser):
    with browser.stream("GET", f"{HttpGame(browser).path}/stream", headers=LISTED) as reply:
        assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (200, "https://app.example")


@pytest.mark.parametrize("origin", ["https://app.example.test", "http://app.example", "http://localhost", "null"])
def test_any_other_origin_is_granted_nothing(browser, origin):
    for method, headers in (("GET", {}), ("OPTIONS", PREFLIGHT)):
        reply = browser.request(method, "/v1/variants", headers={"Origin": origin} | headers)
        assert [name for name in reply.headers if name.startswith("access-control")] == []
        assert reply.headers["Vary"] == "Origin"


def test_a_star_admits_every_origin():
    app = Flask(__name__)
    allow_origins(app, ("*",))
    assert app.test_client().get("/", headers=LISTED).headers["Access-Control-Allow-Origin"] == "*"


def test_with_no_origins_nothing_is_granted_or_added_to_a_request(client):
    assert "Access-Control-Allow-Origin" not in client.get("/v1/variants", headers=LISTED).headers
    app = Flask(__name__)
    plain = app.wsgi_app
    allow_origins(app, ())
    assert app.wsgi_app == plain
