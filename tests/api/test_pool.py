"""Pool's rejoin and split on a running service, from the moves to the wallet."""

from secrets import token_hex

from tests.support.http_game import HttpGame, ok, refused
from tests.support.waiting import wait_until
from tests.support.wallet import Wallet


def test_a_rejoin_and_a_split_reach_the_lists_the_sheet_the_transcript_and_the_wallet(client):
    ids = [token_hex(8) for _ in range(3)]
    options = {"rejoins": 1, "rejoin_seconds": 600, "split": True, "max_points": 101}
    game = HttpGame(client, "pool", [{"id": id} for id in ids], turn_seconds=600, time_bank_seconds=90, **options)
    told = " ".join(section["text"] for section in ok(game.get("/how-to-play"))["sections"])
    assert all(said in told for said in ("none of them above 79", "split the pot", "holds 90 seconds"))

    hand = game.move(0, "draw_stock")["players"][0]["hand"]
    game.move(0, "declare", card=hand[0], melds=[[card] for card in hand[1:]])
    game.move(1, "drop")
    assert game.wait_for("waiting")["waiting_on"] == [0]
    assert [row["id"] for row in ok(client.get("/v1/games", params={"waiting_on": ids[0]}))["games"]] == [game.id]
    assert refused(game.send(1, "rejoin")) == (409, "wrong_phase")
    assert game.move(0, "rejoin")["players"][0]["total"] == 21
    assert ok(client.get("/v1/games", params={"waiting_on": ids[0]}))["games"] == []

    for seat in range(3):
        result = game.move(seat, "offer_split")["result"]
    assert result["reason"] == "split"
    assert [(seat["entries"], seat["shares"]) for seat in result["standings"]] == [(2, 4), (1, 5), (1, 6)]
    assert [rejoin["change"] for rejoin in ok(game.get("/scores"))["rejoins"]] == [-80]
    assert f"split the pot. Shares: {ids[0]} 4, {ids[1]} 5 and {ids[2]} 6." in game.get("/transcript").text

    wallet = Wallet()
    wait_until(lambda: wallet.follow(client) and ids[0] in wallet.balances)
    assert [wallet.balances[id] for id in ids] == [533 - 1000, 666 - 500, 801 - 500]


def test_a_move_or_an_option_that_the_game_lacks_is_refused_and_appends_nothing(client):
    game = HttpGame(client, "pool")
    for move in ("rejoin", "pass", "offer_split"):
        assert refused(game.send(0, move)) == (409, "move_not_offered")
    assert game.view()["version"] == game.created["version"]

    players = [{"id": "a"}, {"id": "b"}]
    for name, value in {
        "rejoins": -1,
        "rejoin_seconds": 0,
        "split": 1,
        "on_misses": [],
        "time_bank_seconds": 5,
    }.items():
        reply = client.post("/v1/games", json={"variant": "pool", "players": players, "options": {name: value}})
        assert (reply.status_code, reply.json()["errors"][0]["field"]) == (422, f"options.{name}")
