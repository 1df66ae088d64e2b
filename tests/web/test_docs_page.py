"""/docs, in a real browser."""

from playwright.sync_api import expect

from tests.support.spec import OPERATIONS, SPEC


def test_the_page_answers_at_its_own_address_and_with_a_slash(service):
    with service.client() as client:
        assert client.get("/docs").status_code == 200
        assert client.get("/docs/", follow_redirects=True).url.path == "/docs"
        assert client.get("/docs/missing.js").json()["code"] == "not_found"


def test_the_page_lists_every_operation_and_creates_a_game_with_nothing_from_outside(service, visit):
    tab = visit("/docs")
    page = tab.page
    expect(page.locator(".opblock")).to_have_count(len(OPERATIONS) + len(SPEC["webhooks"]))

    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".auth-container input").fill(service.key)
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".close-modal").click()
    create = page.locator("#operations-games-create_game")
    create.locator(".opblock-summary-control").click()
    create.get_by_role("button", name="Try it out").click()
    expect(create.locator("textarea")).to_contain_text("asha")
    create.get_by_role("button", name="Execute").click()
    expect(create.locator(".live-responses-table tbody .response-col_status")).to_have_text("201")

    # What the page's policy blocks is not among these, but it is an error in the console, which fails the test.
    assert [each.url for each in tab.requests if not each.url.startswith((f"{service.url}/", "data:"))] == []
