"""Support's pages say only what the service says, follow the log, obey the last press, and hold one key."""

import re
import secrets

import pytest
from playwright.sync_api import expect

from tests.support.apps import api_keys
from tests.support.http_game import HttpGame, bearer, ok
from tests.support.waiting import wait_until
from tests.web.staged import (
    confirm,
    disputed_game,
    fill,
    game_awaiting_rejoin,
    knocked_game,
    named,
    preview,
    run_out_the_clock,
)
from tests.web.tab import link

pytestmark = pytest.mark.slow


def stored(tab):
    return tab.page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def kept_key(tab):
    return tab.page.evaluate("import('./assets/js/common/key.js').then(({ keptKey }) => keptKey())")


def test_a_move_in_time_after_a_miss_is_not_called_late_and_a_view_speaks_of_its_player(service, client, visit):
    game = HttpGame(client, players=named("asha", "ben"), turn_seconds=600)
    run_out_the_clock(service, game)
    game.draw_and_throw(1)
    game.send(0, "discard", card="AS")
    ok(game.rule("abort"))
    tab = visit(link("replay", game, service.key))
    tab("#attempts-tab").click()
    tab.sees("#attempts h3", "ashaNot allowed then")
    expect(tab("#attempts")).not_to_contain_text("deadline")
    expect(tab("#lines")).not_to_contain_text(re.compile(r"\dT\d\d:|turn_seconds"))
    tab("#eyes").select_option(label="As ben saw it")
    tab.sees("#attempts", "No move by ben was refused.")


def test_a_replay_shows_knocks_lay_offs_and_bonuses(service, client, visit):
    tab = visit(link("replay", knocked_game(client), service.key))
    tab.sees("#lines .player_knocked", "asha discards the king of clubs and knocks")
    tab.page.get_by_role("tab", name="Knocks").click()
    tab.sees("#declarations", "These cards could have knocked, throwing the king of clubs")
    tab("#rounds-tab").click()
    assert tab.cards("#rounds .laid_off") == ["4S", "5S"]
    assert tab.rows("#sheet tfoot") == [["Points won", "259", "0"]]
    tab.sees("#chart", re.compile("259.*Bonus"))


def test_a_replay_extends_the_wait_for_a_rejoin_and_shows_the_rejoin_and_a_split(service, client, visit):
    game = game_awaiting_rejoin(client)
    tab = visit(link("replay", game, service.key))
    preview(tab, "Extend the turn", seconds="60")
    tab.sees("#preview", "asha gets 60 seconds more. The wait will end at")
    confirm(tab)
    game.move(0, "rejoin")
    for seat in range(3):
        game.move(seat, "offer_split")
    tab.sees("#outcome", "asha, ben and cy agreed to split the pot.")
    tab.sees("#remarks", "Shares of the pot: asha 4, ben 5, cy 6. asha rejoined once.")
    tab.sees("#chart", "Rejoin")
    tab.sees("#seats", "Time bank 90 s")


def test_a_replay_follows_after_a_reload_and_after_the_end(service, client, visit):
    game = HttpGame(client, "points", named("asha", "ben"))
    tab = visit(link("replay", game, service.key, at=2))
    tab.button("Follow live").click()
    expect(tab.page).to_have_url(re.compile(f"#game={game.id}$"))
    game.draw_and_throw(0)
    tab.page.reload()
    tab.sees("#caption", "Event 6 of 6")
    tab.sees("#outcome", "Following live")

    game.move(1, "leave")
    tab.sees("#seats", "Winner")
    tab.sees("#caption", "ben \N{MINUS SIGN}80")
    end = game.view()["version"]
    ok(game.rule("void"))
    tab.sees("#outcome", "void")
    tab("#back").click()
    tab.sees("#caption", re.compile(f"Event {end} of .* Void"))
    expect(tab("#seats")).not_to_contain_text("Winner")


def test_a_replays_score_sheet_changes_with_its_headline_while_the_table_waits(service, client, visit):
    game = HttpGame(client)
    tab = visit(link("replay", game, service.key))
    tab.sees("#caption", "Event 4 of 4")
    tab.hold(re.compile(r"\?at=\d+$"))
    ok(game.rule("abort"))
    tab.sees("#outcome", "aborted")
    assert tab.rows("#sheet tbody").now()[1:] == [["Aborted"]]
    tab.sees("#caption", "Event 4 of 4")


def test_a_players_page_keeps_the_space_in_an_id_and_outlives_a_part_that_fails(service, client, visit):
    player = f"{secrets.token_hex(4)} "
    game = HttpGame(client, "points", [{"id": player}, {"id": "robo", "bot": "easy"}])
    game.move(0, "leave")
    wait_until(lambda: client.get("/v1/players", params={"id": player}).json().get("games"), what="the tally")
    tab = visit(f"/#key={service.key}&player={player.replace(' ', '%20')}")
    tab.sees("#games", "robo (easy bot)")
    tab.allow_failed_request("500")
    tab.page.route("**/v1/leads?*", lambda route: route.fulfill(status=500))
    tab("#games a").first.click()
    tab.sees("#leads", "could not be loaded")
    tab.sees("#tallies", "Games finished1")
    tab.sees("#tallies", "higher is better")
    tab.page.unroute("**/v1/leads?*")
    tab.button("Try again").click()
    tab.sees("#leads", "no lead")
    expect(tab("#tallies .badge")).to_have_count(0)
    tab("#games").get_by_role("link", name="robo").click()
    tab.sees("#tallies", "A bot has played under this id.")


def test_the_last_search_wins_over_a_slow_one_and_has_a_link(service, client, visit):
    slow, quick = secrets.token_hex(4), secrets.token_hex(4)
    for player in (slow, quick):
        HttpGame(client, players=named(player, "ben"))
    tab = visit(f"/#key={service.key}")
    release = tab.hold(f"**/v1/games?player={slow}*")

    def search(**fields):
        fill(tab, "#search", **fields)
        tab.button("Search").click()

    search(player=slow)
    tab.sees("#found", "Searching")
    expect(tab("#games li")).to_have_count(0)
    search(player=quick)
    tab.sees("#games", quick)
    with tab.page.expect_request_finished(lambda request: slow in request.url):
        release()
    assert tab.copy(tab("#copy-search")).endswith(f"#player={quick}")
    expect(tab("#games")).not_to_contain_text(slow)
    tab.page.reload()
    expect(tab("#search [name=player]")).to_have_value(quick)
    expect(tab("#games li")).to_have_count(1)
    expect(tab("#games li")).to_be_in_viewport(ratio=1)

    search(player=quick.upper() + "X")
    tab.sees("#found", "must match exactly")
    search(since="2030-02-01", until="2030-01-31")
    tab.sees("#search .error", "Last day: It is before the first day.")


def test_an_extension_goes_only_to_the_turn_that_was_previewed(service, client, visit):
    game = HttpGame(client, players=named("asha", "ben"), turn_seconds=600)
    tab = visit(link("replay", game, service.key))
    tab.allow_failed_request("409")
    preview(tab, "Extend the turn", seconds="60")
    tab.sees("#ruling-effect", "It is asha's turn")
    tab.sees("#preview", "asha gets 60 seconds more")

    # The turn passes at the last moment, when the ruling is already on its way.
    tab.page.route("**/rulings", lambda route: (game.draw_and_throw(0), route.continue_()), times=1)
    tab.button("Confirm the ruling").click()
    tab.sees("#ruling .error", "That turn is over")
    tab.sees("#ruling-effect", "It is ben's turn")
    assert ok(game.get("/scores"))["rulings"] == []

    tab.button("Preview").click()
    tab.sees("#preview", "ben gets")
    game.move(1, "draw_stock")
    confirm(tab)
    assert len(ok(game.get("/scores"))["rulings"]) == 1


def test_a_ruling_whose_reply_was_lost_is_said_to_be_made_when_it_is_entered_again(service, client, visit):
    tab = visit(link("replay", disputed_game(client, other="ben"), service.key))
    tab.allow_failed_request("ERR_FAILED")
    refund = {"seat": "ben", "amount": "7", "from_seat": "asha"}
    preview(tab, "Adjust a total", **refund)
    tab.page.route("**/rulings", lambda route: (route.fetch(), route.abort()))
    tab.button("Confirm the ruling").click()
    tab.sees("#ruling .error", "may have been made")
    tab.button("Cancel").click()

    tab("#rule").click()
    tab.sees("#ruling-made", "Your last ruling was made, at event 20: Adjustment: ben +7 from asha.")
    expect(tab("#ruling [name=reason]")).to_have_value("")
    tab.button("Cancel").click()
    preview(tab, "Adjust a total", **refund)
    tab.sees("#ruling .error", "This ruling was made, at event 20.")
    expect(tab("#confirm-ruling")).to_be_hidden()
    expect(tab("#sheet tbody tr")).to_have_count(5)


def test_signing_out_ends_the_key_in_a_tab_that_was_away(service, client, visit):
    away = visit(link("replay", HttpGame(client), service.key))
    away.sees("#verified", "Sound so far")
    home = visit("/")
    home.sees("#signed-in", "Key: default")
    assert service.key not in away.page.url + stored(away)

    away.page.goto(f"{service.url}/docs/start.js")
    home.button("Sign out").click()
    home.sees("#sign-in", "API key")
    away.page.go_back()
    away.sees("#sign-in", "API key")
    home.page.reload()
    home.sees("#sign-in", "API key")
    for tab in (away, home):
        expect(tab("#sign-out")).to_be_hidden()
        assert kept_key(tab) is None


def test_a_table_is_watched_with_another_tabs_key_until_that_is_refused(service, client, visit):
    keys, game = api_keys(service), HttpGame(client)
    key = keys.create("default", ["read"])
    home = visit(f"/#key={key}")
    home.sees("#signed-in", "Key: ")
    tab = visit(f"/play#game={game.id}")
    tab.allow_failed_request("401")
    tab.sees("#title", "Watching")

    home.page.goto("about:blank")
    keys.revoke(key)
    tab.page.reload()
    tab.sees("#closed", "sign in on the home page")
    assert kept_key(tab) is None


def test_a_key_in_a_tables_link_leaves_the_address_and_ends_with_sign_out(service, client, visit):
    game = HttpGame(client)
    tab = visit(link("play", game, service.key))
    tab.sees("#title", "Watching")
    expect(tab.page).to_have_url(f"{service.url}/play#game={game.id}")
    expect(tab("#replay")).to_have_attribute("href", f"{service.url}/replay#game={game.id}")

    tab.allow_failed_request("401")
    tab.page.goto(service.url + link("play", game, "wrong"))
    tab.sees("#closed", "check that your link was copied whole")
    tab.page.reload()
    tab.sees("#title", "Watching")

    visit("/").button("Sign out").click()
    tab.sees("#closed", "sign in on the home page")
    tab.page.reload()
    tab.sees("#closed", "sign in on the home page")
    assert kept_key(tab) is None


def test_a_page_offers_what_its_key_may_do_and_forgets_the_key_once_it_is_refused(service, client, visit):
    keys, game = api_keys(service), HttpGame(client)
    key = keys.create("default", ["read", "clock"])
    tab = visit(link("replay", game, key))
    tab.allow_failed_request("401")
    tab("#rule").click()
    expect(tab("#ruling [name=kind] option")).to_have_text(["Add a note", "Pause the game"])
    expect(tab("#seat-links")).to_be_hidden()

    tab.page.goto(f"{service.url}/#key=wrong")
    tab.sees("#notice", "was refused")
    tab.sees("#games", "Replay")
    tab.sees("#sign-out", "Sign out")

    keys.revoke(key)
    tab.button("Search").click()
    tab.sees("#sign-in", "API key")
    tab.sees("#notice", "revoked")
    assert "rummy-masked-key" not in stored(tab)


def test_a_game_that_is_purged_leaves_its_open_replay(service, client, visit):
    game = HttpGame(client, players=named("asha", "ben"))
    ok(game.rule("abort"))
    tab = visit(link("replay", game, service.key))
    tab.allow_failed_request("410")
    tab.sees("#seats", "asha")
    assert client.delete(game.path, headers=bearer(api_keys(service).create("default", ["purge"]))).status_code == 204
    tab.sees("#notice", "This game was purged")
    expect(tab("body")).not_to_contain_text("asha")
    expect(tab("#sign-in")).to_be_hidden()
