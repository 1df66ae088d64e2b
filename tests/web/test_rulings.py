from playwright.sync_api import expect

from tests.support.http_game import HttpGame, ok
from tests.web.staged import confirm, disputed_game, fill, named, preview
from tests.web.tab import MARKUP, PHONE, link


def test_an_adjustment_is_previewed_counts_once_when_its_answer_is_lost_and_a_void_ends_it(service, client, visit):
    game = disputed_game(client, other="ben")
    tab = visit(link("replay", game, service.key), PHONE)
    tab.allow_failed_request("(422|ERR_FAILED)")
    preview(tab, "Adjust a total", seat="ben", amount="120", from_seat="ben")
    tab.sees("#ruling .error", "Taken from: ")
    fill(tab, "#ruling", from_seat="asha")
    tab.button("Preview").click()
    tab.sees("#preview", "This changes who won. ben won the game.")
    assert tab.rows("#preview tbody") == [["asha", "267", "\N{MINUS SIGN}120", "147"], ["ben", "53", "+120", "173"]]
    tab("#confirm-ruling").dispatch_event("click", {"detail": 2})
    expect(tab("[aria-busy]")).to_have_count(0)
    assert game.view()["version"] == 19

    ok(game.rule("adjust", "A colleague.", seat=1, amount=1, from_seat=0))
    tab.button("Confirm the ruling").click()
    tab.sees("#ruling .error", "has changed since the preview")
    tab.sees("#preview", "174")

    tab.page.route("**/rulings", lambda route: (route.fetch(), route.abort()))
    tab.button("Confirm the ruling").click()
    tab.sees("#ruling .error", "may have been made")
    tab.page.unroute("**/rulings")
    confirm(tab)
    expect(tab("#sheet tfoot td")).to_have_text(["146", "174"])
    tab.sees("#outcome", "ben won the game.")
    tab.sees("#remarks", "A ruling changed the winner: as played, asha had won.")
    tab.sees("#rulings", MARKUP)

    preview(tab, "Void the game")
    tab.sees("#preview", "void, with no winner")
    fill(tab, "#ruling", reason="Another reason.")
    expect(tab("#confirm-ruling")).to_be_hidden()
    tab.button("Preview").click()
    confirm(tab)
    tab.sees("#outcome", "void")
    assert tab.rows("#sheet tbody").then(lambda rows: rows[-1:]) == [["Declared void"]]
    assert game.view()["version"] == 22


def test_every_ruling_on_a_live_game_is_made_by_name_and_a_seat_gets_a_new_link(service, client, visit):
    game = HttpGame(client, "pool", named("asha", "ben", "cy"), turn_seconds=600)
    tab = visit(link("replay", game, service.key))
    tab("#rule").click()
    tab.sees("#ruling [name=kind]", "Pause the game")
    expect(tab("#ruling [name=kind]")).not_to_contain_text("Resume")
    tab.button("Cancel").click()
    for kind, fields, foreseen in [
        ("Add a note", {"seat": "ben"}, "will go on"),
        ("Adjust a total", {"seat": "cy", "amount": "-5"}, "\N{MINUS SIGN}5"),
        ("Extend the turn", {"seconds": "60"}, "The turn will end at"),
        ("Pause the game", {}, "will be paused"),
        ("Resume the game", {}, "will go on"),
        ("Remove a player", {"seat": "cy"}, "cy · Removed"),
        ("Substitute a player", {"seat": "ben", "player.id": "dev", "player.bot": "Human"}, "dev takes over from ben"),
    ]:
        preview(tab, kind, **fields)
        tab.sees("#preview", foreseen)
        confirm(tab)

    tab.button("New link for asha").click()
    expect(tab("#reissue a")).to_have_count(2)
    tokens = [each.get_attribute("href").partition("token=")[2] for each in tab("#reissue a").all()]
    assert [game.view(token)["you"] for token in tokens] == [0, 1]
    assert game.get("", 0).status_code == 401
    tab.button("Close").click()

    preview(tab, "Abort the game")
    confirm(tab)
    tab.sees("#outcome", "aborted")
    made = ok(game.get("/scores"))["rulings"]
    assert [each["kind"] for each in made] == "note adjust extend pause resume remove substitute abort".split()
    assert [each["seat"] for each in made if each["kind"] in ("note", "adjust", "remove")] == [1, 2, 2]


def test_a_player_who_left_with_the_best_total_is_said_to_be_unable_to_win(service, client, visit):
    game = HttpGame(client, "points", named("asha", "ben"))
    game.move(0, "leave")
    game.wait_for("finished")
    tab = visit(link("replay", game, service.key))
    preview(tab, "Adjust a total", seat="asha", amount="100", from_seat="ben")
    tab.sees("#preview", "ben won the game. asha is out of the game (left), and cannot win with any total.")
    confirm(tab)
    expect(tab("#sheet tfoot td")).to_have_text(["20", "\N{MINUS SIGN}20"])
    tab.sees("#remarks", "asha is out of the game (left)")
