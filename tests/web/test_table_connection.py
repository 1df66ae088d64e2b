"""The table when the service, the socket or the seat goes away."""

import pytest
from playwright.sync_api import expect

from tests.support.http_game import ok
from tests.support.proxy import Proxy
from tests.web.table import staged


@pytest.fixture
def proxy(service):
    """Pointed at nothing, it ends every connection and refuses new ones, as a service does while it restarts."""
    with Proxy(service.port) as proxy:
        proxy.url = f"http://127.0.0.1:{proxy.port}"
        yield proxy


def moves_made(game):
    return [event["type"] for event in game.events() if event["actor"] == "player"]


@pytest.mark.parametrize(
    ("seat", "button", "event"), [(1, "#discard", "card_discarded"), (0, "#declare", "hand_declared")]
)
def test_a_move_pressed_during_a_restart_goes_through_once(client, service, sit, proxy, seat, button, event):
    game = staged(client, first_dealer=1 - seat)
    tab = sit(game, seat, url=proxy.url).connected()
    tab.allow_lost_connections()
    tab.draw()
    tab.select("QD")
    proxy.point_at(None)
    tab(button).click()
    tab.sees("#offline", "No answer from the service")
    tab.sees("#unsent", "the queen of diamonds")
    tab(button).click()

    updates = len(tab.received)
    proxy.point_at(service.port)
    tab.until(lambda: len(tab.received) > updates and event in moves_made(game))
    tab.has_no_move_waiting()
    expect(tab("#offline")).to_be_hidden()
    expect(tab("#notice")).to_be_empty()
    assert moves_made(game) == ["card_drawn", event]
    assert ok(game.get("/attempts"))["attempts"] == []


def test_a_move_whose_answer_is_lost_counts_once_and_one_that_comes_too_late_is_said_to_have_failed(
    client, service, sit, proxy
):
    game = staged(client, first_dealer=0)
    tab = sit(game, 1, url=proxy.url).connected()
    tab.allow_lost_connections()
    tab.allow_failed_request("409")
    proxy.flowing.clear()
    tab("#stock").click()
    tab.until(lambda: moves_made(game))
    proxy.point_at(service.port)
    tab.select("QD")
    tab.has_no_move_waiting()
    expect(tab("#notice")).to_be_empty()

    proxy.point_at(None)
    tab("#discard").click()
    expect(tab("#unsent")).to_be_visible()
    game.move(1, "discard", card="KH")
    proxy.point_at(service.port)
    tab.sees("#notice", "Your move (discard the queen of diamonds) did not go through")
    tab.sees("#activity", "p1 threw the king of hearts")
    expect(tab("#offline")).to_be_hidden()
    assert moves_made(game) == ["card_drawn", "card_discarded"]


def test_behind_a_proxy_that_refuses_sockets_the_game_is_played_and_followed_past_its_end(client, sit, proxy):
    proxy.refuses_sockets = True
    game = staged(client, "points", first_dealer=0)
    tab = sit(game, 0, url=proxy.url)
    tab.allow_lost_connections()
    game.draw_and_throw(1)
    tab.sees("#status", "Your turn")
    tab.draw()
    tab("#declare").click()
    tab.sees("#result-title", "p0 won the game")

    ok(game.rule("void"))
    tab.sees("#result-title", "void")
    expect(tab("#seats")).not_to_contain_text("Winner")
    assert proxy.sockets_refused and tab.received == []


def test_of_two_presses_made_offline_only_the_last_counts(client, service, sit, proxy):
    game = staged(client, "points")
    tab = sit(game, 0, url=proxy.url).connected()
    tab.allow_lost_connections()
    tab.draw()
    tab.sees("#points", "You can declare")
    proxy.point_at(None)
    for cards, name in ((["QD"], "queen of diamonds"), (["QD", "3S"], "3 of spades")):
        tab.select(*cards)
        tab("#declare").click()
        tab.sees("#unsent", f"declare, throwing the {name}")

    proxy.point_at(service.port)
    tab.sees("#question-title", "Throwing the 3 of spades would be a wrong declaration")
    tab.sees("#question", "You can declare if you throw the queen of diamonds instead")
    expect(tab("#offline")).to_be_hidden()
    assert moves_made(game) == ["card_drawn"]
    tab.button("Throw that card").click()
    tab.sees("#result-title", "p0 won the game")


def test_a_discard_waits_for_a_delayed_count_and_then_asks(client, sit):
    game = staged(client, "points")
    tab = sit(game, 0).connected()
    tab.sees("#points", "at best")
    release = tab.hold("**/hands/evaluate")
    tab.draw()
    tab.select("KS")
    tab.sees("#points", "Counting")
    tab("#discard").click()
    tab.sees("#unsent", "discard the king of spades")

    release()
    tab.sees("#question", "If you only discard the king of spades")
    assert moves_made(game) == ["card_drawn"]


def test_the_clock_stands_while_the_service_hangs_and_a_reload_tells_of_a_move_that_was_not_sent(
    client, service, sit, proxy
):
    game = staged(client, turn_seconds=600)
    tab = sit(game, 0, url=proxy.url).connected()
    tab.allow_lost_connections()
    proxy.flowing.clear()
    stood_at = tab("#prompt .clock.standing").inner_text()
    # The page's own timer comes after its clock's ticks, however slow the machine is.
    tab.page.evaluate("new Promise(resolve => setTimeout(resolve, 1300))")
    assert tab("#prompt .clock").inner_text() == stood_at
    tab.sees("#time-at-risk", "If your own connection is down, the clock is still running.")

    proxy.point_at(None)
    tab("#stock").click()
    tab.sees("#offline", "Your move is waiting: draw from the stock")
    address = tab.page.url
    tab.page.goto("about:blank")
    proxy.point_at(service.port)
    tab.page.goto(address)
    tab.sees("#notice", "Your move (draw from the stock) was not sent")
    assert moves_made(game) == []


def test_a_token_is_in_no_url_that_the_table_asks_for(client, sit):
    game, urls = staged(client, first_dealer=0), []
    tab = sit(game, 1, prepare=lambda page: page.on("websocket", lambda socket: urls.append(socket.url)))
    tab.connected().draw()
    tab.has_counted()
    urls += [request.url.partition("#")[0] for request in tab.requests]
    assert any("/socket" in url for url in urls)
    assert not any(game.tokens["seats"][1] in url for url in urls)


def test_a_key_follows_a_game_and_stays_out_of_every_url(client, service, sit):
    game = staged(client)
    urls = []
    tab = sit(game, service.key, prepare=lambda page: page.on("websocket", lambda socket: urls.append(socket.url)))
    game.draw_and_throw(0)
    tab.sees("#status", "p1 is to draw")
    assert urls == []


def test_a_seat_whose_token_is_reissued_says_that_it_has_moved(client, sit):
    game = staged(client, turn_seconds=600)
    tab = sit(game, 0).connected()
    tab.allow_failed_request("401")
    tab.allow_lost_connections()
    tab.sees("#status", "Your turn")
    ok(client.post(f"{game.path}/seats/0/token"))
    tab.sees("#closed", "replaced by a newer one")
    for part in ("#mine", "#leave", "#prompt .clock"):
        expect(tab(part)).to_be_hidden()
    assert "Your turn" not in tab.page.title()
