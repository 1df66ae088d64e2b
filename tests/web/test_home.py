import secrets
from datetime import datetime, timedelta, timezone

from playwright.sync_api import expect

from rummy.api.schemas.players import LeadList
from tests.support.apps import api_keys
from tests.support.http_game import HttpGame, ok
from tests.support.waiting import wait_until
from tests.web.staged import DEAL, fill, named, note_outage, run_out_the_clock
from tests.web.tab import MARKUP, PHONE


def test_the_printed_link_signs_in_and_one_click_starts_a_game_against_a_bot(service, client, visit):
    tab = visit(f"/#key={service.key}")
    titles = [variant["title"] for variant in ok(client.get("/v1/variants"))["variants"]]
    expect(tab("#quick strong")).to_have_text(titles)
    expect(tab.page).to_have_url(f"{service.url}/")

    def let_the_bot_deal(route):
        """Or it could move first, and declare."""
        body = route.request.post_data_json
        route.continue_(post_data=body | {"options": body["options"] | {"first_dealer": 1}})

    tab.page.route("**/v1/games", let_the_bot_deal)
    tab.button("Points Rummy").click()
    tab.sees("#status", "Your turn")
    assert not any(service.key in request.url or "rt_" in request.url for request in tab.requests)


def test_a_table_is_set_up_with_its_options_and_each_human_gets_a_link(service, client, visit):
    reference = secrets.token_hex(8)
    tab = visit("/", PHONE)
    tab.allow_failed_request("401")
    for typed, answer in (("ключ", "holds a character"), ("not-a-key", "unknown or revoked")):
        tab("#sign-in input").fill(typed)
        tab.button("Sign in").click()
        tab.sees("#notice", answer)
    tab("#sign-in input").fill(f' "Bearer {service.key}" ')
    tab.button("Sign in").click()

    tab("#variant").select_option("pool")
    tab("#reference").fill(reference)
    tab.page.get_by_label("Name of player 2").fill(MARKUP)
    tab.page.get_by_label("Who is player 2").select_option("Person")
    for _ in range(2):
        tab.button("Add a player").click()
    tab.page.get_by_label("Who is player 4").select_option("Hard bot")
    tab.button("Remove player 3").click()
    tab("#new-game summary").click()
    tab("[name='options.limit']").select_option("201")
    tab("[name='options.wait_for_ready']").check()
    tab.button("Start the game").click()
    expect(tab("#links li strong")).to_have_text(["guest", MARKUP, "Spectators"])
    tab.sees("#games", reference)
    assert tab.fits_its_width()

    [found] = ok(client.get("/v1/games", params={"reference": reference}))["games"]
    view = ok(client.get(f"/v1/games/{found['id']}"))
    assert [player["bot"] for player in view["players"]] == [None, None, "hard"]
    assert (view["status"], view["options"]["limit"], view["options"]["first_drop"]) == ("waiting", 201, 25)
    tab.page.goto(tab("#links a").nth(1).get_attribute("href"))
    tab.sees("[data-seat='1']", "You")


def test_games_are_found_by_player_status_and_reference_and_open_with_the_kept_key(service, client, visit):
    player = secrets.token_hex(8)
    games = [HttpGame(client, players=[{"id": player}, {"id": "b"}], reference=f"{player}-{n}") for n in range(16)]
    games[3].rule("abort")
    tab = visit(f"/#key={service.key}")

    def search(**fields):
        for name in ("player", "reference"):
            tab(f"#search [name={name}]").fill(fields.get(name, ""))
        tab("#search [name=status]").select_option(fields.get("status", ""))
        tab.button("Search").click()

    search(player=f" {player} ")
    tab.button("Show more").click()
    expect(tab("#games li")).to_have_count(16)
    search(reference=f"{player}-7")
    expect(tab("#games li")).to_have_count(1)
    search(player=player, status="aborted")
    tab.sees("#games", f"{player}-3")

    tab.page.get_by_role("link", name="Replay").click()
    tab.sees("#outcome", "aborted")
    assert service.key not in tab.page.url


def test_the_set_up_form_keeps_shared_options_names_a_bad_field_and_makes_one_game(service, client, visit):
    reference = secrets.token_hex(8)
    tab = visit(f"/#key={service.key}")
    tab.allow_failed_request("422")
    tab("#new-game summary").click()
    fill(tab, "#new-game", variant="Deals Rummy", reference=reference)
    fill(tab, "#new-game", **{"options.turn_seconds": "900", "players.1.id": "x" * 65})
    tab("#variant").select_option("pool")
    tab.button("Start the game").click()
    tab.sees("#new-game .error", "Name of player 2: ")
    expect(tab("[aria-invalid]")).to_have_attribute("name", "players.1.id")

    fill(tab, "#new-game", **{"players.1.id": "bot"})
    for _ in range(2):
        with tab.page.expect_request(lambda request: request.method == "POST"):
            tab.button("Start the game").click()
        expect(tab("[aria-busy]")).to_have_count(0)
        tab.sees("#games", reference)
    [game] = ok(client.get("/v1/games", params={"reference": reference}))["games"]
    assert ok(client.get(f"/v1/games/{game['id']}"))["options"]["turn_seconds"] == 900
    expect(tab("#new-game .error")).to_be_hidden()

    tab.page.reload()
    tab("#games li").filter(has_text=reference).get_by_role("button", name="Manage").click()
    tab.button("New link for guest").click()
    token = tab("#reissue a").get_attribute("href").partition("token=")[2]
    with service.client(token) as seat:
        assert ok(seat.get(f"/v1/games/{game['id']}"))["you"] == 0


def test_games_are_found_by_id_variant_and_day_in_either_zone_and_rows_mark_incidents(service, visit):
    key = api_keys(service).create(f"app-{secrets.token_hex(4)}", "operator")
    with service.client(key) as client:
        missed = HttpGame(client, "pool", turn_seconds=600, pause_when_idle=True)
        game = HttpGame(client, "deals", named("asha", "ben"), stacked=[DEAL], turn_seconds=600)
        note_outage(service, game)
        game.draw_and_throw(0)
        game.move(1, "draw_stock")
        game.move(1, "declare", card="JD")
        ok(game.rule("note"))
        for _ in range(2):
            run_out_the_clock(service, missed)
    began = datetime.fromisoformat(game.created["created_at"])
    # Whichever of these is on another day than UTC is.
    zone, hours = ("Pacific/Kiritimati", 14) if began.hour >= 11 else ("Etc/GMT+12", -12)
    local = began.astimezone(timezone(timedelta(hours=hours)))
    tab = visit(f"/#key={key}")
    expect(tab("#games li")).to_have_count(2)
    tab.page.context.new_cdp_session(tab.page).send("Emulation.setTimezoneOverride", {"timezoneId": zone})
    tab.page.reload()
    expect(tab("#games li").last.locator(".badge")).to_have_text(["Paused", "2 missed turns"])

    def search(found, **fields):
        fill(tab, "#search", **fields)
        tab.button("Search").click()
        tab.sees("#found", found)

    search("Showing 1 game.", variant="Deals Rummy")
    expect(tab("#games .incident")).to_have_text(["1 wrong declaration", "1 ruling", "1 outage"])
    tab.sees("#games time", f"{local:%H:%M:%S} GMT{hours:+} ({began:%Y-%m-%d %H:%M:%S} UTC)")
    search("Showing 1 game, begun from", since=f"{local:%F}", until=f"{local:%F}")
    search("No games found", zone="UTC")
    search(f"Showing 1 game, begun from {began:%F} 00:00:00 UTC", since=f"{began:%F}", until=f"{began:%F}")
    search("1 game with that id", id=f" {service.url}/replay#game={missed.id.upper()}&at=3 ")
    tab.sees("#games", "Pool")
    search("No games found with that id", id="nonsense")


def test_an_auditor_is_offered_no_change_and_an_error_clears_when_the_connection_returns(service, visit):
    app, keys = f"app-{secrets.token_hex(4)}", api_keys(service)
    with service.client(keys.create(app, "operator")) as client:
        HttpGame(client)
    tab = visit(f"/#key={keys.create(app, 'auditor')}")
    tab.allow_failed_request("ERR_INTERNET_DISCONNECTED")
    expect(tab("#games .opens > *")).to_have_text(["Watch", "Replay"])
    expect(tab("#new-game:visible, #quick:visible")).to_have_count(0)

    def loses_and_regains_the_connection(button, alert):
        tab.page.context.set_offline(True)
        tab.button(button).click()
        tab.sees(alert, "cannot be reached")
        tab.page.context.set_offline(False)
        expect(tab(alert)).to_be_empty()

    loses_and_regains_the_connection("Search", "#search .error")
    tab.page.get_by_role("link", name="Replay").click()
    tab.sees("#caption", "Event 4 of 4")
    expect(tab("#acts")).to_be_hidden()
    loses_and_regains_the_connection("Previous event", "#notice")
    tab.sees("#caption", "Event 3 of 4")


def test_a_players_page_has_tallies_games_and_leads_that_open_at_their_events(service, client, visit):
    player = f"../{secrets.token_hex(4)} &+{MARKUP}"
    game = HttpGame(client, "gin", named(player, "ben"))  # In Points, leaving with a good hand would be a lead.
    game.move(1, "leave")
    wait_until(lambda: client.get("/v1/players", params={"id": player}).json().get("games"), what="the tally")
    # A real lead takes dozens of games, so the reply is given here.
    event = {"game": game.id, "seq": 3, "at": game.created["created_at"]}
    sign = {"sign": "feeding", "kind": "useful_discard", "giver": "ben", "receiver": player, "events": [event]}
    sign |= {"chances": 98, "seen": 57, "expected": 23.5}
    leads = {
        "notice": "No verdict.",
        "leads": [{"players": ["ben", player], "score": 6.4, "games": 61, "signs": [sign]}],
    }
    assert LeadList().dump(leads) == leads

    tab = visit(f"/#key={service.key}")
    tab("#games").get_by_role("link", name=player).click()
    tab.sees("#name", player)
    tab.sees("#tallies", "Gin")
    assert tab.rows("#tallies").then(lambda rows: rows[:2]) == [["Games finished", "1"], ["Games won", "1"]]
    expect(tab("#games li")).to_have_count(1)
    tab.sees("#leads", "no lead")

    tab.page.route("**/v1/leads?*", lambda route: route.fulfill(json=leads))
    tab.page.reload()
    tab.sees("#leads", "Useful discard in 57 of 98 chances, where 23.5 would be usual.")
    tab("#leads .events a").click()
    tab.sees("#caption", "Event 3 of")

    tab.allow_failed_request("404")
    tab.page.unroute("**/v1/leads?*")
    tab.page.goto(f"{service.url}/player#id={secrets.token_hex(8)}")
    tab.sees("#tallies", "No ended game")
