"""What the service says so that a client needs no rules: what is wild, what a drop would do, and who held a seat."""

import pytest

from tests.support.http_game import LOSING_HAND, WINNING_HAND, HttpGame, ok
from tests.support.waiting import wait_until


@pytest.mark.parametrize(
    ("variant", "options", "wilds"),
    [
        ("points", {"stacked": [{"cut": "7D"}]}, ["7", "joker"]),
        ("points", {"stacked": [{"cut": "JK"}]}, ["A", "joker"]),
        ("points", {"wild_joker": False}, ["joker"]),
        ("three_thirteen", {"jokers_per_deck": 0, "players": 3}, ["3"]),
        ("gin", {}, []),
    ],
)
def test_the_view_says_what_is_wild(client, variant, options, wilds):
    assert HttpGame(client, variant, **options).view(0)["round"]["wilds"] == wilds


@pytest.mark.parametrize(
    ("total", "by_drop", "by_wrong_declaration"),
    [(20, False, False), (21, False, True), (80, False, True), (81, True, True)],
)
def test_the_view_says_which_penalties_would_eliminate(client, total, by_drop, by_wrong_declaration):
    game = HttpGame(client, "pool", 3)
    ok(game.rule("adjust", seat=0, amount=total))

    view = game.view(0)

    assert view["elimination_total"] == 101
    assert (view["drop_eliminates"], view["wrong_declaration_eliminates"]) == (by_drop, by_wrong_declaration)
    for seat in (0, 1):
        game.move(seat, "drop")
    [scored] = wait_until(lambda: ok(game.get("/scores"))["rounds"], what="the score")
    assert scored["eliminated"] == ([0] if by_drop else [])


def test_a_round_stays_with_whoever_played_it(client):
    game = HttpGame(client, stacked=[{"hands": [WINNING_HAND, LOSING_HAND], "cut": "2D", "stock": ["QD"]}])
    game.move(0, "draw_stock")
    game.move(0, "declare", card="QD")
    wait_until(lambda: game.view()["round"]["number"] == 2, what="the second deal")

    after = ok(game.rule("substitute", seat=0, player={"id": "cy"}))

    [first] = ok(game.get("/scores"))["rounds"]
    assert ([hand["id"] for hand in first["players"]], first["wilds"]) == (["p0", "p1"], ["2", "joker"])
    substitution = after["events"][0]["seq"]
    assert [each["former"] for each in after["players"]] == [[{"id": "p0", "bot": None, "until": substitution}], []]
    assert after["elimination_total"] is None


def test_only_the_token_that_a_stand_in_took_over_from_is_told_so(client):
    game = HttpGame(client)
    latest = ok(client.post(f"{game.path}/seats/1/token"))["token"]

    def told(who):
        return ok(game.get("", who), 401).get("stand_in")

    after = ok(game.rule("substitute", seat=1, player={"id": "p1", "bot": "easy"}))
    assert [each["stand_in"] for each in after["players"]] == [False, True]
    assert (told(latest), told(1)) == ("playing", None)

    handed_back = ok(game.rule("substitute", seat=1, player={"id": "p1"}))["token"]
    assert told(latest) is None

    ok(game.rule("substitute", seat=1, player={"id": "p1", "bot": "easy"}))
    ok(game.rule("abort"))
    assert told(handed_back) == "finished"
