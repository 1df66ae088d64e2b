from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.http_game import WINNING_HAND, HttpGame, ok, refused
from tests.support.staging import types, won_by_seat


@pytest.fixture
def game(client):
    return HttpGame(client, stacked=[won_by_seat(0)])


def send_to(server, game, seat, move, **headers):
    return game.client.post(f"{server.url}{game.path}/moves", json=move, headers=game.headers(seat) | headers)


def batch(game, *moves, **headers):
    items = [
        {"game": game.id, "token": game.tokens["seats"][seat], "move": move, **dict(more)}
        for seat, move, *more in moves
    ]
    return ok(game.client.post("/v1/moves", json={"moves": items}, headers=headers))["results"]


def test_a_move_is_answered_with_the_new_view_and_its_events(game):
    reply = game.move(0, "draw_stock")
    [event] = reply.pop("events")
    assert (event["seq"], event["type"], event["actor"], event["secret"]["card"]) == (5, "card_drawn", "player", "TC")
    assert (reply["head"]["seq"], reply["head"]["hash"]) == (5, event["hash"])
    assert reply == game.view(0)


@pytest.mark.parametrize("typed", ["tc", "10C", " 10c ", "10♣", "10♣\ufe0f", "♣10"])
def test_a_card_is_read_as_people_type_it(game, typed):
    game.move(0, "draw_stock")
    assert game.move(0, "discard", card=typed)["round"]["discards"][-1] == "TC"


def test_declaring_with_a_card_that_is_not_held_is_refused_with_no_event_and_no_penalty(game):
    before = game.move(0, "draw_stock")
    melds = [WINNING_HAND[:5], WINNING_HAND[5:10], ["KS", "KD", "KH"]]
    assert refused(game.send(0, "declare", card="TC", melds=melds)) == (422, "card_not_in_hand")
    assert game.view(0) | {"events": before["events"]} == before


def test_each_conflict_has_its_own_code_and_appends_nothing(game):
    assert refused(game.send(1, "draw_stock")) == (409, "not_your_turn")
    assert refused(game.send(0, "discard", card="KS")) == (409, "wrong_phase")
    assert refused(game.send(0, "draw_stock", expected_turn=2)) == (409, "stale_turn")
    assert refused(game.send(0, "drop")) == (409, "drop_not_allowed")
    assert game.view()["version"] == 4
    ok(game.rule("abort"))
    assert refused(game.send(0, "draw_stock")) == (409, "game_over")


def test_a_draw_sent_twice_with_one_key_gets_the_same_reply_and_makes_one_event(game, second_api):
    first = game.send(0, "draw_stock", key="click")
    game.move(0, "discard", card="TC")
    game.draw_and_throw(1)
    again = send_to(second_api, game, 0, {"type": "draw_stock"}, **{"Idempotency-Key": "click"})
    assert again.content == first.content == game.send(0, "draw_stock", key="click").content
    assert game.view()["version"] == 8


def test_a_key_with_another_move_is_refused_but_a_refused_move_does_not_use_up_its_key(game):
    assert refused(game.send(0, "drop", key="k"))[0] == 409
    game.move(0, "draw_stock", key="k")
    assert refused(game.send(0, "discard", card="TC", key="k")) == (422, "idempotency_key_reused")


def test_a_key_belongs_to_its_seat_across_reissued_tokens_and_batches(game, client):
    first = game.move(0, "draw_stock", key="k")
    game.move(0, "discard", card="TC")
    assert game.move(1, "draw_stock", key="k")["you"] == 1
    old, game.tokens["seats"][0] = game.tokens["seats"][0], ok(client.post(f"{game.path}/seats/0/token"))["token"]
    assert refused(game.send(old, "draw_stock", key="k")) == (401, "unauthorized")
    assert game.move(0, "draw_stock", key="k") == first
    assert batch(game, (0, {"type": "draw_stock"}, ("idempotency_key", "k"))) == [{"status": 200, "body": first}]


def test_a_resent_declaration_settles_the_round_once(game):
    game.move(0, "draw_stock")
    first = game.move(0, "declare", card="TC", key="out")
    game.wait_for("playing")
    assert game.move(0, "declare", card="10c", key="out") == first
    assert refused(game.send(0, "declare", card="TC"))[0] == 409
    assert types(game.events()).count("round_scored") == 1
    assert ok(game.get("/scores"))["totals"] == [192, 128]


@pytest.mark.parametrize(
    ("other", "key", "statuses"),
    [("draw_discard", None, [200, 409]), ("draw_stock", None, [200, 409]), ("draw_stock", "k", [200, 200])],
)
def test_of_two_draws_sent_at_once_to_two_processes_one_happens(client, service, second_api, other, key, statuses):
    headers = {"Idempotency-Key": key} if key else {}
    with ThreadPoolExecutor(2) as pool:
        for _ in range(10):
            game = HttpGame(client)
            ok(client.get(f"{second_api.url}{game.path}"))
            moves = ((service, "draw_stock"), (second_api, other))
            sent = [pool.submit(send_to, server, game, 0, {"type": kind}, **headers) for server, kind in moves]
            assert sorted(each.result().status_code for each in sent) == statuses
            assert game.view()["version"] == 5


def test_a_process_never_refuses_a_move_on_the_word_of_its_cache(game, service, second_api):
    for turn, card in enumerate(["TC", "TD", "TS"]):
        ok(send_to(second_api, game, turn % 2, {"type": "draw_stock"}))
        ok(send_to(service, game, turn % 2, {"type": "discard", "card": card}))
    assert game.view()["turn"]["number"] == 4


def test_each_move_of_a_batch_is_judged_alone_and_in_order(game):
    results = batch(
        game,
        (0, {"type": "draw_stock"}),
        (1, {"type": "draw_stock"}),
        (0, {"type": "discard", "card": "1X"}),
        (0, {"type": "discard", "card": "TC"}, ("token", game.tokens["spectator"])),
        (0, {"type": "discard", "card": "TC"}, ("token", "nonsense")),
        (0, {"type": "discard", "card": "TC"}, ("game", "0" * 24)),
        (0, {"type": "discard", "card": "TC"}, ("colour", "red")),
        (0, {"type": "discard", "card": "TC"}),
        (1, {"type": "draw_discard"}),
    )
    assert [result["status"] for result in results] == [200, 409, 422, 403, 401, 404, 422, 200, 200]
    assert [player["hand"] is None for player in results[-1]["body"]["players"]] == [True, False]


def test_a_batch_cannot_move_in_another_apps_game(game, service):
    with service.client() as game.client:
        assert batch(game, (0, {"type": "draw_stock"}))[0]["status"] == 404


def test_a_batchs_own_key_covers_all_its_moves(game):
    moves, once = [(0, {"type": "draw_stock"}), (0, {"type": "discard", "card": "TC"})], {"Idempotency-Key": "b"}
    assert batch(game, *moves, **once) == batch(game, *moves, **once)
    assert game.view()["version"] == 6
    assert refused(game.client.post("/v1/moves", json={"moves": [{}]}, headers=once))[1] == "idempotency_key_reused"


def test_a_move_that_a_batch_refused_does_not_land_when_the_batch_is_repeated(game):
    moves = [(1, {"type": "draw_stock"}), (0, {"type": "draw_stock"}), (0, {"type": "discard", "card": "TC"})]
    first = batch(game, *moves, **{"Idempotency-Key": "b"})
    assert [result["status"] for result in first] == [409, 200, 200]
    assert batch(game, *moves, **{"Idempotency-Key": "b"}) == first
    assert game.view()["version"] == 6


def test_an_item_of_any_shape_spoils_only_itself(game):
    draw = {"game": game.id, "token": game.tokens["seats"][0], "move": {"type": "draw_stock"}}
    results = ok(game.client.post("/v1/moves", json={"moves": [None, 1.5, {**draw, "move": None}, draw]}))["results"]
    assert [result["status"] for result in results] == [422, 422, 422, 200]
