import pytest

from tests.support.http_game import HttpGame, bearer, ok, refused
from tests.support.staging import won_by_seat
from tests.support.waiting import wait_until

NEW_GAME = {
    "variant": "deals",
    "players": [{"id": "asha"}, {"id": "b2", "bot": "hard"}],
    "options": {"first_dealer": 1},
}


def test_a_new_game_is_dealt_and_comes_with_a_token_for_each_human(client):
    response = client.post("/v1/games", json={**NEW_GAME, "reference": "table-17"})
    game = ok(response, 201)
    assert response.headers["Location"] == f"/v1/games/{game['id']}"
    assert (game["status"], game["version"], game["reference"], game["you"]) == ("playing", 4, "table-17", None)
    assert (game["options"]["starting_chips"], game["options"]["turn_seconds"]) == (160, None)
    assert [player["hand"] for player in game["players"]] == [None, None]
    assert game["tokens"]["seats"][1] is None
    mine = ok(client.get(response.headers["Location"], headers=bearer(game["tokens"]["seats"][0])))
    assert (len(mine["players"][0]["hand"]), mine["players"][1]["hand"]) == (13, None)
    assert mine["legal_moves"] == ["draw_stock", "draw_discard", "leave"]


def test_variant_names_ignore_case_and_take_dashes(client):
    assert HttpGame(client, "Three-Thirteen", 3).created["variant"] == "three_thirteen"


def test_a_repeated_create_gives_the_same_game_on_any_process(client, second_api):
    once = {"Idempotency-Key": "table 17"}
    first = ok(client.post("/v1/games", json=NEW_GAME, headers=once), 201)
    ok(client.post(f"/v1/games/{first['id']}/seats/0/token"))
    assert ok(client.post(f"{second_api.url}/v1/games", json=NEW_GAME, headers=once), 201) == first
    assert len(ok(client.get("/v1/games"))["games"]) == 1
    other = client.post("/v1/games", json={**NEW_GAME, "reference": "x"}, headers=once)
    assert refused(other) == (422, "idempotency_key_reused")


def test_an_idempotency_key_belongs_to_its_caller(client, service):
    once = {"Idempotency-Key": "shared"}
    with service.client() as other:
        ids = {ok(each.post("/v1/games", json=NEW_GAME, headers=once), 201)["id"] for each in (client, other)}
    assert len(ids) == 2


def test_only_a_sandbox_takes_stacked_rounds(client, second_api):
    stacked = {**NEW_GAME, "stacked_rounds": [{"discard": "4♣"}]}
    game = ok(client.post("/v1/games", json=stacked), 201)
    assert (game["stacked"], game["round"]["discards"]) == (True, ["4C"])
    assert refused(client.post(f"{second_api.url}/v1/games", json=stacked)) == (403, "forbidden")


def test_a_past_view_is_the_view_that_was_given_then(client):
    game = HttpGame(client)
    seen = [game.view(0)]
    for seat in (0, 1, 0):
        game.draw_and_throw(seat)
        seen.append(game.view(0))
    assert [game.view(0, at=view["version"]) for view in seen] == seen
    ok(game.rule("abort"))
    assert [game.view(at=view["version"], seat=0) for view in seen] == seen
    assert refused(game.get(at=99)) == refused(game.get(seat=2)) == (422, "invalid_request")


def test_a_reissued_token_ends_the_old_one_and_the_table_sees_it(client):
    game = HttpGame(client)
    for who, seat in ((0, 0), ("spectator", None)):
        once = {"Idempotency-Key": f"lost phone {who}"}
        token = ok(client.post(f"{game.path}/seats/{who}/token", headers=once))["token"]
        assert ok(client.post(f"{game.path}/seats/{who}/token", headers=once))["token"] == token
        assert refused(game.get("", who)) == (401, "unauthorized")
        assert game.view(token)["you"] == seat
    assert [event["data"]["seat"] for event in game.events(1) if event["type"] == "token_reissued"] == [0, None]


@pytest.mark.parametrize(("seat", "status"), [("1", 422), ("2", 404), ("-1", 404), ("dealer", 404)])
def test_only_a_humans_seat_has_a_token(client, seat, status):
    game = HttpGame(client, players=NEW_GAME["players"])
    assert refused(client.post(f"{game.path}/seats/{seat}/token"))[0] == status


def test_the_score_sheet_shows_the_working(client):
    game = HttpGame(client, stacked=[won_by_seat(0)], deals=1)
    game.move(0, "draw_stock")
    assert game.move(0, "declare", card="TC")["status"] == "scoring"
    game.wait_for("finished")
    sheet = ok(game.get("/scores", "spectator"))
    loser = sheet["rounds"][0]["players"][1]
    assert (sheet["totals"], sheet["winners"], loser["outcome"], loser["basis"]) == ([192, 128], [0], "shown", "cards")
    assert {card["card"]: card["points"] for card in loser["counted"]} == {"AD": 10, "KH": 10, "4D": 4, "8C": 8}


def listed(client, **query):
    ids = []
    while True:
        page = ok(client.get("/v1/games", params=query))
        ids += [game["id"] for game in page["games"]]
        if page["next_cursor"] is None:
            return ids
        query["cursor"] = page["next_cursor"]


def test_games_are_found_by_any_mix_of_filters_newest_first(client):
    def create(variant, ids, reference=None):
        game = HttpGame(client, variant, [{"id": id} for id in ids], reference=reference)
        # A list is ordered to the millisecond.
        wait_until(lambda: ok(game.rule("note"))["at"] > game.created["at"])
        return game

    first, second = create("deals", ["a", "{b}:*"], "t/1"), create("pool", ["a", "c"])
    third = create("deals", ["c", "d"], "t/1")
    ok(second.rule("abort"))
    assert listed(client, limit=1) == listed(client, player="", status="") == [third.id, second.id, first.id]
    assert listed(client, player="a") == [second.id, first.id]
    assert listed(client, player="{b}:*") == listed(client, player="a", status="playing") == [first.id]
    assert listed(client, status="aborted") == listed(client, variant="POOL") == [second.id]
    assert listed(client, reference="t/1", limit=1) == listed(client, status="playing") == [third.id, first.id]
    assert listed(client, since=second.created["at"], until=third.created["at"]) == [second.id]
    assert listed(client, until="2001-02-03") == listed(client, player="nobody") == []
    assert len(ok(client.get("/v1/games?since=2001-02-03T04:05:06+05:30"))["games"]) == 3


def test_variants_list_the_options_that_a_game_is_given(client):
    for variant in ok(client.get("/v1/variants"))["variants"]:
        given = HttpGame(client, variant["name"], variant["min_players"]).created["options"]
        assert [option["name"] for option in variant["options"]] == list(given)
        assert all(option["default"] in (None, given[option["name"]]) for option in variant["options"])


def test_an_operators_idempotency_key_is_one_request_whichever_game_it_is_for(client):
    first, second, once = HttpGame(client), HttpGame(client), {"Idempotency-Key": "k"}
    note = {"kind": "note", "reason": "Seen."}
    noted = ok(client.post(f"{first.path}/rulings", json=note, headers=once))
    assert ok(client.post(f"{first.path}/rulings", json=note, headers=once)) == noted
    for path, body in (
        (f"{second.path}/rulings", note),
        (f"{second.path}/seats/0/token", None),
        ("/v1/games", NEW_GAME),
    ):
        assert refused(client.post(path, json=body, headers=once)) == (422, "idempotency_key_reused")


def test_a_filter_that_a_route_lacks_is_refused_rather_than_ignored(client):
    assert refused(HttpGame(client).get("/evidence", seat=0)) == (422, "invalid_request")


def test_the_eighth_seat_can_do_and_be_asked_all_that_the_others_can(client):
    stacked = [{"hands": [None] * 7 + [["5S", "6S", "7S"]]}]
    game = HttpGame(client, "three_thirteen", 8, first_dealer=6, stacked=stacked)
    assert game.send(7, "discard", card="5S").status_code == 409
    game.draw_and_throw(7)
    assert [each["seat"] for each in ok(game.get("/attempts", seat=7))["attempts"]] == [7]
    ok(game.rule("adjust", seat=7, amount=5))
    token = ok(game.rule("substitute", seat=7, player={"id": "guest"}))["token"]
    assert game.view(token)["players"][7]["hand"] == ["5S", "6S", "7S"]
    ok(game.rule("abort"))
    for route in ("", "/events", "/transcript"):
        assert game.get(route, seat=7).status_code == 200
