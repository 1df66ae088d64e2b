import codecs
import json
import socket
from itertools import product

import pytest

from rummy.api.schemas.requests import BatchedMove, Move, is_plain_move
from tests.support.http_game import HttpGame, ok, refused

JSON = {"Content-Type": "application/json"}
DRAW = '{"type": "draw_stock"}'
PLAYERS = [{"id": "a"}, {"id": "b"}]


def post_move(game, content, headers=JSON):
    return game.client.post(f"{game.path}/moves", content=content, headers=game.headers(0) | headers)


@pytest.mark.parametrize(
    ("content", "status", "code", "cause"),
    [
        (b"", 400, "malformed_json", "empty"),
        (b"{'type': 'drop'}", 400, "malformed_json", "column 2"),
        (b'{"type": "\xff"}', 400, "malformed_json", "UTF-8"),
        (b'{"type": "ready", "entropy": "\\ud800"}', 400, "malformed_json", "surrogate"),
        (b'{"expected_turn": NaN}', 400, "malformed_json", "not valid JSON"),
        pytest.param(b"[" * 17 + b"]" * 17, 400, "malformed_json", "nested", id="deep"),
        pytest.param(b"[" * 30_000 + b"]" * 30_000, 400, "malformed_json", "depth", id="very deep"),
        pytest.param(DRAW.encode().ljust(65_537), 413, "too_large", "64 KiB", id="large"),
        (b"[]", 422, "invalid_request", "JSON object"),
        (b"null", 422, "invalid_request", "JSON object"),
        (b"{}", 422, "invalid_request", "type"),
        (b'{"type": "fold"}', 422, "invalid_request", "draw_stock"),
        (b'{"type": ["drop"]}', 422, "invalid_request", "type"),
        (b'{"type": "drop", "seat": 1}', 422, "invalid_request", "seat: Unknown field"),
        (b'{"type": "drop", "card": "AS"}', 422, "invalid_request", "takes no card"),
        (b'{"type": "discard"}', 422, "invalid_request", "needs the card"),
        (b'{"type": "discard", "card": "1S"}', 422, "invalid_request", "'1S' is not a card"),
        (b'{"type": "discard", "card": 7}', 422, "invalid_request", "card"),
        (b'{"type": "declare", "card": "AS", "melds": ["AS"]}', 422, "invalid_request", "melds.0"),
        (b'{"type": "drop", "expected_turn": true}', 422, "invalid_request", "expected_turn"),
        (b'{"type": "drop", "expected_turn": 1e400}', 400, "malformed_json", "not valid JSON"),
        (b'{"type": "drop", "expected_turn": 99999999999999999999}', 422, "invalid_request", "expected_turn"),
    ],
)
def test_a_bad_move_is_refused_with_its_cause_and_appends_nothing(client, content, status, code, cause):
    game = HttpGame(client)
    response = post_move(game, content)
    assert refused(response) == (status, code)
    assert cause in response.json()["detail"]
    assert game.view()["version"] == 4


@pytest.mark.parametrize("headers", [{}, {"Content-Type": "application/x-www-form-urlencoded"}])
def test_a_body_that_is_not_sent_as_json_is_told_so(client, headers):
    response = post_move(HttpGame(client), DRAW, headers)
    assert refused(response) == (415, "not_json")
    assert "Content-Type: application/json" in response.json()["detail"]


@pytest.mark.parametrize(
    "content",
    [codecs.BOM_UTF8 + DRAW.encode(), DRAW.encode("utf-16"), f"\r\n{DRAW}\r\n".encode(), DRAW.encode().ljust(65_536)],
    ids=["byte-order mark", "UTF-16", "CRLF", "exactly 64 KiB"],
)
def test_a_body_is_read_as_people_save_it(client, content):
    response = post_move(HttpGame(client), content, {"Content-Type": "Application/JSON; charset=utf-8"})
    assert ok(response)["version"] == 5


def test_a_chunked_body_is_read_and_limited_like_any_other(client):
    game = HttpGame(client)
    assert refused(post_move(game, iter([DRAW.encode(), *[b" " * 1024] * 64]))) == (413, "too_large")
    assert ok(post_move(game, iter([DRAW[:5].encode(), DRAW[5:].encode()])))["version"] == 5


@pytest.mark.parametrize(
    "chunks",
    [
        f"zz\r\n{DRAW}\r\n0\r\n\r\n",
        f"16;=\r\n{DRAW}\r\n0\r\n\r\n",
        f"15\r\n{DRAW}\r\n0\r\n\r\n",
        f"16\r\n{DRAW}\r\n0\r\nno colon\r\n\r\n",
    ],
    ids=["size", "extension", "length", "trailer"],
)
def test_malformed_chunks_get_one_400_and_a_closed_connection(service, client, chunks):
    game = HttpGame(client)
    head = f"POST {game.path}/moves HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {game.tokens['seats'][0]}\r\n"
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall(
            f"{head}Content-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n{chunks}".encode()
        )
        headers, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert headers.startswith(b"HTTP/1.1 400")
    assert b"Connection: close" in headers
    assert "chunks were malformed" in json.loads(body)["detail"]
    assert game.view()["version"] == game.created["version"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"variant": "canasta"}, "variant"),
        ({"variant": "gin", "players": [{"id": id} for id in "abc"]}, "players"),
        ({"players": "ab"}, "players"),
        ({"players": [{"id": "a"}, {"id": ""}]}, "players.1.id"),
        ({"players": [{"id": "a"}, {"id": "x" * 65}]}, "players.1.id"),
        ({"players": [{"id": "a"}, {"id": 7}]}, "players.1.id"),
        ({"players": [{"id": "a"}, {"id": "b", "bot": "expert"}]}, "players.1.bot"),
        ({"players": [{"id": "a"}, None]}, "players.1"),
        ({"options": []}, "options"),
        ({"options": {"deal": 2}}, "options.deal"),
        ({"options": {"deals": "2"}}, "options.deals"),
        ({"options": {"deals": {"a": 1}}}, "options.deals"),
        ({"stacked_rounds": [{"hands": [["ZZ"]]}]}, "stacked_rounds.0.hands.0.0"),
        ({"colour": "red"}, "colour"),
    ],
)
def test_a_bad_new_game_is_refused_by_field(client, change, field):
    response = client.post("/v1/games", json={"variant": "deals", "players": PLAYERS, **change})
    assert refused(response) == (422, "invalid_request")
    assert [error["field"] for error in response.json()["errors"]] == [field]
    assert ok(client.get("/v1/games"))["games"] == []


@pytest.mark.parametrize(
    "query", ["limit=0", "limit=201", "limit=x", "cursor=x", "since=soon", "status=won", "playr=a"]
)
def test_a_bad_query_is_refused_by_name(client, query):
    response = client.get(f"/v1/games?{query}")
    assert refused(response) == (422, "invalid_request")
    assert response.json()["errors"][0]["field"] == query.partition("=")[0]


@pytest.mark.parametrize("path", ["/v1/nothing", "/v1/games/x", "/v1/games/%7Bs0%7D", f"/v1/games/{'0' * 24}/events"])
def test_what_does_not_exist_is_a_problem_too(client, path):
    assert refused(client.get(path)) == (404, "not_found")


def test_a_wrong_method_is_told_the_right_ones(client):
    response = client.put("/v1/games")
    assert (refused(response), response.headers["Allow"]) == ((405, "method_not_allowed"), "GET, HEAD, OPTIONS, POST")


@pytest.mark.parametrize("header", [b"Basic abc", b"Bearer", b"Bearer rt_x", "Bearer clé".encode()])
def test_a_bad_credential_is_unauthorized(client, header):
    response = client.get("/v1/variants", headers={"Authorization": header})
    assert refused(response) == (401, "unauthorized")
    assert response.headers["WWW-Authenticate"].startswith("Bearer realm=")


def test_any_text_is_kept_as_it_was_sent(client):
    ids = ['</script>"\\', "\x00\r\n\u2028 🃏"]
    body = json.dumps({"variant": "deals", "players": [{"id": id} for id in ids], "reference": "=1+1"})
    game = ok(client.post("/v1/games", content=body, headers=JSON), 201)
    assert [player["id"] for player in ok(client.get(f"/v1/games/{game['id']}?at=1"))["players"]] == ids


@pytest.mark.parametrize("reason", [" \n", "\u200b"])
def test_a_ruling_needs_a_reason_that_can_be_seen(client, reason):
    assert refused(HttpGame(client).rule("note", reason)) == (422, "invalid_request")


def test_a_move_skips_its_schema_only_when_that_would_change_nothing():
    schema, names = Move(), ("type", "card", "expected_turn", "melds")
    types = [..., None, [], "draw_stock", "draw_discard", "discard", "declare", "Discard"]
    turns = [..., None, True, "1", 1.0, 0, 1, 2**31 - 1, 2**31]
    plain = 0
    for values in product(types, [..., None, [], "TH", "10H", "1S"], turns, [..., None, []]):
        sent = {name: value for name, value in zip(names, values, strict=True) if value is not ...}
        if is_plain_move(sent):
            plain += 1
            assert schema.load(sent).fields == sent
    assert plain == 3 * 3
    assert not any(map(is_plain_move, [None, "draw_stock", ["type"]]))


def test_a_batched_move_skips_its_schema_only_when_that_would_change_nothing():
    schema, names = BatchedMove(), ("game", "token", "idempotency_key", "move", "colour")
    texts = [..., None, 7, "", " a ", *("x" * length for length in (64, 65, 255, 256, 257))]
    plain = 0
    for values in product(texts, texts, texts, [..., None, {"type": "drop"}], [..., "red", ""]):
        sent = {name: value for name, value in zip(names, values, strict=True) if value is not ...}
        if schema.is_plain(sent):
            plain += 1
            assert schema.load(sent) == sent
    assert plain == 2 * 5 * 5 * 2
    assert not any(map(schema.is_plain, [None, "game token move", ["game", "token", "move"]]))
