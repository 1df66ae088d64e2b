"""A game in Firefox, driven by Marionette."""

from marionette_driver import By

from tests.support.http_game import ok
from tests.web.firefox import sees
from tests.web.tab import link
from tests.web.table import staged


def test_a_hand_of_gin_is_shuffled_played_over_the_socket_and_replayed(client, service, firefox):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def posted_moves():
        fetched = firefox.execute_script("return performance.getEntriesByType('resource').map(each => each.name)")
        return sum(url.endswith("/moves") for url in fetched)

    game = staged(client, "gin", [{"id": "asha"}, {"id": "house", "bot": "easy"}], sealed_entropy=True, rounds=1)
    firefox.navigate(service.url + link("play", game, 0))
    find("#ready:not([hidden]) button").click()
    sees(firefox, "#status", "Your turn")
    find("#discards").click()
    drawn, first = find("#hand [data-card=KC]"), find("#hand [data-card='3S']")
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(0, 0, origin=drawn).pointer_down().pointer_move(-25, 0, origin=first).pointer_up().perform()
    assert find("#hand .meld:first-child .card:first-child[data-card=KC]").is_displayed()
    find("#arrange").click()
    sees(firefox, "#hand", "Sequence")
    # With no clock and no press, only an open socket can bring this.
    ok(game.rule("note"))
    sees(firefox, "#activity", "A note")
    before = posted_moves()
    find("#knock").click()
    sees(firefox, "#result-title", "asha won the game")
    sees(firefox, "#result-body", "Laid off")
    assert posted_moves() == before

    find("#see-replay").click()
    sees(firefox, "body", "Proof")
    ok(game.rule("void"))
    firefox.go_back()
    sees(firefox, "#result-title", "void")
