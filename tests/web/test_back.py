"""Pages that Back restores from the back/forward cache. Firefox has one, and Chromium's headless shell has not."""

import secrets

import pytest
from marionette_driver import Wait

from tests.support.http_game import HttpGame, ok
from tests.support.waiting import wait_until
from tests.web.staged import named
from tests.web.tab import PATIENCE_MS

pytestmark = pytest.mark.slow


def test_a_restored_page_is_fetched_again_and_has_no_key_after_signing_out(client, service, firefox):
    def sees(text):
        page = "return document.body?.innerText ?? ''"
        Wait(firefox, timeout=PATIENCE_MS / 1000).until(lambda _: text in firefox.execute_script(page), message=text)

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
    sees("Find games")
    firefox.navigate(f"{service.url}/player#id={player}")
    for text in ("Games won\t1", "no lead", "Showing 1 game"):
        sees(text)

    leave()
    ok(game.rule("void"))
    wait_until(lambda: tally("aborted"), what="the new tally")
    firefox.go_back()
    sees("Games won\t0")
    sees("Void")
    assert firefox.execute_script("return document.body.dataset.kept") == "yes"

    leave()
    first = firefox.current_window_handle
    firefox.switch_to_window(firefox.open(type="tab")["handle"])
    firefox.navigate(f"{service.url}/#key={service.key}")
    sees("Find games")
    firefox.find_element("id", "sign-out").click()
    sees("API key")
    firefox.switch_to_window(first)
    firefox.go_back()
    sees("Open this player's page")
