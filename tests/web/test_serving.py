import pytest

from rummy.api.routes.pages import WEB
from tests.support.http_game import ok, refused


@pytest.mark.parametrize("path", ["/", "/play", "/replay", "/player", "/assets/icon.svg"])
def test_a_page_is_served_under_a_policy_that_allows_only_its_own_files(client, path):
    response = client.get(path)
    policy = dict(rule.split(" ", 1) for rule in response.headers["Content-Security-Policy"].split("; "))
    assert response.status_code == 200
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert {sources for name, sources in policy.items() if name.endswith("-src")} == {"'none'", "'self'"}


def test_a_script_is_served_as_one_and_is_checked_again_before_each_use(client):
    response = client.get("/assets/js/play/main.js")
    assert response.content == (WEB / "js/play/main.js").read_bytes()
    assert response.headers["Content-Type"].startswith("text/javascript")
    assert response.headers["Cache-Control"] == "no-cache"


@pytest.mark.parametrize("name", ["missing.js", "home.html", "..%2Fsettings.py", "..%2Fweb%2Ficon.svg", "a%00.js"])
def test_nothing_but_an_asset_is_served_as_one(client, name):
    assert refused(client.get(f"/assets/{name}")) == (404, "not_found")


def test_the_pages_are_no_part_of_the_spec(client):
    spec = ok(client.get("/openapi.json"))
    assert not [path for path in spec["paths"] if path == "/" or path.startswith(("/{page", "/assets"))]
    assert "pages" not in [tag["name"] for tag in spec["tags"]]
