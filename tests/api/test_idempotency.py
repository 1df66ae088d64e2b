"""Whose an idempotency key is, and how it is spelled."""

import secrets

import pytest

from rummy.api.openapi.examples.game import NEW_GAME
from rummy.referee import CommandRequest
from rummy.rules.table.commands import CreateGame, MakeRuling, Move
from rummy.store.idempotency import IdempotencyKey
from tests.support.apps import api_keys, referee_of
from tests.support.http_game import HttpGame, bearer, ok, refused

ADJUST = {"kind": "adjust", "reason": "Lag.", "seat": 0, "from_seat": 1, "amount": 10}
BODY = {**NEW_GAME, "options": {"first_dealer": 1}}


@pytest.fixture
def app():
    return f"app-{secrets.token_hex(4)}"


@pytest.fixture
def keys(service, app):
    return [api_keys(service).create(app, "operator") for _ in range(3)]


@pytest.fixture
def client(service, keys):
    with service.client(keys[0]) as client:
        yield client


@pytest.fixture
def post(client, keys):
    def send(path, body, text="ticket-1", sender=0):
        return client.post(path, json=body, headers={"Idempotency-Key": text, **bearer(keys[sender])})

    return send


def test_a_retry_under_another_key_of_the_app_takes_effect_once(client, post):
    game = HttpGame(client)
    for path, body in (
        ("/v1/games", BODY),
        (f"{game.path}/rulings", ADJUST),
        (f"{game.path}/seats/0/token", None),
        ("/v1/webhooks", {"url": "http://127.0.0.1:9/", "events": ["game_aborted"]}),
    ):
        first, *again = (post(path, body, path, sender) for sender in (0, 1, 2, 1, 0))
        assert first.is_success and all(each.json() == first.json() for each in again)
    assert len(ok(client.get("/v1/games"))["games"]) == 2
    assert game.view()["version"] == game.created["version"] + 2


def test_another_request_collides_only_under_the_same_key(client, post):
    game = HttpGame(client)
    path, other = f"{game.path}/rulings", {**ADJUST, "amount": 1}
    ok(post(path, ADJUST))
    assert refused(post(path, other)) == (422, "idempotency_key_reused")
    assert ok(post(path, other, sender=1)) == ok(post(path, other, sender=2))
    assert ok(game.get("/scores"))["totals"] == [171, 149]


def test_a_refused_request_ties_its_text_to_no_key(client, post):
    game = HttpGame(client)
    path, resume = f"{game.path}/rulings", {"kind": "resume", "reason": "Back."}
    assert post(path, resume).status_code == 409
    ok(post(path, {"kind": "pause", "reason": "Dinner."}))
    assert ok(post(path, resume, sender=1)) == ok(post(path, resume, sender=2))


def test_another_app_shares_nothing(service, post):
    with service.client() as other:
        theirs = ok(other.post("/v1/games", json=BODY, headers={"Idempotency-Key": (text := secrets.token_hex())}), 201)
    assert ok(post("/v1/games", BODY, text), 201)["id"] != theirs["id"]


@pytest.mark.parametrize("spellings", [('"abc"', "abc"), ("abc", '"abc"'), (r'"a\"b\\c"', r'a"b\c')])
def test_quotes_round_a_key_are_syntax(client, post, spellings):
    first, again = (ok(post("/v1/games", BODY, text), 201) for text in spellings)
    assert first == again
    game = HttpGame(client)
    first, again = (game.move(0, "draw_stock", key=text) for text in spellings)
    assert first == again


@pytest.mark.parametrize("text", ["abc", '"abc"'])
def test_the_records_that_release_1_0_stored_are_honoured(service, app, keys, client, post, text):
    """It filed each under its sender and the header's exact text, and nowhere else."""
    referee, key_id = referee_of(service), keys[0].split("_")[1]

    def stored(owner, request, suffix=""):
        return IdempotencyKey.of(referee.keyring, owner, (text + suffix).encode(), request)

    def submit(command, key):
        return referee.submit(CommandRequest(id, lambda _: command, None, key)).state.version

    id = referee.create(CreateGame(app=app, seed="0" * 64, **BODY), stored(f"key:{key_id}:", ["/v1/games", BODY])).id
    created = ok(post("/v1/games", BODY, text), 201)
    assert created["id"] == id

    path, token, draw = f"/v1/games/{id}", created["tokens"]["seats"][0], {"type": "draw_stock"}
    version = submit(Move(0, "draw_stock"), stored(f"seat:{id}:0", draw))
    repeat = client.post(f"{path}/moves", json=draw, headers={"Idempotency-Key": text, **bearer(token)})
    assert ok(repeat)["version"] == version

    discard = {"type": "discard", "card": repeat.json()["events"][0]["secret"]["card"]}
    version = submit(Move(0, **discard), stored(f"seat:{id}:0", discard, "#0"))
    batch = {"moves": [{"game": id, "token": token, "move": discard}]}
    assert ok(post("/v1/moves", batch, text, sender=1))["results"][0]["body"]["version"] == version

    key_id = keys[2].split("_")[1]
    version = submit(MakeRuling(key_id=key_id, **ADJUST), stored(f"key:{key_id}:{id}", [f"{path}/rulings", ADJUST]))
    assert ok(post(f"{path}/rulings", ADJUST, text, sender=2))["version"] == version == ok(client.get(path))["version"]
