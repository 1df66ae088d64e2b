"""Someone who can write to Redis, but lacks the secret, gets nothing signed and nothing run."""

import json

import orjson
import pytest

from rummy.proofs.chain import from_base64url
from rummy.proofs.keyring import MAC_BYTES, Keyring
from rummy.store import keyspace
from rummy.store.api_keys import ApiKeys
from rummy.store.redis.connection import connect
from tests.support.apps import api_keys, new_app
from tests.support.forged_store import StoredLog
from tests.support.forging import verified
from tests.support.http_game import HttpGame, bearer, ok, refused

LAST = 8


@pytest.fixture(scope="module")
def store(service):
    return connect(service.redis_url)


@pytest.fixture
def client(service):
    with new_app(service) as client:
        yield client


def ended(client):
    """Its events are the creation, two hands, the deal, a draw, a discard, a ruling and the abort."""
    game = HttpGame(client)
    game.draw_and_throw(0)
    assert game.rule("abort").is_success
    return game


def nest(depth):
    return b'{"deep":' + b"[" * depth + b"]" * depth + b',"seat"'


def replace_in(log, seq, old, new):
    entries = log.entries
    assert old in entries[seq - 1]
    entries[seq - 1] = entries[seq - 1].replace(old, new, 1)
    log.write(entries)


def deal_a_trillion_hidden_cards(log):
    entries = log.entries
    at, kind, actor, data, _ = orjson.loads(entries[1][32:])
    entries[1] = entries[1][:32] + orjson.dumps([at, kind, actor, {**data, "count": 10**12}, None])
    log.write(entries)


FORGERIES = {
    "an edit": (lambda log: log.edit(6, seat=1), 6),
    "an edited secret": (lambda log: log.edit(2, "secret", cards=["JK"] * 13), 2),
    "an illegal edit, rehashed": (lambda log: log.edit(6, seat=1, rehashed=True), 6),
    "a legal edit, rehashed": (lambda log: log.edit(7, reason="Another.", rehashed=True), LAST),
    "a deleted entry": (lambda log: log.store.call("XDEL", log.key, "5-0"), 5),
    "a trimmed start": (lambda log: log.store.call("XTRIM", log.key, "MAXLEN", 3), 1),
    "a cut end": (lambda log: log.write(log.entries[:6]), 7),
    "a repeated entry": (lambda log: log.write(log.entries[:5] + log.entries[4:]), 6),
    "an added entry": (lambda log: log.write([*log.entries, log.entries[6]]), LAST + 1),
    "junk after the head": (lambda log: log.write([*log.entries, b"\xff"]), LAST + 1),
    "an entry nested too deep": (lambda log: replace_in(log, 6, b'{"seat"', nest(300)), 6),
    "an entry too deep for a reply": (lambda log: replace_in(log, 6, b'{"seat"', nest(252)), 6),
    "a count that would fill the memory": (deal_a_trillion_hidden_cards, 2),
    "a deleted log": (lambda log: log.write([]), 1),
    "a log of the wrong type": (lambda log: log.store.call("SET", log.key, "x"), 1),
    "a deleted head": (lambda log: log.store.call("DEL", log.head_key), LAST),
    "an altered head": (lambda log: log.write_head(log.head[:-1] + bytes([log.head[-1] ^ 1])), LAST),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forged_log_is_named_at_its_first_bad_event_and_never_extended_or_signed(name, client, store):
    forge, first_bad = FORGERIES[name]
    game, other = ended(client), ended(client)
    genuine, log = game.view()["head"], StoredLog(store, game.id)
    forge(log)
    stored_head = log.head

    verdict, bundle = ok(game.get("/verification")), ok(game.get("/evidence"))
    assert (verdict["valid"], verdict["complete"], verdict["first_bad_seq"]) == (False, False, first_bad)
    assert verified(bundle).as_json() == verdict
    assert refused(game.rule("note")) == (409, "log_damaged")
    assert refused(game.get("/evidence", 0)) == (409, "log_damaged")
    assert log.head == stored_head
    assert bundle["head"] in (genuine, None)
    assert game.get(at=1).json().get("head") in (genuine, None)

    *bundles, manifest = map(json.loads, client.get("/v1/evidence").text.splitlines())
    assert {each["game"]: verified(each).first_bad_seq for each in bundles} == {game.id: first_bad, other.id: None}
    assert {"game": game.id, "seq": None, "hash": None, "ended_at": None} in manifest["heads"]


def test_a_process_that_holds_the_game_in_memory_signs_only_the_true_history(client, store):
    game = HttpGame(client)
    true_events = game.events(0)
    StoredLog(store, game.id).edit(2, "secret", cards=["JK"] * 13)
    if (reply := game.send(0, "draw_stock")).is_success:
        events = true_events + reply.json()["events"]
        assert verified({"format": 1, "game": game.id, "events": events, "head": reply.json()["head"]}).valid
    assert ok(game.get("/verification"))["first_bad_seq"] == 2


def test_a_receipt_cannot_serve_as_the_stored_head_of_a_shortened_log(client, store):
    game = ended(client)
    receipt, log = game.view(0, at=5)["head"], StoredLog(store, game.id)
    packed = (5).to_bytes(4) + bytes.fromhex(receipt["hash"] + receipt["key_id"]) + from_base64url(receipt["signature"])
    log.write(log.entries[:5])
    log.write_head(packed + log.head[-MAC_BYTES:])
    assert "not written by this service" in ok(game.get("/verification"))["reason"]
    assert ok(game.get("/evidence"))["head"] == receipt
    assert refused(game.send(0, "leave")) == (409, "log_damaged")


def test_one_games_log_and_head_cannot_stand_in_for_anothers(client, store):
    game, source = ended(client), StoredLog(store, ended(client).id)
    log = StoredLog(store, game.id)
    log.write(source.entries)
    log.write_head(source.head)
    assert ok(game.get("/verification"))["first_bad_seq"] == 1


def test_a_return_to_a_copy_of_an_earlier_stored_head_shows_only_against_a_receipt(client, store):
    game = HttpGame(client)
    log = StoredLog(store, game.id)
    entries, head = log.entries, log.head
    receipt = game.move(0, "draw_stock")["head"]
    log.write(entries)
    log.write_head(head)
    second = game.move(0, "draw_discard")["head"]
    assert (second["seq"], ok(game.get("/verification"))["valid"]) == (receipt["seq"], True)
    assert verified(ok(game.get("/evidence")), [receipt]).first_bad_seq == 5


def test_a_forged_ending_opens_no_secret_of_a_live_game(client, store):
    game = HttpGame(client)
    log = StoredLog(store, game.id)
    log.write([*log.entries, StoredLog(store, ended(client).id).entries[-1]])
    log.edit(5, rehashed=True)
    assert [event["secret"] for event in ok(game.get("/evidence"))["events"]] == [None] * 5


def test_a_forged_index_brings_no_other_apps_game_and_no_live_secret_into_a_period(client, store, service):
    live = HttpGame(client)
    with new_app(service) as stranger:
        foreign = ended(stranger)
    for id in (live.id, foreign.id, "0 not an id"):
        store.call("ZADD", keyspace.in_shard(id[0], f"index:{live.events()[0]['data']['app']}:ended"), 1, id)
    bundle, _manifest = map(json.loads, client.get("/v1/evidence").text.splitlines())
    assert bundle == ok(live.get("/evidence")) | {"manifest_follows": True}
    assert not any(event["secret"] for event in bundle["events"])


def test_a_listed_game_whose_log_and_head_are_both_gone_is_reported_in_its_period(client, store):
    log = StoredLog(store, ended(client).id)
    store.call("DEL", log.key, log.head_key)
    bundle, _manifest = map(json.loads, client.get("/v1/evidence").text.splitlines())
    assert (bundle["game"], verified(bundle).first_bad_seq) == (log.id, 1)


def test_an_api_key_cannot_be_minted_or_promoted(client, store, service):
    minted = ApiKeys(store, Keyring("a guess at the secret")).create("default", "operator")
    auditor = api_keys(service).create("default", "auditor")
    assert client.get("/v1/games", headers=bearer(auditor)).status_code == 200
    genuine = store.call("HGET", keyspace.API_KEYS, auditor[3:15])
    forged = store.call("HGET", keyspace.API_KEYS, minted[3:15])
    store.call("HSET", keyspace.API_KEYS, auditor[3:15], genuine.replace(b'"auditor"', b'"operator"'))
    for record in (forged, genuine[:MAC_BYTES] + forged[MAC_BYTES:], genuine):
        store.call("HSET", keyspace.API_KEYS, minted[3:15], record)
        for key in (minted, auditor):
            assert refused(client.get("/v1/games", headers=bearer(key))) == (401, "unauthorized")
