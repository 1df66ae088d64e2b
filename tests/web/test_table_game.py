"""The course of a game at the table: the shuffle, costs, pauses, stand-ins and the end."""

import hashlib
import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.http_game import HttpGame, ok
from tests.support.waiting import wait_until
from tests.web.staged import run_out_the_clock
from tests.web.tab import MARKUP
from tests.web.table import GIN, THIRTEEN_CARDS, staged


def test_ready_carries_the_players_words_and_the_browsers_own_entropy(client, sit):
    game = HttpGame(client, wait_for_ready=True)
    game.move(1, "ready")
    tab = sit(game, 0)
    tab("#entropy").fill("dogs and oats")
    tab.button("I am ready").click()
    expect(tab("#hand .card")).to_have_count(13)
    assert re.fullmatch(r"dogs and oats [0-9a-f]{32}", game.events()[2]["data"]["entropy"])


def test_sealed_entropy_is_committed_and_then_revealed_unasked_even_after_a_reload(client, sit):
    game = HttpGame(client, sealed_entropy=True)
    tab = sit(game, 0)
    tab("#entropy").fill("Zoë")
    tab.button("I am ready").click()
    tab.sees("#status", "Waiting for p1 to be ready")
    tab.page.reload()
    head = game.move(1, "ready", commitment=hashlib.sha256(b"x").hexdigest())["head"]
    tab.sees("#status", "Waiting for p1 to finish the shuffle")
    game.move(1, "reveal", entropy="x")
    expect(tab("#hand .card")).to_have_count(13)
    assert re.fullmatch(r"Zoë [0-9a-f]{32}", game.events()[3]["data"]["entropy"])

    tab.button("How to play").click()
    with tab.page.expect_download() as saved:
        tab("#receipt").click()
    assert json.loads(saved.value.path().read_text()) == head


@pytest.mark.parametrize(
    ("how", "points", "tag"),
    [("declare", 80, "Wrong declaration"), ("drop", 20, "Dropped"), ("leave", 80, "Left"), ("remove", 80, "Removed")],
)
def test_a_player_who_is_out_of_a_deal_is_told_what_they_owe(client, sit, how, points, tag):
    game = staged(client, players=3, first_dealer=0)
    tab = sit(game, 1)
    if how == "declare":
        game.move(1, "draw_stock")
        game.move(1, "declare", card="QD")
    elif how == "remove":
        ok(game.rule("remove", seat=1))
    else:
        tab(f"#{how}").click()
        tab.sees("#question", f"{points} points")
        tab("#question .danger").click()
    tab.sees("#warning", f"You are out of this deal: {points} points")
    tab.sees("[data-seat='1'] .tag.bad", tag)
    expect(tab("#points")).to_be_empty()


def test_after_two_misses_the_cost_of_a_third_is_said(service, client, sit):
    game = HttpGame(client, "points", turn_seconds=600, pause_when_idle=True)
    tab = sit(game, 0)
    for seat in (0, 1):
        game.draw_and_throw(seat)
    for _ in range(2):
        run_out_the_clock(service, game)
    tab.sees("#status", "Paused, because nobody was playing")
    game.move(1, "ready")
    for _ in range(2):
        run_out_the_clock(service, game)
    game.move(1, "ready")
    tab.sees("#warning", "If you miss this turn, you are removed from the game, for 80 points.")


def test_in_pool_the_warning_of_a_miss_says_so_once_it_would_eliminate(service, client, sit):
    game = HttpGame(client, "pool", turn_seconds=600, on_misses="sit_out")
    ok(game.rule("adjust", seat=0, amount=20))
    for _ in range(2):
        run_out_the_clock(service, game)
        game.draw_and_throw(1)
    tab, cost = sit(game, 0), "If you miss this turn, you are out of this deal, for 80 points."
    expect(tab("#warning")).to_have_text(cost)
    ok(game.rule("adjust", seat=0, amount=1))
    expect(tab("#warning")).to_have_text(f"{cost} That takes you to the limit of 101, and out.")


def test_pauses_and_stand_ins_are_shown_and_an_idle_pause_is_ended_from_the_table(service, client, sit):
    game = HttpGame(client, "points", turn_seconds=600, pause_when_idle=True)
    tab = sit(game, 0).connected()
    for _ in range(2):
        run_out_the_clock(service, game)
    tab.button("I am back").click()
    tab.sees("#activity", "The game was resumed, because p0 is back.The game was paused, because nobody was playing.")

    ok(game.rule("pause", MARKUP))
    tab.sees("#status", "The game is paused")
    tab.sees("#warning", MARKUP)
    for part in ("#prompt .clock", "#resume"):
        expect(tab(part)).to_be_hidden()
    ok(game.rule("substitute", seat=1, player={"id": "p1", "bot": "easy"}))
    tab.sees("[data-seat='1']", "Stand-in")
    ok(game.rule("substitute", seat=1, player={"id": "cy"}))
    tab.sees("[data-seat='1']", "Substitute")
    tab.sees("#activity", "cy took over from p1")
    tab.sees("#activity", "A bot stands in for p1")


def test_the_standings_go_to_the_games_winner_and_follow_a_later_ruling(client, sit):
    game = HttpGame(client, stacked=[THIRTEEN_CARDS, THIRTEEN_CARDS], first_dealer=1)
    tab = sit(game, 0)
    game.move(0, "draw_stock")
    game.move(0, "declare", card="3S")
    tab.sees("#result", "p1 won round 1")
    game.draw_and_throw(1)
    game.move(0, "draw_stock")
    game.move(0, "declare", card="JD")
    tab.sees("#result", "p0 won round 2")
    expect(tab("#result-title")).to_have_text("p1 won the game.")
    expect(tab(".standings tbody tr")).to_have_text(["1★ p1 +48208", "2p0 You−48112"])
    assert tab("#result").inner_text().count("★") == 1
    expect(tab("#again")).to_be_hidden()

    tab("#close-result").click()
    ok(game.rule("void"))
    tab.sees("#result-title", "The game was declared void")


def signed_in(service):
    def sign_in(page):
        page.goto(f"{service.url}/#key={service.key}")
        expect(page.locator("#desk")).to_be_visible()

    return sign_in


def test_a_tab_with_a_key_plays_again_with_the_same_bot_and_options(client, service, sit):
    game = HttpGame(client, "pool", [{"id": "asha"}, {"id": "house", "bot": "easy"}], limit=201)
    tab = sit(game, 0, prepare=signed_in(service))
    tab("#leave").click()
    tab("#question .danger").click()
    tab.sees(".standings", "You · Left")
    tab.button("Play again").click()
    expect(tab("#hand .card")).to_have_count(13)
    again = ok(client.get(f"/v1/games/{re.search('game=([^&]+)', tab.page.url)[1]}"))
    assert again["id"] != game.id
    assert again["options"] == game.created["options"]
    assert [(each["id"], each["bot"]) for each in again["players"]] == [("asha", None), ("house", "easy")]


def test_playing_again_with_people_gives_a_link_for_each_even_one_who_had_a_stand_in(client, service, sit):
    game = HttpGame(client)
    ok(game.rule("substitute", seat=1, player={"id": "p1", "bot": "easy"}))
    ok(game.rule("abort"))
    tab = sit(game, 0, prepare=signed_in(service))
    tab.button("Play again").click()
    tab.page.goto(tab.copy(tab.button("Copy link")))
    tab.sees("[data-seat='1']", "You")
    tab.sees("#status", "p0 is to draw")


def test_signing_out_in_another_tab_ends_the_offer_to_play_again(client, service, sit, visit):
    game = HttpGame(client)
    ok(game.rule("abort"))
    tab = sit(game, 0, prepare=signed_in(service))
    expect(tab("#again")).to_be_visible()
    visit("/").button("Sign out").click()
    expect(tab("#again")).to_be_hidden()
    tab.sees("#result-title", "aborted")


def test_a_refusal_goes_when_it_stops_being_true(client, sit):
    game = staged(client, first_dealer=0)
    tab = sit(game, 0).connected()
    tab("#stock").click()
    tab.sees("#notice", "It is not your turn.")
    game.draw_and_throw(1)
    expect(tab("#notice")).to_be_empty()

    ok(game.rule("pause"))
    tab.sees("#status", "paused")
    tab("#stock").click()
    tab.sees("#notice", "The game is paused.")
    ok(game.rule("resume"))
    expect(tab("#notice")).to_be_empty()


def test_a_round_that_has_just_ended_is_shown_on_arrival_with_whoever_played_it(client, sit):
    game = staged(client, "three_thirteen")
    game.move(0, "draw_stock")
    game.move(0, "declare", card="QD")
    for seat in (1, 2):
        game.draw_and_throw(seat)
    wait_until(lambda: game.view()["round"]["number"] == 2, what="the second deal")
    ok(game.rule("substitute", seat=0, player={"id": "cy"}))
    game.move(2, "leave")

    tab = sit(game, 2)
    tab.sees("#result-title", "p0 won round 1")
    tab.sees("[data-seat='0']", "cy")


def test_in_pool_a_drop_that_eliminates_warns_and_the_player_rejoins_and_agrees_to_a_split(client, sit):
    game = HttpGame(client, "pool", 3, rejoins=1, rejoin_seconds=600, split=True)
    ok(game.rule("adjust", seat=0, amount=85))
    tab = sit(game, 0)
    tab.sees("#title", "Out at 101")
    tab("#drop").click()
    tab.sees("#question", "puts you out of the game")
    tab("#question .danger").click()
    tab.sees("#status", "p1 is to draw")
    game.move(1, "drop")
    tab.sees("#result-title", "p2 won round 1. p0 is out.")

    tab("#result").get_by_role("button", name="Rejoin on 21").click()
    tab.sees("#title", "Round 2")
    tab.sees("#sheet", "Rejoin−84")
    tab("#close-result").click()
    for seat in (1, 2):
        game.move(seat, "offer_split")
    tab.button("Split the pot").click()
    tab.sees("#question", "p0: 4 shares")
    tab("#question .primary").click()
    tab.sees(".standings", "You · 1 rejoin · 4 shares")


def test_the_clock_tells_the_turn_from_the_time_bank(client, sit):
    tab = sit(staged(client, turn_seconds=600, time_bank_seconds=90), 0)
    expect(tab("#prompt .clock")).to_have_text(re.compile(r"^\d+:\d\d \+ 1:30$"))
    tab.sees("[data-seat='1']", "Time bank 90 s")


def test_gin_is_played_from_the_offer_to_a_knock_with_its_lay_offs_and_bonuses(client, sit):
    game = staged(client, "gin", first_dealer=0, target=10)
    defender, knocker = sit(game, 1), sit(game, 0)
    defender.sees("#status", "Your turn: take the first discard, or pass")
    defender.sees("#points", "Deadwood 32 at best. Knock on 10 or less.")
    defender("#pass").click()
    knocker.sees("#status", "Your turn")
    knocker.draw("#discards")
    knocker.sees("#points", "Deadwood 4. You can knock, throwing the king of diamonds.")
    expect(knocker("#declare")).to_be_hidden()

    knocker.select("KC")
    knocker.sees("#points", "cannot be thrown in this turn")
    knocker.select("KC", "8H")
    knocker("#knock").click()
    knocker.sees("#question", "You cannot knock, throwing the 8 of hearts")
    knocker.button("Throw that card").click()

    defender.sees("#result-title", "p0 won the game")
    assert defender.cards("#result .laid_off") == ["6S", "7S"]
    defender.sees("#result .hand-score.won", "Deadwood 4 · +15")
    defender.sees(".standings", "Game bonus +100Shutout bonus +100Hands won +25")
    expect(defender("#sheet tfoot td")).to_have_text(["240", "0"])


@pytest.mark.parametrize(("target", "title"), [(100, "p1 won round 1"), (10, "p1 won the game")])
def test_an_undercut_is_shown_once_its_scores_have_come_and_needs_no_scroll_on_a_laptop(client, sit, target, title):
    hands = ["3S 4S 5S 8H 8D 8C JC QC 9D KD".split(), "6S 7S 2H 3H 4H TD TH TS AD 2C".split()]
    game = HttpGame(client, "gin", stacked=[GIN | {"hands": hands, "stock": ["5D"]}], target=target)
    tab = sit(game, 0, {"width": 1280, "height": 800}).connected()
    release = tab.hold("**/scores")
    game.move(0, "draw_discard")
    game.move(0, "knock", card="KD")
    tab.sees("#activity", "Round 1 is scored")
    expect(tab("#result")).to_be_hidden()

    release()
    tab.sees("#result-title", title)
    tab.sees("#result .hand-score.won", "Undercut bonus +25")
    assert tab("#result-body").evaluate("body => body.scrollHeight <= body.clientHeight")


def test_a_round_of_gin_that_is_not_scored_claims_no_deadwood(client, sit):
    game = staged(client, "gin")
    game.move(1, "leave")
    expect(sit(game, 0)("#result .figure strong")).to_have_text(["No score", "No score"])


def test_a_discard_from_big_gin_is_questioned_and_can_become_the_knock(client, sit):
    hands = ["3S 4S 5S 8H 8D 8C 8S TC JC QC".split(), GIN["hands"][1]]
    tab = sit(HttpGame(client, "gin", stacked=[GIN | {"hands": hands}]), 0)
    tab.draw("#discards")
    tab.sees("#points", "You can knock, keeping every card.")
    tab.select("8S")
    tab("#discard").click()
    tab("#question").get_by_role("button", name="Knock").click()
    tab.sees("#result .won", "Big gin bonus +31")
