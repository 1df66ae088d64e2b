"""Laying out a hand, and what the table shows round it."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.http_game import HttpGame, ok
from tests.web.table import SIDEWAYS, THIRTEEN_CARDS, UPRIGHT, staged


def test_a_hand_comes_sorted_and_its_groups_are_judged_sorted_within_and_kept_over_a_reload(client, sit):
    game = staged(client, first_dealer=0)
    other_tab, tab = sit(game, 1), sit(game, 1)
    tab.sees("#points", "32 points at best")
    assert tab.groups() == ["9S 5H 6H 7H KH 4C 5C 6C 8C 9C AD 4D 9D"]

    tab.select("4C", "5C")
    tab("#group").click()
    tab.sees("#hand .meld:first-child", "Not a meld 9 points")
    tab.card("6C").drag_to(tab.card("5C"), source_position={"x": 10, "y": 35}, target_position={"x": 10, "y": 35})
    tab.sees("#hand .meld:first-child", "Pure sequence 0 points")
    tab.sees("#hand .meld:last-child", "Loose 77 points")
    tab.sees("#points", "77 as grouped")
    assert tab.groups().then(lambda groups: groups[:1]) == ["4C 6C 5C"]

    tab.button("Sort by suit").click()
    tab.button("Sort by rank").click()
    sorted_within = ["4C 5C 6C", "AD 4D 5H 6H 7H 8C 9S 9C 9D KH"]
    assert tab.groups() == sorted_within

    ok(game.rule("note"))
    other_tab.sees("#activity", "A note")
    tab.page.reload()
    tab.sees("#points", "77 as grouped")
    assert tab.groups() == sorted_within
    tab("#replay").click()
    tab.page.wait_for_url(re.compile("/replay"))
    tab.page.go_back()
    tab.sees("#points", "77 as grouped")
    assert tab.groups() == sorted_within


def test_a_pick_replaces_the_suggested_discard_and_two_picks_say_why_neither_can_be_thrown(client, sit):
    tab = sit(staged(client, first_dealer=0), 1)
    tab.draw()
    tab("#arrange").click()
    expect(tab("#hand .melded")).to_have_count(3)
    expect(tab("#hand [aria-pressed=true]")).to_have_count(1)
    tab.select("8C")
    expect(tab("#hand [aria-pressed=true]")).to_have_accessible_name("8 of clubs")
    expect(tab("#discard")).to_be_enabled()
    tab.select("4D")
    tab.sees("#points", "2 cards are selected. To discard, select one.")


def test_focus_stays_in_the_hand_after_a_group_a_discard_and_a_result(client, sit):
    game = staged(client, first_dealer=0)
    tab = sit(game, 1)
    keys, focused = tab.page.keyboard, tab("#hand .card:focus")
    tab.draw()
    for key in ("ArrowRight", "Space", "ArrowRight", "Space", "g"):
        keys.press(key)
    expect(tab("#hand .meld")).to_have_count(2)
    expect(focused).to_have_count(1)
    tab.card("QD").focus()
    for key in ("Space", "d"):
        keys.press(key)
    tab.sees("#status", "p0 is to draw")
    expect(focused).to_have_count(1)

    game.move(0, "draw_stock")
    game.move(0, "declare", card="JD")
    tab.sees("#result", "p0 won round 1")
    tab.sees("#title", "Round 2 of 2")
    keys.press("Space")
    expect(focused).to_have_attribute("aria-pressed", "true")
    expect(tab("#result")).to_be_visible()
    tab.has_counted()
    assert not re.search(r"\b[A2-9TJQK][SHDC]\b", tab("body").inner_text())
    keys.press("Escape")
    expect(tab("#result")).to_be_hidden()


def test_a_finger_drags_a_card_along_the_hand_to_a_new_group_and_to_the_discards(client, sit):
    game = staged(client, first_dealer=0)
    tab = sit(game, 1, UPRIGHT)
    tab.draw()
    tab.has_counted()
    tab.drag_by_finger("KH", tab.card("9S"))
    expect(tab("#hand .card").first).to_have_accessible_name("king of hearts")
    tab.drag_by_finger("AD", tab("#hand"))
    expect(tab("#hand .meld")).to_have_count(2)
    tab.drag_by_finger("8C", tab("#discards"))
    tab.sees("#status", "p0 is to draw")
    assert game.view()["round"]["discards"] == ["AS", "8C"]


@pytest.mark.parametrize("size", [UPRIGHT | {"height": 553}, SIDEWAYS], ids=["upright", "sideways"])
def test_a_phone_shows_six_seats_with_their_last_moves_and_a_whole_hand_at_once(client, sit, size):
    game = HttpGame(client, "deals", 6, stacked=[THIRTEEN_CARDS], first_dealer=0, turn_seconds=600)
    game.move(1, "draw_discard")
    game.move(1, "discard", card="KH")
    game.move(2, "drop")
    game.draw_and_throw(3)
    game.move(4, "draw_discard")
    game.move(4, "discard", card="QD")
    game.draw_and_throw(5)
    tab = sit(game, 0, size)
    tab.draw()

    tab.sees("[data-seat='1'] .last", re.compile("Took .*, threw"))
    assert tab.chips("[data-seat='1'] .last") == ["ace of spades", "king of hearts"]
    assert tab.chips("[data-seat='1'] .taken") == ["ace of spades"]
    tab.sees("[data-seat='2'] .last", "Dropped for 20")
    expect(tab(".seat .clock")).to_have_count(1)
    tab.sees("[data-seat='0'] .clock", re.compile(r"\d:\d\d"))
    tab.has_counted()
    assert len(set(tab.each("#hand .card", "card => card.offsetTop").now())) == 1
    for groups in (1, 4):
        expect(tab("#hand .meld")).to_have_count(groups)
        tab.has_counted()
        for part in ("#seats", "#piles", "#prompt", "#hand", ".actions"):
            expect(tab(part)).to_be_in_viewport(ratio=0.99)
        assert tab.fits_its_width()
        tab("#arrange").tap()

    tab.button("Past discards").tap()
    assert tab.cards("#history") == ["JD", "QD", "QD", "KH", "AS"]
    tab.sees("#history li:nth-child(3)", "p3Taken by p4")
    tab.sees("#history li:last-child", "Turned upTaken by p1")


def test_a_phone_shows_a_table_of_eight_either_way_up(client, sit):
    game = HttpGame(client, "three_thirteen", 8, turn_seconds=600)
    tab = sit(game, 0, UPRIGHT)
    tab.draw()
    tab.has_counted()
    for size in (UPRIGHT, SIDEWAYS):
        tab.page.set_viewport_size(size)
        for part in ("[data-seat='7']", "#piles", "#prompt", "#hand", ".actions"):
            expect(tab(part)).to_be_in_viewport(ratio=0.99)
        assert tab.fits_its_width()


NOTE_SENSES = """
  window.noted = { moved: [], notes: 0, shakes: 0 };
  const { animate } = Element.prototype, { start } = OscillatorNode.prototype;
  Element.prototype.animate = function (...given) {
    noted.moved.push(this.dataset.card ?? "back");
    return animate.apply(this, given);
  };
  OscillatorNode.prototype.start = function (...given) { noted.notes++; start.apply(this, given); };
  navigator.vibrate = () => noted.shakes++;
"""


def test_cards_move_and_a_turn_chimes_until_each_is_turned_off(client, sit):
    game = staged(client, "three_thirteen")
    tab = sit(game, 1, prepare=lambda page: page.add_init_script(NOTE_SENSES)).connected()
    tab.page.emulate_media(reduced_motion="no-preference")
    tab("#sort").click()
    game.draw_and_throw(0)
    tab.draw()
    assert tab.value("noted.moved").then({"back", "QD", "JD"}.difference) == set()
    assert tab.page.evaluate("[noted.notes, noted.shakes]") == [2, 1]
    expect(tab(".floating")).to_have_count(0)

    tab.button("Sound: on").click()
    tab.page.emulate_media(reduced_motion="reduce")
    tab.page.reload()
    tab.select("JD")
    tab("#discard").click()
    tab.sees("#status", "p2 is to draw")
    for seat in (2, 0):
        game.draw_and_throw(seat)
    tab.sees("#status", "Your turn: draw")
    assert tab.page.evaluate("noted") == {"moved": [], "notes": 0, "shakes": 0}
    tab.button("Sound: off").click()


def test_a_browser_that_refuses_storage_can_still_play(client, sit):
    refuse = "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError'); } })"
    tab = sit(staged(client), 0, prepare=lambda page: page.add_init_script(refuse))
    tab.draw()
    tab.button("Sound: on").click()
    tab.sees("#sound", "Sound: off")


def test_melds_that_still_count_are_explained_until_the_hand_has_its_sequences(client, sit):
    tab = sit(staged(client, first_dealer=0), 1, UPRIGHT)
    for group, why in [
        (("9S", "9C", "9D"), "Melds count too: no pure sequence."),
        (("5H", "6H", "7H"), "Melds count too: no second sequence."),
    ]:
        tab.select(*group)
        tab("#group").click()
        tab.sees("#points", why)
    tab.select("4C", "5C", "6C")
    tab("#group").click()
    expect(tab("#hand .melded")).to_have_count(3)
    expect(tab("#points")).to_have_text("32 points at best")


def test_a_winning_hand_is_still_noticed_when_the_table_was_opened_during_a_pause(client, sit):
    game = staged(client)
    game.move(0, "draw_stock")
    ok(game.rule("pause"))
    tab = sit(game, 0)
    expect(tab("#points strong")).to_be_visible()
    ok(game.rule("resume"))
    tab("#declare").click()
    tab.sees("#result", "p0 won round 1")
