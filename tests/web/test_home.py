import secrets

from playwright.sync_api import expect

from tests.support.http_game import HttpGame, ok
from tests.web.tab import MARKUP, PHONE


def test_the_printed_link_signs_in_and_one_click_starts_a_game_against_a_bot(service, client, visit):
    tab = visit(f"/#key={service.key}")
    titles = [variant["title"] for variant in ok(client.get("/v1/variants"))["variants"]]
    expect(tab("#quick strong")).to_have_text(titles)
    assert tab.page.url == f"{service.url}/"

    tab.button("Points Rummy").click()
    tab.sees("#status", "Your turn")
    tab("#stock").click()
    tab.sees("#status", "discard a card")
    tab("#hand .card").last.click()
    tab("#discard").click()
    tab.sees("#activity", "bot-1 ")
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
    tab.page.get_by_label("Id of seat 1").fill(MARKUP)
    tab.page.get_by_label("Who plays seat 1").select_option("Human")
    tab.button("Add a player").click()
    tab.page.get_by_label("Who plays seat 3").select_option("Hard bot")
    tab.button("Remove seat 2").click()
    tab("summary").click()
    tab("[name=limit]").select_option("201")
    tab("[name=wait_for_ready]").check()
    tab.button("Start the game").click()
    expect(tab("#links li strong")).to_have_text(["guest", MARKUP, "Spectators"])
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
        with tab.page.expect_response(lambda response: player in response.url):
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
