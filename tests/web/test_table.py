"""Playing a turn, and the questions that come before a costly move."""

import re

import pytest
from playwright.sync_api import expect

from rummy.rules.games import VARIANTS
from tests.support.http_game import LOSING_HAND, HttpGame, ok
from tests.support.waiting import wait_until
from tests.web.staged import run_out_the_clock
from tests.web.tab import MARKUP
from tests.web.table import STOCK, THIRTEEN_CARDS, UPRIGHT, staged


@pytest.mark.parametrize("variant", [name for name, variant in VARIANTS.items() if variant.has_turn_move("declare")])
def test_a_round_is_played_by_clicking_and_no_other_hand_arrives_until_it_is_scored(client, sit, variant):
    game = staged(client, variant)
    others = range(1, len(game.created["players"]))
    hidden = {seat: game.view(seat)["players"][seat]["hand"] for seat in others}
    tab = sit(game, 0).connected()

    tab("#stock").click()
    tab.select("QD")
    tab("#discard").click()
    tab.button("Discard anyway").click()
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
        assert tab.cards(row).then(sorted) == sorted(hidden[hand["seat"]])
        tab.sees(row, f"{hand['points']} points")
    if variant == "points":
        tab.sees("#result", "p0 won the game")
    else:
        tab.sees("#title", "Round 2")
    assert [frame["move"]["type"] for frame in tab.sent] == ["draw_stock", "discard", "draw_discard", "declare"]
    tab("#close-result").click()
    expect(tab("#result")).to_be_hidden()


def test_a_turn_is_played_by_keyboard_and_a_wrong_declaration_needs_a_second_yes(client, sit):
    game = staged(client, "pool", first_dealer=0)
    tab = sit(game, 1)
    keys = tab.page.keyboard
    tab.sees("#status", "Your turn")
    keys.press("s")
    expect(tab.card("QD")).to_have_accessible_name("queen of diamonds")
    for key in ("ArrowLeft", "Space", "o"):
        keys.press(key)
    tab.sees("#question", "costs 80 points")
    tab.sees("#question", re.compile("the king of hearts.* in no meld"))
    keys.press("Enter")
    expect(tab("#question")).to_be_hidden()
    tab.has_no_move_waiting()
    assert game.view()["turn"]["phase"] == "discard"

    tab("#declare").click()
    tab.button("Declare anyway").click()
    tab.sees("#result", "Wrong declaration")
    assert [event["data"]["card"] for event in game.events() if event["type"] == "hand_declared"] == ["QD"]


def test_on_a_phone_wilds_and_the_clock_show_a_refusal_is_explained_and_a_player_drops(client, sit):
    deal = THIRTEEN_CARDS | {"stock": ["2H", "QD", "JD"]}
    game = HttpGame(client, "points", [{"id": MARKUP}, {"id": "w" * 64}], stacked=[deal], turn_seconds=600)
    game.draw_and_throw(0)
    tab = sit(game, 1, UPRIGHT).connected()
    expect(tab("#discards .card.wild")).to_have_accessible_name("2 of hearts, wild")
    expect(tab("#prompt .clock")).to_have_text(re.compile(r"^[5-9]:\d\d$"))
    tab.sees("[data-seat='0']", MARKUP)

    tab("#discards").tap()
    tab.sees("#notice", "A wild that a player discarded cannot be taken")
    tab("#stock").tap()
    tab.select("QD", by="tap")
    tab.has_counted()
    assert tab.fits_its_width()
    tab("#discard").tap()
    tab.sees("#status", "is to draw")
    game.draw_and_throw(0)
    tab.button("Drop for 40").tap()
    tab("#question .danger").tap()
    tab.sees("#result", f"{MARKUP} won the game")
    tab.sees("#result", "The others dropped")
    assert ok(game.get("/scores"))["totals"] == [40, -40]


def test_a_spectator_follows_the_game_and_is_sent_no_hand(client, sit):
    game = staged(client)
    tab = sit(game, "spectator")
    tab.sees("#status", "p0 is to draw")
    game.draw_and_throw(0)
    game.move(1, "draw_stock")
    game.rule("note", MARKUP)
    tab.sees("#activity", MARKUP)
    tab.sees("#status", "p1 is to discard")
    expect(tab("#mine")).to_be_hidden()
    assert tab.cards_received() == {"2D", "AS", "QD"}


def test_two_seats_can_be_played_from_one_browser_and_a_double_click_is_one_move(client, sit):
    game = HttpGame(client, stacked=[THIRTEEN_CARDS | {"hands": [LOSING_HAND, LOSING_HAND]}])
    tabs = [sit(game, seat) for seat in (0, 1)]
    for tab, card in zip(tabs, STOCK, strict=False):
        tab.page.bring_to_front()
        tab.sees("#status", "Your turn")
        tab("#stock").evaluate("stock => { stock.click(); stock.click(); }")
        tab.card(card).drag_to(tab("#discards"))
    tabs[0].sees("#activity", "p1 threw the jack of diamonds")
    for tab in tabs:
        tab.has_no_move_waiting()
    assert ok(game.get("/attempts"))["attempts"] == []


def test_six_players_with_long_ids_all_fit_the_score_sheet_and_none_can_reverse_the_text(client, sit):
    ids = ["\u2069\u202eabc", *(f"{'W' * 63}{seat}" for seat in range(1, 6))]
    game = HttpGame(client, "deals", [{"id": each} for each in ids])
    for seat in range(5):
        game.move(seat, "drop")
    wait_until(lambda: game.view()["round"]["number"] == 2, what="the second deal")
    tab = sit(game, 0, UPRIGHT)
    tab.sees("#activity", r"\u2069\u202eabc dropped")
    expect(tab("#sheet tfoot td")).to_have_text(["460"] * 5 + ["580"])
    assert tab("#sheet .scrolls").evaluate("sheet => sheet.scrollWidth <= sheet.clientWidth")
    assert tab.fits_its_width()


def test_two_taps_on_the_discards_only_draw_even_with_a_card_selected(client, sit):
    game = staged(client, first_dealer=0)
    tab = sit(game, 1, UPRIGHT).connected()
    tab.select("KH", by="tap")
    tab("#discards").tap()
    tab.sees("#status", "discard a card")
    tab("#discards").tap()
    tab.page.keyboard.press("t")

    tab.select("8C")
    tab("#discards").click()
    tab.sees("#status", "p0 is to draw")
    assert [frame["move"].get("card") for frame in tab.sent] == [None, "8C"]


def test_a_discard_from_a_winning_hand_is_questioned_and_can_become_the_declaration(client, sit):
    game = staged(client, "points")
    tab = sit(game, 0)
    tab.draw()
    tab.sees("#points", "You can declare, throwing the queen of diamonds")
    tab.select("KS")
    tab("#discard").click()
    tab.button("Keep playing").click()
    tab.has_no_move_waiting()
    assert game.view()["turn"]["phase"] == "discard"

    tab("#discard").click()
    tab("#question").get_by_role("button", name="Declare").click()
    tab.sees("#result", "p0 won the game")


def test_the_warning_shows_the_clock_and_closes_when_time_runs_out_and_the_clock_is_said_to_throw(service, client, sit):
    game = staged(client, first_dealer=0, turn_seconds=600)
    tab = sit(game, 1).connected()
    tab.draw()
    tab.select("QD")
    tab("#declare").click()
    tab.sees("#question .clock", re.compile(r"\d:\d\d"))

    run_out_the_clock(service, game)
    expect(tab("#question")).to_be_hidden()
    tab.sees("#activity", "The clock threw the queen of diamonds for p1")
    tab.sees("[data-seat='1'] .last", "The clock threw")
    tab.has_no_move_waiting()
    assert [frame["move"]["type"] for frame in tab.sent] == ["draw_stock"]
    assert "hand_declared" not in [event["type"] for event in game.events()]


def test_three_thirteen_names_the_round_and_the_last_turn_and_offers_no_false_declaration(client, sit):
    game = staged(client, "three_thirteen")
    game.move(0, "draw_stock")
    game.move(0, "declare", card="QD")
    tab = sit(game, 1)
    tab.sees("#title", "Three Thirteen · Round 1 of 11")
    tab.sees("#status", "p0 has gone out. This is your last turn")
    tab.draw()
    tab.select("JD")
    tab("#declare").click()
    tab.sees("#question", "You cannot declare, throwing the jack of diamonds")
    expect(tab("#question button")).to_have_text(["Keep playing"])
    tab.button("Keep playing").click()

    tab("#leave").click()
    tab.sees("#question", "Your hand is scored as it stands")


def test_how_to_play_has_the_games_own_options(client, sit):
    tab = sit(staged(client, "pool", limit=201), "spectator", UPRIGHT)
    tab.button("How to play").tap()
    for words in ("How to play Pool Rummy", "out once you have 201", "25 points on your first turn, and 50 later"):
        tab.sees("#rules", words)
