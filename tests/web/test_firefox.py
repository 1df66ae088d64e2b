"""A game in Firefox, driven by Marionette. Every other browser test uses Chromium."""

import os
import shutil
import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from tests.support.http_game import ok
from tests.web.tab import PATIENCE_MS, link
from tests.web.table import staged

NO_FIREFOX = "No Firefox is on PATH. Install it (apt install firefox-esr), then run: make test ARGS=tests/web"
# With no name looked up, it can reach nothing but the service.
QUIET = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "ui.prefersReducedMotion": 1,
}


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_FIREFOX)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    firefox = Marionette(
        bin=os.path.realpath(program),
        port=port,
        headless=True,
        prefs=QUIET,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
    )
    try:
        firefox.start_session()
        firefox.timeout.implicit = PATIENCE_MS / 1000
        firefox.set_window_rect(width=1280, height=900)
        yield firefox
    finally:
        firefox.cleanup()


def test_a_hand_of_gin_is_shuffled_played_over_the_socket_and_replayed(client, service, firefox):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def sees(selector, text):
        Wait(firefox, timeout=PATIENCE_MS / 1000).until(lambda _: text in find(selector).text, message=text)

    def posted_moves():
        fetched = firefox.execute_script("return performance.getEntriesByType('resource').map(each => each.name)")
        return sum(url.endswith("/moves") for url in fetched)

    game = staged(client, "gin", [{"id": "asha"}, {"id": "house", "bot": "easy"}], sealed_entropy=True, rounds=1)
    firefox.navigate(service.url + link("play", game, 0))
    find("#ready:not([hidden]) button").click()
    sees("#status", "Your turn")
    find("#discards").click()
    drawn, first = find("#hand [data-card=KC]"), find("#hand [data-card='3S']")
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(0, 0, origin=drawn).pointer_down().pointer_move(-25, 0, origin=first).pointer_up().perform()
    assert find("#hand .card").get_attribute("data-card") == "KC"
    find("#arrange").click()
    sees("#hand", "Sequence")
    before = posted_moves()
    find("#knock").click()
    sees("#result-title", "asha won the game")
    sees("#result-body", "Laid off")
    assert posted_moves() == before

    find("#see-replay").click()
    sees("body", "Proof")
    ok(game.rule("void"))
    firefox.go_back()
    sees("#result-title", "void")
