"""Refused moves, and the declarations among them."""

from rummy.store.attempts import MAX_FOR_A_SEAT
from tests.support.http_game import LOSING_HAND, WINNING_HAND, HttpGame, ok, refused
from tests.support.staging import staged, won_by_seat


def attempts(game, who=None, **query):
    return ok(game.get("/attempts", who, **query))["attempts"]


def declarations(game, who=None):
    return ok(game.get("/declarations", who))["declarations"]


def falsely_declared(client):
    """Seat 0 tried to go out on 5S 6S KD, when throwing KD instead of 7S would have done."""
    hands = staged("5S 6S KD", "2C 8D QH", "4C 9D JH", stock="7S")
    game = HttpGame(client, "three_thirteen", 3, stacked=[hands])
    game.move(0, "draw_stock")
    assert refused(game.send(0, "declare", card="7S", melds=[["5S", "6S", "KD"]])) == (422, "invalid_declaration")
    return game


def test_in_a_live_round_a_refused_move_shows_its_cards_to_its_own_seat_alone(client):
    game = falsely_declared(client)
    [own], [keys] = attempts(game, 0), attempts(game)
    assert own["move"] == {"type": "declare", "card": "7S", "melds": [["5S", "6S", "KD"]]}
    assert "5S 6S KD is not a meld" in own["detail"]
    assert keys == own | {"move": None, "detail": None}
    assert attempts(game, 1) == []
    assert refused(game.get("/attempts", 1, seat=0)) == (403, "forbidden")
    assert refused(game.get("/attempts", "spectator")) == (403, "forbidden")


def test_a_false_declaration_shows_nobody_anything_while_its_round_is_played(client):
    game = falsely_declared(client)
    assert declarations(game, 1) == declarations(game, "spectator") == []
    [own], [keys] = declarations(game, 0), declarations(game)
    assert (own["seq"], own["version"], own["verdict"], own["could_have_won"]) == (None, 6, "refused", True)
    assert (own["card"], own["best"]["discard"], own["melds"][0]["kind"]) == ("7S", "KD", "invalid")
    assert {name for name, value in keys.items() if value not in (None, [])} == {
        *("version", "at", "round", "seat", "player", "wilds", "verdict")
    }


def test_a_refused_move_opens_to_keys_with_its_round_and_to_seats_with_the_end(client):
    game = falsely_declared(client)
    game.move(0, "declare", card="KD")
    game.draw_and_throw(1)
    game.draw_and_throw(2)
    game.wait_for("playing")
    assert attempts(game) == attempts(game, 0)
    assert declarations(game) == declarations(game, 0)
    assert [each["verdict"] for each in declarations(game, 1)] == ["valid"]

    ok(game.rule("abort"))
    assert attempts(game, 1) == attempts(game, 1, seat=0) == attempts(game, 0)
    assert [each["verdict"] for each in declarations(game, 1)] == ["refused", "valid"]
    assert [each["verdict"] for each in declarations(game, "spectator")] == ["valid"]


def test_a_wrong_declaration_is_public_but_its_melds_are_not(client):
    game = HttpGame(client, players=3, decks=4, stacked=[won_by_seat(1, 3)])
    game.move(0, "draw_stock")
    game.move(0, "declare", card="TC")
    [own] = declarations(game, 0)
    assert (own["verdict"], own["melds_sent"], own["could_have_won"]) == ("wrong", False, False)
    assert sorted(own["loose"] + [card for meld in own["melds"] for card in meld["cards"]]) == sorted(LOSING_HAND)
    hidden = {"melds": None, "melds_sent": None, "loose": [], "reasons": [], "could_have_won": None, "best": None}
    for who in (1, None, "spectator"):
        assert declarations(game, who) == [own | hidden]


def test_a_declaration_that_is_not_the_hand_is_listed_with_what_the_player_was_told(client):
    game = HttpGame(client, stacked=[won_by_seat(0)])
    game.send(0, "declare", card="KS")
    game.move(0, "draw_stock")
    details = [
        game.send(0, "declare", card="TC", melds=[WINNING_HAND[:5]]).json()["detail"],
        game.send(0, "declare", card="TC", melds=[["JK"] * 14] * 14).json()["detail"],
        game.send(0, "declare", card="JK").json()["detail"],
    ]
    listed = declarations(game, 0)
    assert [each["reasons"] for each in listed] == [[detail] for detail in details]
    assert all(each["could_have_won"] for each in listed)


def test_one_seat_cannot_flush_out_anothers_refused_moves(client):
    game = HttpGame(client)
    game.send(0, "discard", card="AS")
    flood = [{"game": game.id, "token": game.tokens["seats"][1], "move": {"type": "draw_stock"}}] * 70
    for _ in range(3):
        ok(client.post("/v1/moves", json={"moves": flood}))
    assert [attempt["seat"] for attempt in attempts(game)] == [0] + [1] * MAX_FOR_A_SEAT
