import re

import pytest
from playwright.sync_api import expect

from rummy.rules.variants import VARIANTS
from tests.support.http_game import LOSING_HAND, WINNING_HAND, HttpGame, ok
from tests.support.waiting import wait_until
from tests.web.tab import MARKUP, PHONE, link

STOCK = ["QD", "JD", "TD", "8D", "7D", "6D"]
THIRTEEN_CARDS = {"hands": [WINNING_HAND, LOSING_HAND], "cut": "2D", "discard": "AS", "stock": STOCK}
THREE_CARDS = {"hands": [["4S", "5S", "6S"], ["9C", "9D", "KH"], ["AD", "4D", "8C"]], "discard": "AS", "stock": STOCK}


def staged(client, variant="deals", players=None, **options):
    deal = THREE_CARDS if variant == "three_thirteen" else THIRTEEN_CARDS
    return HttpGame(client, variant, players or len(deal["hands"]), stacked=[deal], **options)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_round_is_played_by_clicking_and_no_other_hand_arrives_until_it_is_scored(client, visit, variant):
    game = staged(client, variant)
    others = range(1, len(game.created["players"]))
    hidden = {seat: game.view(seat)["players"][seat]["hand"] for seat in others}
    tab = visit(link("play", game, 0))

    tab("#stock").click()
    tab.select("QD")
    tab("#discard").click()
    tab.sees("#status", "p1 is to draw")
    expect(tab(".seat[aria-current]")).to_contain_text("p1")
    for seat in others:
        game.draw_and_throw(seat)
    tab.sees("#status", "Your turn")
    tab("#discards").click()
    tab.sees("#points", "You can declare")
    tab.select(STOCK[len(others)])

    received = tab.cards_received()
    assert received >= set(game.view(0)["players"][0]["hand"])
    assert received.isdisjoint([*STOCK[len(others) + 1 :], *(card for hand in hidden.values() for card in hand)])

    tab("#declare").click()
    if VARIANTS[variant].final_turns:
        tab.sees("#status", "p0 has gone out")
        for seat in others:
            game.draw_and_throw(seat)
    tab.sees("#result", "p0 won round 1")
    for hand in ok(game.get("/scores"))["rounds"][0]["players"][1:]:
        row = f"#result .hand-score:nth-child({hand['seat'] + 1})"
        assert sorted(tab.cards(row)) == sorted(hidden[hand["seat"]])
        tab.sees(row, f"{hand['points']} points · total {hand['total']}")
    if variant == "points":
        tab.sees("#result", "p0 won the game")
    else:
        tab.sees("#title", "Round 2")
    tab.button("Continue").click()
    expect(tab("#result")).to_be_hidden()


def test_a_hand_is_sorted_grouped_dragged_and_arranged_with_its_points(client, visit):
    game = staged(client, first_dealer=0)
    tab = visit(link("play", game, 1))
    tab.sees("#points", "32 points at best")

    tab.button("Sort by suit").click()
    assert tab.cards("#hand") == "9S 5H 6H 7H KH 4C 5C 6C 8C 9C AD 4D 9D".split()
    tab.button("Sort by rank").click()
    assert "".join(card[0] for card in tab.cards("#hand")) == "A44556678999K"

    tab.select("4C", "5C")
    tab("#group").click()
    tab.sees("#hand .meld:first-child", "Not a meld")
    tab.card("6C").drag_to(tab.card("5C"), source_position={"x": 10, "y": 35})
    tab.sees("#hand .meld:first-child", "Pure sequence")
    tab.sees("#points", "77 as grouped")

    tab("#arrange").click()
    expect(tab("#hand .melded")).to_have_count(3)
    assert sorted(tab.cards("#hand .meld:last-child")) == ["4D", "8C", "AD", "KH"]


def test_a_turn_is_played_by_keyboard_and_a_wrong_declaration_needs_a_second_yes(client, visit):
    game = staged(client, "pool", first_dealer=0)
    tab = visit(link("play", game, 1))
    keys = tab.page.keyboard
    tab.sees("#status", "Your turn")
    keys.press("s")
    expect(tab.card("QD")).to_have_accessible_name("queen of diamonds")
    for key in ("ArrowLeft", "Space", "o"):
        keys.press(key)
    tab.sees("#question", "costs 80 points")
    keys.press("Enter")
    expect(tab("#question")).to_be_hidden()
    assert game.view()["turn"]["phase"] == "discard"

    tab("#declare").click()
    tab.button("Declare anyway").click()
    tab.sees("#result", "Wrong declaration")
    assert [event["data"]["card"] for event in game.events() if event["type"] == "hand_declared"] == ["QD"]


def test_on_a_phone_wilds_and_the_clock_show_a_refusal_is_explained_and_a_player_drops(client, visit):
    deal = THIRTEEN_CARDS | {"stock": ["2H", "QD", "JD"]}
    game = HttpGame(client, "points", [{"id": MARKUP}, {"id": "w" * 64}], stacked=[deal], turn_seconds=600)
    game.draw_and_throw(0)
    tab = visit(link("play", game, 1), PHONE)
    expect(tab("#discards .card.wild")).to_have_accessible_name("2 of hearts, wild")
    expect(tab("#prompt .clock")).to_have_text(re.compile(r"^[5-9]:\d\d$"))
    tab.sees("[data-seat='0']", MARKUP)

    tab.allow_failed_request("409")
    tab("#discards").tap()
    tab.sees("#notice", "A wild that a player discarded cannot be taken")
    tab("#stock").tap()
    tab.select("QD", by="tap")
    assert tab.fits_its_width()
    tab("#discard").tap()
    tab.sees("#status", "is to draw")
    game.draw_and_throw(0)
    tab.button("Drop for 40").tap()
    tab("#question-yes").tap()
    tab.sees("#result", f"{MARKUP} won the game")
    assert ok(game.get("/scores"))["totals"] == [40, -40]


def test_ready_carries_the_players_words_and_the_browsers_own_entropy(client, visit):
    game = HttpGame(client, wait_for_ready=True)
    game.move(1, "ready")
    tab = visit(link("play", game, 0))
    tab("#entropy").fill("dogs and oats")
    tab.button("I am ready").click()
    expect(tab("#hand .card")).to_have_count(13)
    assert re.fullmatch(r"dogs and oats [0-9a-f]{32}", game.events()[2]["data"]["entropy"])

    tab("#leave").click()
    tab("#question-yes").click()
    tab.sees("#result", "p1 won the game")


def test_a_spectator_follows_the_game_and_is_sent_no_hand(client, visit):
    game = staged(client)
    tab = visit(link("play", game, "spectator"))
    tab.sees("#status", "p0 is to draw")
    game.draw_and_throw(0)
    game.move(1, "draw_stock")
    game.rule("note", MARKUP)
    tab.sees("#activity", MARKUP)
    tab.sees("#status", "p1 is to discard")
    expect(tab("#mine")).to_be_hidden()
    assert tab.cards_received() == {"2D", "AS", "QD"}


def test_the_table_recovers_from_a_lost_connection_and_a_resent_move_counts_once(client, visit):
    game = staged(client)
    tab = visit(link("play", game, 1))
    tab.sees("#status", "p0 is to draw")
    tab.allow_failed_request("net::ERR_")

    tab.page.context.set_offline(True)
    game.draw_and_throw(0)
    expect(tab("#offline")).to_be_visible()
    tab.page.context.set_offline(False)
    tab.sees("#status", "Your turn")
    expect(tab("#offline")).to_be_hidden()

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    tab.page.route("**/moves", lose_the_answer, times=1)
    with tab.page.expect_response("**/moves") as resent:
        tab("#stock").click()
    assert resent.value.status == 200
    expect(tab("#hand .card")).to_have_count(14)

    tab.allow_failed_request("401")
    ok(client.post(f"{game.path}/seats/1/token"))
    tab.sees("#notice", "This token has been replaced")


def test_two_seats_can_be_played_from_one_browser_and_a_double_click_is_one_move(client, visit):
    game = staged(client)
    tabs = [visit(link("play", game, seat)) for seat in (0, 1)]
    for tab, card in zip(tabs, STOCK, strict=False):
        tab.page.bring_to_front()
        tab.sees("#status", "Your turn")
        tab("#stock").evaluate("stock => { stock.click(); stock.click(); }")
        tab.card(card).drag_to(tab("#discards"))
    tabs[0].sees("#activity", "p1 threw the jack of diamonds")
    assert ok(game.get("/attempts"))["attempts"] == []


def test_the_second_half_of_a_double_click_or_a_second_t_does_not_throw_the_selected_card(client, visit):
    game = staged(client)
    tab = visit(link("play", game, 0))
    tab.select("KS")
    tab("#discards").click()
    expect(tab("#hand .card")).to_have_count(14)
    for press in (tab.page.mouse.down, tab.page.mouse.up):
        press(click_count=2)
    tab.page.keyboard.press("t")

    tab.select("KS", "KD")
    tab("#discards").click()
    tab.sees("#status", "p1 is to draw")
    assert game.view()["round"]["discards"] == ["KD"]


def test_six_players_with_long_ids_all_fit_the_score_sheet_and_none_can_reverse_the_text(client, visit):
    ids = ["\u2069\u202eabc", *(f"{'W' * 63}{seat}" for seat in range(1, 6))]
    game = HttpGame(client, "deals", [{"id": each} for each in ids])
    for seat in range(5):
        game.move(seat, "drop")
    wait_until(lambda: game.view()["round"]["number"] == 2, what="the second deal")
    tab = visit(link("play", game, 0), PHONE)
    tab.sees("#activity", r"\u2069\u202eabc dropped")
    expect(tab("#sheet thead small")).to_have_text([f"Seat {seat}" for seat in range(6)])
    expect(tab("#sheet tfoot td")).to_have_text(["460"] * 5 + ["580"])
    assert tab("#sheet .scrolls").evaluate("sheet => sheet.scrollWidth <= sheet.clientWidth")
    assert tab.fits_its_width()
