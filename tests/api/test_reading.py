"""Requests are read as their senders meant them, or refused. Nothing is dropped or misread in silence."""

import pytest

from rummy.api.schemas.fields import read_moment
from rummy.rules.table.times import write_time
from rummy.store.permissions import PERMISSIONS
from tests.support.apps import api_keys
from tests.support.http_game import HttpGame, bearer, ok, refused
from tests.support.spec import SPEC
from tests.support.waiting import wait_until

BODILESS = [
    (method, path)
    for path, item in SPEC["paths"].items()
    for method, operation in item.items()
    if method != "get" and "requestBody" not in operation
]


def bad_fields(response):
    return [error["field"] for error in ok(response, 422)["errors"]]


@pytest.mark.parametrize(("method", "path"), BODILESS)
def test_a_route_with_no_body_refuses_one(service, method, path):
    with service.client(api_keys(service).create("default", PERMISSIONS)) as client:
        assert bad_fields(client.request(method, path, json={"bot": "easy"})) == ["body"]


def test_a_reissue_with_a_body_leaves_the_token_working_and_an_empty_value_is_no_body(client):
    game = HttpGame(client)
    path = f"{game.path}/seats/0/token"
    assert bad_fields(client.post(path, json={"bot": "easy"})) == ["body"]
    assert bad_fields(client.post(path, data={"bot": "easy"})) == ["body"]
    assert game.view(0)["version"] == game.created["version"]
    for empty in (b"", b"{ }\n", b"null"):
        ok(client.post(path, content=empty, headers={"Content-Type": "application/json"}))


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("/v1/games?player=a&player=b", "player"),
        ("/v1/games?limit=1&limit=1", "limit"),
        ("/v1/leaderboard?variant=pool&variant=deals", "variant"),
        ("/v1/games/none/events?after=1&after=2", "after"),
    ],
)
def test_a_repeated_parameter_is_refused(client, query, field):
    assert bad_fields(client.get(query)) == [field]


def test_an_empty_parameter_is_no_repeat(client):
    ok(client.get("/v1/games?player=&player=a"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2030-01-31", "2030-01-31T00:00:00.000Z"),
        ("20300131", "2030-01-31T00:00:00.000Z"),
        ("2030-01-31Z", "2030-01-31T00:00:00.000Z"),
        ("2030-01-31+05:30", "2030-01-30T18:30:00.000Z"),
        ("2030-01-31-08:00", "2030-01-31T08:00:00.000Z"),
        ("2030-01-31 05:30", "2030-01-31T05:30:00.000Z"),
        ("2030-01-31t18:00:00.25z", "2030-01-31T18:00:00.250Z"),
        ("2030-01-31T18:00:00 05:30", "2030-01-31T12:30:00.000Z"),
        ("2030-01-31 18:00:00 +0530", "2030-01-31T12:30:00.000Z"),
        ("2016-12-31T23:59:60Z", "2017-01-01T00:00:00.000Z"),
        ("2017-01-01T05:29:60.5+05:30", "2017-01-01T00:00:00.000Z"),
    ],
)
def test_a_time_is_read_as_it_was_meant(typed, meant):
    assert write_time(read_moment(typed)) == meant


@pytest.mark.parametrize(
    "typed", ["1801011200000", "1801011200", "2030-01-31x05", "2030-01-31T00:00:61Z", "31/01/2030"]
)
def test_another_form_of_time_is_refused_with_the_right_one(client, typed):
    assert "2030-01-31T18:00:00Z" in ok(client.get("/v1/games", params={"since": typed}), 422)["detail"]


def test_an_unescaped_plus_after_a_date_is_refused_only_if_it_could_be_an_offset(client):
    assert "%2B" in ok(client.get("/v1/games?since=2030-01-31+05:30"), 422)["detail"]
    for clear in ("2030-01-31%2B05:30", "2030-01-31+05%3A30", "2030-01-31+18:00", "2030-01-31T18:00+05:30"):
        ok(client.get(f"/v1/games?since={clear}"))


def test_a_whole_number_may_be_written_with_a_point(client):
    game = HttpGame(client, turn_seconds=600.0)
    assert repr(game.created["options"]["turn_seconds"]) == "600"
    game.move(0, "draw_stock", expected_turn=1.0)
    assert repr(ok(game.rule("adjust", seat=0.0, from_seat=1, amount=5.0))["events"][0]["data"]["amount"]) == "5"
    assert bad_fields(game.rule("adjust", seat=0, from_seat=1, amount=5.5)) == ["amount"]
    body = {"variant": "deals", "players": [{"id": "a"}, {"id": "b"}], "options": {"deals": 1.5, "tie_break": 1.0}}
    assert bad_fields(client.post("/v1/games", json=body)) == ["options.deals", "options.tie_break"]


def test_any_player_can_be_found_by_a_query(client):
    ids = ["..", "a//b", "a/b", " ?#%2F+& "]
    ok(HttpGame(client, players=[{"id": id} for id in ids]).rule("abort"))
    for id in ids:
        found = wait_until(lambda id=id: client.get("/v1/players", params={"id": id}).json().get("id"), what=id)
        assert found == id
    assert refused(client.get("/v1/players?id=nobody")) == (404, "not_found")
    assert bad_fields(client.get("/v1/players")) == ["id"]


def test_a_token_in_the_query_gets_past_a_proxys_header_but_not_past_a_bearer(client):
    game = HttpGame(client)
    url = f"{game.path}/stream?token={game.tokens['spectator']}"
    assert client.head(url, headers={"Authorization": "Basic YTpi"}).status_code == 200
    assert client.head(url, headers=bearer("wrong")).status_code == 401


def test_a_401_says_invalid_token_only_if_one_was_sent(client):
    game = HttpGame(client)
    ok(client.post(f"{game.path}/seats/0/token"))
    for authorization in ("", "Basic YTpi"):
        response = client.get(game.path, headers={"Authorization": authorization})
        assert response.headers["WWW-Authenticate"] == 'Bearer realm="rummy"'
    in_query = client.get(f"{game.path}/stream?token=wrong", headers={"Authorization": ""})
    for response in (game.get("", "wrong"), game.get("", 0), in_query):
        assert response.headers["WWW-Authenticate"] == 'Bearer realm="rummy", error="invalid_token"'


def test_each_credential_can_learn_what_it_is(service, client):
    game, key = HttpGame(client), api_keys(service).create("shop", "auditor")

    def described(who):
        reply = ok(client.get("/v1/credential", headers=game.headers(who)))
        return {name: value for name, value in reply.items() if value is not None}

    assert described(None)["role"] == "operator"
    assert described(key) == {"role": "auditor", "app": "shop", "key_id": key.split("_")[1], "allow": ["read"]}
    assert described(1) == {"role": "seat", "game": game.id, "seat": 1, "allow": []}
    assert described("spectator") == {"role": "spectator", "game": game.id, "allow": []}
    ok(client.post(f"{game.path}/seats/1/token"))
    assert refused(client.get("/v1/credential", headers=game.headers(1))) == (401, "unauthorized")
