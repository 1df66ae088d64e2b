"""Gin over HTTP, in batches and on sockets, with what support and a wallet then read of it."""

import pytest

from tests.support.gin import DEFENDER, GIN, KNOCKER, deal
from tests.support.http_game import HttpGame, ok, refused
from tests.support.ledgers import entries_once_there_are
from tests.support.seeded_game import SeededGame
from tests.support.socket_client import Socket
from tests.support.waiting import wait_until
from tests.support.wallet import Wallet


def drawn(client, *deals, **options):
    game = HttpGame(client, "gin", stacked=list(deals) or [deal()], **options)
    game.move(0, "pass")
    game.move(1, "pass")
    game.move(0, "draw_stock")
    return game


def test_a_knock_is_scored_and_told_with_its_melds_lay_offs_and_each_bonus(client):
    game = drawn(client, target=3)
    game.move(0, "knock", card="k♦")
    game.wait_for("finished")
    sheet = ok(game.get("/scores", "spectator"))
    knocker, defender = sheet["rounds"][0]["players"]
    assert (knocker["change"], defender["counted"]) == (3, [{"card": "8D", "points": 8}])
    assert [each["card"] for each in defender["laid_off"]] == ["4S", "5S", "7S"]
    assert ([bonus["kind"] for bonus in sheet["bonuses"]], sheet["totals"]) == (["game", "shutout", "box"], [228, 0])
    told = game.get("/transcript", "spectator").text
    for words in (
        "A knock needs deadwood of 10 or less.",
        "p1 passes the first discard.",
        "p0 discards KD and knocks with AS 2S 3S (pure sequence), 7H 7D 7C (set), 9C TC JC (pure sequence).",
        "p0 knocked: deadwood 5, scores 3, total 3.",
        "Laid off: 4S on AS 2S 3S, 5S on AS 2S 3S, 7S on 7H 7D 7C. Deadwood: 8D 8 = 8.",
        "p0 wins. The game bonus gives p0 100. The shutout bonus gives p0 100. The box bonus gives p0 25.",
    ):
        assert words in told


def test_gin_is_played_in_a_batch_and_on_a_socket(service, client):
    game = HttpGame(client, "gin", stacked=[deal(GIN, stock="8C")], rounds=1)
    sent = [(0, "pass"), (1, "drop"), (1, "pass"), (0, "draw_stock")]
    moves = [{"game": game.id, "token": game.tokens["seats"][seat], "move": {"type": kind}} for seat, kind in sent]
    results = ok(client.post("/v1/moves", json={"moves": moves}))["results"]
    assert [result["status"] for result in results] == [200, 409, 200, 200]
    with Socket(service, game, game.tokens["seats"][0]) as socket:
        assert socket.send("knock", card="AS", melds=[])["body"]["code"] == "invalid_knock"
        assert socket.move("knock")["events"][0]["data"]["card"] is None
    assert [player["total"] for player in game.wait_for("finished")["players"]] == [24 + 31 + 25, 0]


def test_a_refused_knock_shows_nothing_until_its_round_is_scored_and_is_then_explained(client):
    game = drawn(client, rounds=1)
    version = game.view()["version"]
    assert refused(game.send(0, "knock")) == (422, "invalid_knock")
    assert refused(game.send(0, "knock", card="KD", melds=[["AS", "2S", "3S"]])) == (422, "invalid_knock")
    assert (game.view()["version"], ok(game.get("/declarations", 1))["declarations"]) == (version, [])
    assert [each["melds"] for each in ok(game.get("/declarations"))["declarations"]] == [None, None]
    assert "5D" not in str([each["detail"] for each in ok(game.get("/attempts"))["attempts"]])

    game.move(0, "knock", card="KD")
    game.wait_for("finished")
    big_gin, as_sent, knock = ok(game.get("/declarations"))["declarations"]
    assert (big_gin["card"], big_gin["loose"], big_gin["melds_sent"]) == (None, ["5D", "KD"], False)
    assert as_sent["reasons"] == ["The deadwood is 55, and a knock needs 10 or less."]
    assert (as_sent["could_have_won"], as_sent["best"]["discard"], as_sent["best"]["points"]) == (True, "KD", 5)
    assert (knock["verdict"], knock["card"], knock["loose"]) == ("valid", "KD", ["5D"])


def test_a_move_of_another_game_is_refused_as_such_and_appends_nothing(client):
    for game, kind in [(drawn(client), "declare"), (HttpGame(client, "pool"), "knock")]:
        version, response = game.view()["version"], game.send(0, kind, card="KD")
        assert (refused(response), game.view()["version"]) == ((409, "move_not_offered"), version)
        assert "another game" in response.json()["detail"]


@pytest.mark.parametrize(
    ("variant", "more", "said"),
    [
        ("gin", {"options": {"decks": 2}}, "options.decks: Unknown option. This variant does not have it"),
        ("pool", {"options": {"oklahoma": True}}, "options.oklahoma: Unknown option. This variant does not have it"),
        ("three_thirteen", {"options": {"rounds": 12}}, "from 1 to 11"),
        ("gin", {"stacked_rounds": [{"cut": "2D"}]}, "No card is cut"),
        ("gin", {"stacked_rounds": [{"discard": "JK"}]}, "the pack holds 0"),
        ("gin", {"stacked_rounds": [{"hands": [[*GIN.split(), "KD"]]}]}, "deals 10 cards"),
    ],
)
def test_an_option_or_a_staged_card_of_another_game_is_refused(client, variant, more, said):
    response = client.post("/v1/games", json={"variant": variant, "players": [{"id": "a"}, {"id": "b"}], **more})
    assert (refused(response), said in response.json()["detail"]) == ((422, "invalid_request"), True), response.text


@pytest.mark.parametrize(
    ("cards", "more", "answer"),
    [
        (KNOCKER, {}, (5, True, None)),
        (KNOCKER, {"options": {"knock_limit": 4}}, (5, False, None)),
        (DEFENDER, {}, (24, False, None)),
        ("AS 2S 3S", {}, (0, False, None)),
        (f"{KNOCKER} AD", {}, (6, False, None)),
        (f"{KNOCKER} KD", {"discard": True}, (5, True, "KD")),
        (f"{KNOCKER} KD", {"discard": True, "just_taken": "k♦"}, (10, True, "5D")),
        (f"{GIN} 8C", {"discard": True, "just_taken": None}, (0, True, None)),
    ],
)
def test_a_hand_is_judged_for_its_deadwood_a_knock_and_the_best_discard(client, cards, more, answer):
    hand = ok(client.post("/v1/hands/evaluate", json={"variant": "gin", "cards": cards.split(), **more}))
    assert (hand["points"], hand["can_declare"], hand["discard"]) == answer
    assert bool(hand["reasons"]) != hand["can_declare"]


@pytest.mark.parametrize(
    ("hand", "field"),
    [
        ({"just_taken": "AS"}, "just_taken"),
        ({"just_taken": "KD", "discard": True}, "just_taken"),
        ({"just_taken": "AS", "discard": True, "cards": ["AS"]}, "just_taken"),
        ({"just_taken": "AS", "discard": True, "variant": "pool"}, "just_taken"),
        ({"cards": ["AS", "AS"]}, "cards"),
        ({"cards": ["JK"]}, "cards"),
        ({"wild_rank": "2"}, "wild_rank"),
    ],
)
def test_a_hand_that_gin_could_not_have_is_refused_by_field(client, hand, field):
    response = client.post("/v1/hands/evaluate", json={"variant": "gin", "cards": KNOCKER.split(), **hand})
    assert (refused(response), response.json()["errors"][0]["field"]) == ((422, "invalid_request"), field)


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({"target": 250, "knock_limit": 7, "gin_bonus": 20}, ["250 points", "7 or less", "Gin scores 20"], "seconds"),
        ({"oklahoma": True, "turn_seconds": 45}, ["an ace allows only gin", "45 seconds"], "10 or less"),
    ],
)
def test_how_to_play_follows_the_games_options(client, options, said, unsaid):
    text = HttpGame(client, "gin", **options).get("/how-to-play", "spectator").text
    assert ([words for words in said if words not in text], unsaid in text) == ([], False)


def test_a_bot_takes_over_a_paused_game_just_after_a_discard_was_taken(client):
    game = HttpGame(client, "gin", stacked=[deal()], turn_seconds=600, rounds=1)
    game.move(0, "draw_discard")
    ok(game.rule("pause"))
    assert refused(game.send(0, "knock", card="5D")) == (409, "game_paused")
    ok(game.rule("substitute", seat=0, player={"id": "p0", "bot": "easy"}))
    ok(game.rule("resume"))
    assert game.play_out()["status"] == "finished"
    assert ok(game.get("/verification"))["valid"]


def test_a_game_reaches_the_lists_the_ledger_the_tallies_and_the_wallet(service, client):
    game = SeededGame(service, client, "gin", target=30)
    end = game.play_out()
    [winner] = (f"p{seat}" for seat in end["winners"])
    assert [each["result"] for each in ok(client.get("/v1/games?variant=gin"))["games"]] == [end["result"]]
    assert entries_once_there_are(client, 2)[1]["result"] == end["result"]
    board = wait_until(lambda: ok(client.get("/v1/leaderboard?variant=gin"))["players"])
    assert [(row["id"] == winner, row["wins"]) for row in board] == [(True, 1), (False, 0)]
    wallet = Wallet()
    wallet.follow(client)
    assert wallet.balances[winner] == -min(wallet.balances.values()) > 0
