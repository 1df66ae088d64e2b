"""Pages that Back restores from the back/forward cache. Firefox has one, and Chromium's headless shell has not."""

import secrets

import pytest

from tests.support.http_game import HttpGame, ok
from tests.support.waiting import wait_until
from tests.web.firefox import sees
from tests.web.staged import named

pytestmark = pytest.mark.slow


def test_a_restored_page_is_fetched_again_and_has_no_key_after_signing_out(client, service, firefox):
    def leave():
        firefox.execute_script("document.body.dataset.kept = 'yes'")
        firefox.navigate(f"{service.url}/docs/favicon-32x32.png")

    def tally(name):
        return client.get("/v1/players", params={"id": player}).json().get(name)

    player = secrets.token_hex(4)
    game = HttpGame(client, "points", named(player, "ben"))
    game.move(1, "leave")
    wait_until(lambda: tally("games"), what="the tally")
    firefox.navigate(f"{service.url}/#key={service.key}")
    sees(firefox, "body", "Find games")
    firefox.navigate(f"{service.url}/player#id={player}")
    for text in ("Games won\t1", "no lead", "Showing 1 game"):
        sees(firefox, "body", text)

    leave()
    ok(game.rule("void"))
    wait_until(lambda: tally("aborted"), what="the new tally")
    firefox.go_back()
    sees(firefox, "body", "Games won\t0")
    sees(firefox, "body", "Void")
    assert firefox.execute_script("return document.body.dataset.kept") == "yes"

    leave()
    first = firefox.current_window_handle
    firefox.switch_to_window(firefox.open(type="tab")["handle"])
    firefox.navigate(f"{service.url}/#key={service.key}")
    sees(firefox, "body", "Find games")
    firefox.find_element("id", "sign-out").click()
    sees(firefox, "body", "API key")
    firefox.switch_to_window(first)
    firefox.go_back()
    sees(firefox, "body", "Open this player's page")
