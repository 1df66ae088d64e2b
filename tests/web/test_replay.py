import json
import re

import pytest
from playwright.sync_api import expect

from rummy.store.redis.connection import connect
from tests.support.forged_store import StoredLog
from tests.support.http_game import LOSING_HAND, WINNING_HAND, HttpGame, ok
from tests.support.waiting import wait_until
from tests.web.tab import MARKUP, PHONE, link

DEAL = {"hands": [WINNING_HAND, LOSING_HAND], "cut": "2D", "discard": "AS", "stock": ["QD", "JD"]}


@pytest.fixture
def disputed(client):
    """Seat 1 moves out of turn, then declares wrongly (event 8). Seat 0 wins the second deal too (event 16)."""
    game = HttpGame(client, "deals", [{"id": "asha"}, {"id": MARKUP}], stacked=[DEAL, DEAL])
    game.send(1, "draw_stock")
    game.draw_and_throw(0)
    game.move(1, "draw_stock")
    game.move(1, "declare", card="JD", melds=[LOSING_HAND[:3], LOSING_HAND[3:6], LOSING_HAND[6:9], LOSING_HAND[9:]])
    wait_until(lambda: game.view()["round"]["number"] == 2, what="the second deal")
    game.draw_and_throw(1)
    game.move(0, "draw_stock")
    game.move(0, "declare", card="JD")
    game.wait_for("finished")
    game.rule("adjust", MARKUP, seat=1, amount=5, from_seat=0)
    return game


def test_a_replay_opens_at_an_event_and_steps_by_key_slider_jump_and_autoplay(service, visit, disputed):
    tab = visit(link("replay", disputed, service.key, at=5))
    tab.sees("#caption", "Event 5 of 19")
    assert sorted(tab.cards("[data-seat='0']")) == sorted([*WINNING_HAND, "QD"])
    assert sorted(tab.cards("[data-seat='1']")) == sorted(LOSING_HAND)

    tab.page.keyboard.press("ArrowRight")
    tab.sees("#caption", "Event 6 of")
    assert tab.cards("#piles") == ["QD", "2D"]
    tab.sees("#lines [aria-current]", re.compile(r"asha discards QD.*\d\d:\d\d:\d\d\.\d{3}player"))
    expect(tab.page).to_have_url(re.compile("&at=6$"))

    tab("#eyes").select_option(label="As asha saw it")
    expect(tab("[data-seat='1'] .back")).to_have_count(13)
    assert sorted(tab.cards("#seats")) == sorted(WINNING_HAND)
    expect(tab("#lines [data-seq='7']")).not_to_contain_text("JD")

    tab("#jump").select_option(label="Round 2")
    tab.sees("#caption", "Event 12 of 19 · Round 2")
    tab("#jump").press("ArrowRight")
    tab.sees("#caption", "Event 13 of")
    tab("#jump").select_option(label=f"{MARKUP}, round 1: wrong")
    tab.sees("[data-seat='1']", "Wrong declaration")
    tab("#lines [data-seq='3']").click()
    tab.sees("#caption", "Event 3 of")
    tab("#slider").fill("17")
    tab.sees("#caption", "Event 17 of")
    tab("#autoplay").click()
    tab.sees("#caption", "Event 19 of")
    tab.sees("#autoplay", "Play")


def test_a_replay_shows_the_verdicts_the_scores_and_the_evidence_and_prints_them(visit, disputed):
    tab = visit(link("replay", disputed, 1), PHONE)
    tab.sees("#verified", "Verified")
    expect(tab("#sheet tfoot td")).to_have_text(["267", "53"])
    expect(tab("#chart > svg polyline")).to_have_count(2)
    tab.sees("#rulings", MARKUP)
    assert tab.fits_its_width()

    wrong = ok(disputed.get("/declarations"))["declarations"][0]
    tab("#declarations-tab").click()
    verdicts = tab("#declarations .entry:first-child .melds").first.locator("figcaption")
    expect(verdicts).to_have_text(["✓ Pure sequence", "✓ Pure sequence", "✓ Set", f"✗ {wrong['melds'][3]['reason']}"])
    tab.sees("#declarations", "could not have won")
    tab.page.keyboard.press("ArrowRight")
    tab.sees("#attempts", "Not your turn")

    with tab.page.expect_download() as download:
        tab("#evidence").click()
    assert json.loads(download.value.path().read_text()) == ok(disputed.get("/evidence"))
    tab("#copy").click()
    tab.sees("#copy", "Copied")
    assert tab.page.evaluate("navigator.clipboard.readText()").endswith(f"/replay#game={disputed.id}&at=19")

    tab.page.emulate_media(media="print")
    expect(tab(".controls")).to_be_hidden()
    tab.sees("#proof", disputed.view()["head"]["hash"])
    for part in ("#moves", "#declarations", "#attempts", "#rounds", "#scores"):
        expect(tab(part)).to_be_visible()


@pytest.mark.parametrize(("who", "own"), [(0, WINNING_HAND), ("spectator", [])])
def test_the_replay_of_a_live_game_is_sent_no_other_hand(client, visit, who, own):
    game = HttpGame(client, stacked=[DEAL])
    game.draw_and_throw(0)
    game.move(1, "draw_stock")
    tab = visit(link("replay", game, who))
    tab.sees("#verified", "Sound so far")
    for event in range(7, 1, -1):
        tab.sees("#caption", f"Event {event} of 7")
        tab("#back").click()
    expect(tab("#eyes option")).to_have_count(2 if own else 1)
    assert tab.cards_received() == {"2D", "AS", "QD", *own}


def test_a_link_with_no_credential_asks_for_one_and_can_jump_to_a_miss(service, client, visit):
    game = HttpGame(client, turn_seconds=1)
    miss = wait_until(
        lambda: [event["seq"] for event in game.events() if event["type"] == "turn_missed"], what="a miss"
    )
    game.rule("abort")
    tab = visit(f"/replay#game={game.id}")
    tab("#sign-in input").fill(service.key)
    tab.button("Open").click()
    tab("#jump").select_option(label=f"p0 missed, event {miss[0]}")
    tab.sees("[data-seat='0']", "Missed 1")
    assert service.key not in tab.page.url


def test_a_log_that_was_edited_is_shown_as_failing_at_that_event(service, visit, disputed):
    log = StoredLog(connect(service.redis_url), disputed.id)
    genuine = log.entries
    log.edit(5, "secret", card="JK")
    try:
        tab = visit(link("replay", disputed, service.key, at=4))
        tab.allow_failed_request("409")
        tab.sees("#verified", "Verification failed at event 5")
        tab.sees("#caption", "Event 4")
    finally:
        log.write(genuine)
