"""A game in Firefox, driven by Marionette."""

from marionette_driver import By, Wait

from tests.support.http_game import ok
from tests.web.tab import PATIENCE_MS, link
from tests.web.table import staged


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
