"""What the person who starts a game on the home page can do for it."""

import re

from playwright.sync_api import expect

from tests.support.http_game import ok
from tests.web.staged import fill
from tests.web.tab import MARKUP, PHONE


def test_the_host_pauses_has_a_bot_stand_in_and_hands_the_seat_back(service, visit):
    host = visit(f"/#key={service.key}", PHONE)
    fill(host, "#new-game", variant="Pool Rummy", **{"players.1.id": MARKUP, "players.1.bot": "Person"})
    host.button("Start the game").click()

    def open_table():
        link = host.page.get_by_role("link", name=f"Open the table for {MARKUP}").get_attribute("href")
        return visit(link.removeprefix(service.url))

    table = open_table()
    table.allow_failed_request("401")
    table.allow_lost_connections()
    host.button("Pause the game").click()
    table.sees("#status", "The game is paused")

    host.button(f"Let a bot play for {MARKUP}").click()
    table.sees("#closed", "A bot is playing for you")
    table.page.reload()
    table.sees("#closed", "To take your seat back, ask whoever started the game")

    host.button(f"Hand back the seat of {MARKUP}").click()
    table.sees("#closed", "replaced by a newer one")
    table = open_table()
    table.sees("[data-seat='1']", "You")
    host.button("Resume the game").click()
    table.sees("#activity", "The game was resumed")
    expect(host.button("Pause the game")).to_be_visible()
    assert host.fits_its_width()


def test_each_variants_options_are_in_a_players_words_and_a_house_rule_can_be_set(service, client, visit):
    tab = visit(f"/#key={service.key}")
    tab("#new-game summary").click()
    for variant in ok(client.get("/v1/variants"))["variants"]:
        tab("#variant").select_option(variant["name"])
        expect(tab("#options > *")).to_have_count(len(variant["options"]))
        assert not re.search(r"\w_\w|\b(null|false|true|seat \d)\b", tab("#options").inner_text())

    house_rules = {"options.card_points.K": "13", "options.on_misses": "Out of the game"}
    fill(tab, "#new-game", variant="Three Thirteen", **house_rules)
    with tab.page.expect_response(lambda response: response.status == 201) as created:
        tab.button("Start the game").click()
    options = created.value.json()["options"]
    assert (options["card_points"], options["on_misses"]) == ({"K": 13}, "remove")
