"""Whose an idempotency key is, and how it is spelled."""

import secrets
from hashlib import sha256

import pytest

from rummy.api.openapi.examples.game import NEW_GAME
from rummy.proofs.chain import canonical
from rummy.rules.table.commands import CreateGame
from rummy.store.idempotency import IdempotencyKey
from tests.support.apps import api_keys, referee_of
from tests.support.http_game import HttpGame, bearer, ok, refused
from tests.support.service import Api

ADJUST = {"kind": "adjust", "reason": "Lag.", "seat": 0, "from_seat": 1, "amount": 10}
SUBSTITUTE = {"kind": "substitute", "reason": "Away.", "seat": 1, "player": {"id": "cy"}}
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


def without(reply, secret):
    return {name: value for name, value in reply.json().items() if name != secret}


def test_a_retry_under_another_key_of_the_app_takes_effect_once_and_is_given_no_secret(client, post):
    game = HttpGame(client)
    for path, body, secret in (
        ("/v1/games", BODY, "tokens"),
        (f"{game.path}/seats/0/token", None, "token"),
        (f"{game.path}/seats/spectator/token", None, "token"),
        (f"{game.path}/rulings", SUBSTITUTE, "token"),
        ("/v1/webhooks", {"url": "http://127.0.0.1:9/", "events": ["game_aborted"]}, "secret"),
    ):
        first, *others, again = (post(path, body, path, sender) for sender in (0, 1, 2, 1, 0))
        assert first.json()[secret] and again.json() == first.json()
        assert [(each.status_code, each.json()) for each in others] == [(first.status_code, without(first, secret))] * 3
    assert len(ok(client.get("/v1/games"))["games"]) == 2
    assert len(ok(client.get("/v1/webhooks"))["webhooks"]) == 1
    assert game.view()["version"] == game.created["version"] + 3


def test_the_token_goes_to_the_key_whose_try_took_effect_and_not_to_one_that_was_refused_before_it(client, post):
    game = HttpGame(client, sealed_entropy=True)
    path = f"{game.path}/rulings"
    for seat in (0, 1):
        game.move(seat, "ready", commitment=sha256(b"text").hexdigest())
    assert post(path, SUBSTITUTE).status_code == 409
    for seat in (0, 1):
        game.move(seat, "reveal", entropy="text")
    made = post(path, SUBSTITUTE, sender=1)
    assert game.view(ok(made)["token"])["you"] == 1
    assert ok(post(path, SUBSTITUTE)) == without(made, "token")
    assert ok(post(path, SUBSTITUTE, sender=1)) == made.json()


def test_a_batch_under_another_key_is_answered_only_for_the_seat_tokens_that_it_carries(client, post):
    game = HttpGame(client)

    def draw(token, sender):
        batch = {"moves": [{"game": game.id, "token": token, "move": {"type": "draw_stock"}}]}
        return ok(post("/v1/moves", batch, sender=sender))["results"][0]

    first = draw(game.tokens["seats"][0], 0)
    assert first["status"] == 200 and draw(game.tokens["seats"][0], 1) == first
    assert game.tokens["seats"][0] not in str(first)
    assert draw(game.tokens["spectator"], 2)["status"] == 403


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


def test_a_record_that_names_no_sender_belongs_to_the_key_that_it_is_filed_under(service, app, keys, post):
    """Release 1.1 stored such records, with a pointer by which the app's other keys find them."""
    referee, key_id = referee_of(service), keys[0].split("_")[1]
    request = ["/v1/games", BODY]
    pointer = f"app:{app}:{sha256(canonical(request)).hexdigest()}:0"
    IdempotencyKey.of(referee.keyring, pointer, b"ticket-1", None).claim(referee.store, key_id)
    record = IdempotencyKey.of(referee.keyring, f"key:{key_id}:", b"ticket-1", request)
    game = referee.create(CreateGame(app=app, seed="0" * 64, **BODY), record)
    own, other = (post("/v1/games", BODY, sender=sender) for sender in (0, 1))
    assert own.json()["id"] == game.id and own.json()["tokens"] and other.json() == without(own, "tokens")


@pytest.mark.slow
def test_a_replaced_default_key_is_another_key_though_its_id_is_the_same(service):
    new_key = secrets.token_hex()
    env = {"RUMMY_API_KEY": new_key, "RUMMY_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.0/8"}
    with Api(service.redis_url, env=env) as replaced, service.client() as old, replaced.client(new_key) as new:
        game = HttpGame(old)
        for path, body, secret in (
            ("/v1/games", BODY, "tokens"),
            (f"{game.path}/seats/0/token", None, "token"),
            (f"{game.path}/rulings", SUBSTITUTE, "token"),
            ("/v1/webhooks", {"url": service.url, "events": ["game_aborted"]}, "secret"),
        ):
            headers = {"Idempotency-Key": secrets.token_hex()}
            first, other, again = (each.post(path, json=body, headers=headers) for each in (old, new, old))
            assert first.json()[secret] and again.json() == first.json()
            assert (other.status_code, other.json()) == (first.status_code, without(first, secret))
        old.delete(first.headers["Location"])


@pytest.mark.parametrize("in_a_batch", [False, True])
def test_a_substitute_may_use_a_key_that_their_predecessor_used(client, in_a_batch):
    game = HttpGame(client)

    def draw(token):
        if not in_a_batch:
            return ok(game.send(token, "draw_stock", key="move-1"))["version"]
        move = {"game": game.id, "token": token, "move": {"type": "draw_stock"}, "idempotency_key": "move-1"}
        return ok(client.post("/v1/moves", json={"moves": [move]}))["results"][0]["body"]["version"]

    token = game.tokens["seats"][0]
    for substitute in ("cy", "di", None):
        before = game.view()["version"]
        assert draw(token) == draw(token) == game.view()["version"] == before + 1
        token = ok(client.post(f"{game.path}/seats/0/token"))["token"]
        assert draw(token) == before + 1, "a reissued token is the same player's"
        game.move(token, "discard", card=game.view(token)["players"][0]["hand"][0])
        game.draw_and_throw(1)
        if substitute:
            token = ok(game.rule("substitute", seat=0, player={"id": substitute}))["token"]
