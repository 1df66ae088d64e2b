import json
import re

import pytest
from playwright.sync_api import expect

from rummy.rules.table.times import read_time
from rummy.store.redis.connection import connect
from tests.support.forged_store import StoredLog
from tests.support.http_game import LOSING_HAND, WINNING_HAND, HttpGame, ok
from tests.support.waiting import wait_until
from tests.web.staged import DEAL, disputed_game, named, note_outage
from tests.web.tab import MARKUP, PHONE, link

MINUS = "\N{MINUS SIGN}"


@pytest.fixture(scope="module")
def disputed(service):
    with service.client() as client:
        yield disputed_game(client)


def test_a_replay_opens_at_an_event_and_steps_by_key_slider_jump_and_autoplay(service, visit, disputed):
    tab = visit(link("replay", disputed, service.key, at=5))
    tab.sees("#caption", "Event 5 of 19")
    assert tab.cards("[data-seat='0']").then(sorted) == sorted([*WINNING_HAND, "QD"])
    assert tab.cards("[data-seat='1']").then(sorted) == sorted(LOSING_HAND)

    tab.page.keyboard.press("ArrowRight")
    tab.sees("#caption", "Event 6 of")
    assert tab.cards("#piles") == ["QD", "2D"]
    tab.sees("#lines [aria-current]", re.compile(r"asha discards the queen of diamonds.*\d\d:\d\d:\d\d\.\d{3}player"))
    expect(tab.page).to_have_url(re.compile("&at=6$"))

    tab("#eyes").select_option(label="As asha saw it")
    expect(tab("[data-seat='1'] .back")).to_have_count(13)
    assert sorted(tab.cards("#seats").now()) == sorted(WINNING_HAND)
    expect(tab("#lines [data-seq='7']")).to_contain_text("draws a card")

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
    tab.sees("#caption", "Event 19 of 19")
    expect(tab("#sheet tfoot td")).to_have_text(["267", "53"])
    assert tab.rows("#sheet tbody") == [
        ["Start", "160", "160"],
        ["Round 1", "+80", f"{MINUS}80"],
        ["Round 2", "+32", f"{MINUS}32"],
        ["Ruling", f"{MINUS}5", "+5"],
    ]
    expect(tab("#acts")).to_be_hidden()
    expect(tab("#chart > svg polyline")).to_have_count(2)
    tab.sees("#rulings", MARKUP)
    assert tab.fits_its_width()

    wrong = ok(disputed.get("/declarations"))["declarations"][0]
    tab("#declarations-tab").click()
    verdicts = tab("#declarations .entry:first-child .melds").first.locator("figcaption")
    expect(verdicts).to_have_text(["✓ Pure sequence", "✓ Pure sequence", "✓ Set", f"✗ {wrong['melds'][3]['reason']}"])
    tab.sees("#declarations", "could not have won")
    tab.page.keyboard.press("ArrowRight")
    tab.sees("#attempts", "Not their turn")

    def saved(label):
        with tab.page.expect_download() as download:
            tab("#proof").get_by_text(f"{label} ↓").click()
        return json.loads(download.value.path().read_text())

    tab("#proof-tab").click()
    assert saved("Evidence") == ok(disputed.get("/evidence"))
    assert saved("Public keys") == ok(disputed.client.get("/.well-known/jwks.json"))
    wait_until(lambda: len(disputed.get("/proof").json().get("entries", [])) == 3, what="the ledger's entries")
    assert [entry["type"] for entry in saved("Ledger proof")["entries"]] == ["created", "ended", "amended"]
    assert tab.copy(tab("#copy")).endswith(f"/replay#game={disputed.id}&at=19")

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
    tab.sees("#caption", "Event 1 of 7")
    expect(tab("#eyes option")).to_have_count(2 if own else 1)
    assert tab.cards_received() == {"2D", "AS", "QD", *own}


def test_a_move_after_the_miss_is_shown_with_the_deadline_and_how_late_it_was(service, client, visit):
    game = HttpGame(client, turn_seconds=1, pause_when_idle=True)
    wait_until(lambda: game.view()["paused"], what="a miss at each seat")
    miss = next(each for each in game.events() if each["type"] == "turn_missed")
    late = game.send(0, "draw_stock", expected_turn=1)
    game.rule("abort")
    [attempt] = ok(game.get("/attempts"))["attempts"]
    seconds = (read_time(attempt["at"]) - read_time(miss["data"]["deadline"])) / 1000
    assert late.status_code == 409

    tab = visit(link("replay", game, service.key))
    tab("#jump").select_option(label=f"p0 missed, event {miss['seq']}")
    tab.sees("[data-seat='0']", "Missed 1")
    tab("#attempts-tab").click()
    tab.sees("#attempts", f"{seconds:.3f} s after the deadline of {miss['data']['deadline'][11:23]}")
    expect(tab("#attempts")).not_to_contain_text("Fetch the game")


def test_the_key_is_asked_for_once_across_reloads_and_tabs_until_one_signs_out(service, visit, disputed):
    first = visit(f"/replay#game={disputed.id}")
    first("#sign-in input").fill(service.key)
    first.button("Open").click()
    expect(first.page).to_have_url(re.compile("&at=19$"))
    first.page.reload()
    first.sees("#verified", "Verified")
    second = visit("/")
    second.sees("#games", "Replay")
    assert service.key not in first.page.url + first.page.evaluate("JSON.stringify(localStorage)")

    second.button("Sign out").click()
    for tab in (first, second):
        tab.sees("#sign-in", "API key")


def test_moves_are_filtered_by_player_and_by_a_card_as_people_type_it(service, client, visit):
    game = disputed_game(client, other="QD")
    tab = visit(link("replay", game, service.key))
    listed = tab("#lines li:visible .seq")
    tab.sees("#lines [data-seq='7']", "QD draws the jack of diamonds from the stock.")
    expect(tab("#lines [data-seq='2']").get_by_role("img", name="10 of hearts")).to_be_attached()
    tab.sees("#lines [data-seq='19']", 'total of QD by +5, taken from asha: "QD"')

    tab("#by-player").select_option("asha")
    expect(listed).to_have_text(["2", "5", "6", "10", "15", "16"])
    for typed in ("qd", "Q♦", "♦ q", " Queen of Diamonds ", "the queen of diamonds"):
        tab("#by-card").fill("2c")
        expect(listed).to_have_count(0)
        tab("#by-card").fill(typed)
        expect(listed).to_have_text(["5", "6"])
    for typed in ("10h", "TH", "ten of hearts", "10♥\ufe0f", "tens", "6s", "six spades"):
        tab("#by-card").fill(typed)
        tab.sees("#listed", "3 of 19 events")
    tab("#by-card").fill("eleven")
    tab.sees("#listed", "not a card")


def test_a_seats_view_holds_on_every_tab_and_on_paper_where_one_round_can_be_printed(service, visit, disputed):
    tab = visit(link("replay", disputed, service.key, at=8))
    expect(tab("#declarations [data-card='AD']").first).to_be_attached()
    tab("#eyes").select_option(label="As asha saw it")
    expect(tab("#declarations .entry").first).to_contain_text("hidden in this view")
    assert not set(LOSING_HAND) & {*tab.cards("#declarations").now(), *tab.cards("#rounds [data-round='1']").now()}
    expect(tab("#attempts .entry")).to_have_count(0)

    # A browser with no screen has no print dialog, so this stands in for its first step.
    tab.page.evaluate("() => { window.print = () => dispatchEvent(new Event('beforeprint')) }")
    tab("#print").click()
    tab("#print-round").select_option(label="Round 1 only")
    tab.button("Print the report").click()
    tab.page.emulate_media(media="print")
    tab.sees("#scope", "covers round 1 only. It shows the game as asha saw it.")
    expect(tab("#lines li:visible .seq")).to_have_text([str(seq) for seq in range(2, 10)])
    expect(tab("#rounds .entry:visible, #declarations .entry:visible")).to_have_count(2)


def test_a_live_game_is_followed_and_a_key_is_told_what_it_cannot_see_yet(service, client, visit):
    game = HttpGame(client, players=named("asha", "ben"), stacked=[DEAL, DEAL], turn_seconds=600)
    tab = visit(link("replay", game, service.key))
    tab.allow_failed_request("403")
    tab.sees("#caption", "Event 4 of 4")
    note_outage(service, game)
    ok(game.rule("pause"))
    ok(game.rule("resume"))
    game.move(0, "draw_stock")
    game.move(0, "declare", card="QD")
    wait_until(lambda: game.view()["round"]["number"] == 2, what="the second deal")
    ok(game.rule("substitute", seat=1, player={"id": "cy"}))
    tab.sees("#caption", "Event 14 of 14")
    titles = tab.rows("#sheet tbody").then(lambda rows: [re.sub(r" of \d.*", "", row[0]) for row in rows])
    assert titles == ["Start", "Outage", "Paused", "Resumed", "Round 1", "cy takes over from ben"]
    expect(tab("#rounds .hand-score bdi")).to_have_text(["asha", "ben"])
    expect(tab("#eyes option").last).to_have_text("As ben and cy saw it")

    tab("#eyes").select_option(label="As asha saw it")
    tab.sees("#notice", "What asha saw at this event cannot be shown yet")
    tab("#slider").fill("4")
    tab("#eyes").select_option(label="As asha saw it")
    tab.sees("#listed", "The moves as asha saw them cannot be shown until the game ends.")
    expect(tab("#lines li")).to_have_count(0)
    assert sorted(tab.cards("#game").now()) == sorted([*WINNING_HAND, "AS", "2D"])

    ok(game.rule("abort"))
    tab.sees("#outcome", "aborted")
    tab.sees("#caption", "Event 4 of 16")
    tab.sees("#lines [data-seq='3']", "deals 13 cards to ben.")


def test_a_refused_declaration_was_only_tried_and_names_the_rule_that_it_broke(service, client, visit):
    hands = [["JK", "3D", "9D"], ["KC", "AC", "2C"], ["8S", "8H", "QD"]]
    deal = {"hands": hands, "discard": "5S", "stock": ["4C", "7H"]}
    game = HttpGame(client, "three_thirteen", 3, stacked=[deal], limit_wilds=True, jokers_per_deck=1)
    for seat, (card, melds) in enumerate([("4C", None), ("7H", [hands[1]])]):
        game.move(seat, "draw_stock")
        assert game.send(seat, "declare", card=card, melds=melds).is_client_error
        game.move(seat, "discard", card=card)
    game.rule("abort")
    tab = visit(link("replay", game, service.key))
    tab("#declarations-tab").click()
    for words in ("tried to throw the 4 of clubs", "more wilds than natural cards", "K-A-2 is no run"):
        tab.sees("#declarations", words)


def test_a_hand_with_melds_but_no_pure_sequence_says_why_every_card_counted(service, client, visit):
    sets = "4C 4D 4H 5C 5D 5H 9C 9D 9S AD AH AC 8C".split()
    game = HttpGame(client, "points", stacked=[{**DEAL, "hands": [WINNING_HAND, sets]}])
    game.draw_and_throw(0)
    game.draw_and_throw(1)
    game.move(0, "declare", card=game.move(0, "draw_stock")["events"][0]["secret"]["card"])
    game.wait_for("finished")
    tab = visit(link("replay", game, service.key))
    tab("#rounds-tab").click()
    tab.sees("#rounds .no_pure_sequence", "no pure sequence, so every card counts, even those in melds")
    expect(tab("#rounds .working").get_by_role("img")).to_have_count(13)


def test_six_ids_that_start_alike_are_told_apart_on_a_phone(service, client, visit):
    ids = [f"player0{number}" for number in range(6)]
    tab = visit(link("replay", HttpGame(client, players=named(*ids)), service.key), PHONE)
    expect(tab("#sheet thead bdi")).to_have_text(ids)
    expect(tab("#seats .who strong")).to_have_text(ids)
    parts = tab("#sheet thead bdi, #sheet .scrolls, #seats .who strong")
    assert not parts.evaluate_all("parts => parts.some(part => part.scrollWidth > part.clientWidth)")
    assert tab.fits_its_width()


def test_a_log_that_was_edited_is_shown_as_failing_at_that_event(service, client, visit):
    disputed = disputed_game(client)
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


def test_a_live_replay_that_is_out_of_sight_holds_no_connection_and_still_follows(service, client, visit):
    game = HttpGame(client, turn_seconds=600)
    tab = visit(link("replay", game, service.key))
    tab.page.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")
    tab.page.goto("about:blank")
    with tab.page.expect_request(re.compile("&wait=")) as poll:
        tab.page.goto(service.url + link("replay", game, service.key))
    assert poll.value.url.endswith("&wait=0")
    ok(game.rule("abort"))
    tab.sees("#outcome", "aborted")
