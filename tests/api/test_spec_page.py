"""/docs, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import require
from tests.support.spec import OPERATIONS


@pytest.fixture
def page():
    require("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.set_default_timeout(60_000)
        yield page
        browser.close()


def test_the_page_answers_at_its_own_address_and_with_a_slash(service):
    with service.client() as client:
        assert client.get("/docs").status_code == 200
        assert client.get("/docs/", follow_redirects=True).url.path == "/docs"
        assert client.get("/docs/missing.js").json()["code"] == "not_found"


def test_the_page_lists_every_operation_and_creates_a_game_with_nothing_from_outside(service, page):
    urls, errors = [], []
    page.on("request", lambda request: urls.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    page.goto(f"{service.url}/docs")
    expect(page.locator(".opblock")).to_have_count(len(OPERATIONS), timeout=60_000)

    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".auth-container input").fill(service.key)
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".close-modal").click()
    create = page.locator("#operations-games-create_game")
    create.locator(".opblock-summary-control").click()
    create.get_by_role("button", name="Try it out").click()
    expect(create.locator("textarea")).to_contain_text("asha", timeout=60_000)
    create.get_by_role("button", name="Execute").click()
    expect(create.locator(".live-responses-table tbody .response-col_status")).to_have_text("201", timeout=60_000)

    assert [url for url in urls if not url.startswith((f"{service.url}/", "data:"))] == []
    assert errors == []
