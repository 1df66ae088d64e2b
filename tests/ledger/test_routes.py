"""The ledger's routes, on a running service."""

import json
import re
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import pytest

from rummy.ledger.stored import ledger_key
from rummy.proofs.keyring import Keyring
from rummy.store.redis.connection import connect
from tests.support.apps import api_keys
from tests.support.auditing import says, verify_files
from tests.support.http_game import HttpGame, ok, refused
from tests.support.ledgers import add_leaves, entries_once_there_are, their_checkpoint, their_tree


@pytest.fixture
def client(service, app):
    with service.client(api_keys(service).create(app, "operator")) as client:
        yield client


def checked(client, note):
    return their_checkpoint(note, ok(client.get("/.well-known/jwks.json")))


def test_each_event_that_matters_has_an_entry_with_the_result_as_it_stood(client):
    game = HttpGame(client, "points")
    game.move(0, "drop")
    results = [None, game.wait_for("finished")["result"]]
    for kind, fields in (("adjust", {"seat": 0, "from_seat": 1, "amount": 50}), ("void", {})):
        ok(game.rule("note"))
        ok(game.rule(kind, **fields))
        results.append(game.view()["result"])
    events = game.events()
    marked = [events[result["revision"] - 1 if result else 0] for result in results]
    assert entries_once_there_are(client, 4) == [
        {"position": at + 1, "type": type, "game": game.id, "result": results[at]}
        | {name: marked[at][name] for name in ("seq", "hash", "at")}
        for at, type in enumerate(("created", "ended", "amended", "amended"))
    ]
    assert [result["standings"][0]["net"] for result in results[1:]] == [-20, 30, 0]


def test_a_player_can_prove_that_a_live_game_is_in_it_and_learns_no_card(client, app):
    games = [HttpGame(client) for _ in range(3)]
    entries = entries_once_there_are(client, 3)
    for who in (0, "spectator", None):
        reply = games[1].get("/proof", who)
        proof = ok(reply)
        checkpoint, [entry], tree = checked(client, proof["checkpoint"]), proof["entries"], their_tree(entries)
        assert (checkpoint.origin, checkpoint.size, checkpoint.root_hash) == (f"rummy/{app}", 3, tree.get_root())
        path = [b64decode(node) for node in entry.pop("proof")]
        assert entry == entries[entry["position"] - 1]
        assert entry["game"] == games[1].id
        assert {*path, tree.get_leaf(entry["position"])} == set(tree.prove_inclusion(entry["position"]).path)
        assert not re.search(r'"([A2-9TJQK][SHDC]|JK)"|seed', reply.text)
    assert refused(games[1].get("/proof", games[0].tokens["seats"][0])) == (404, "not_found")


def test_a_long_poll_is_woken_by_an_entry_and_otherwise_ends_empty(client):
    assert ok(client.get("/v1/ledger?wait=0.1")) == {"entries": [], "size": 0}
    assert checked(client, client.get("/v1/ledger/checkpoint").text).size == 0
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(client.get, "/v1/ledger?wait=60")
        game = HttpGame(client)
        assert [entry["game"] for entry in ok(poll.result(50))["entries"]] == [game.id]


def test_pages_and_a_download_hold_the_same_entries_until_they_are_altered(service, client, app):
    store = connect(service.redis_url)
    add_leaves(store, Keyring(service.secret), app, range(0, 2200, 2))
    pages = [ok(client.get("/v1/ledger", params={"after": after})) for after in (0, 1000, 1100, 10**15)]
    assert [(len(page["entries"]), page["size"]) for page in pages] == [(1000, 1100), (100, 1100), (0, 1100), (0, 1100)]
    assert ok(client.get("/v1/ledger?after=63&limit=2"))["entries"] == pages[0]["entries"][63:65]

    download = client.get("/v1/ledger/download").content
    header, *entries = map(json.loads, download.decode("ascii").splitlines())
    assert header == {"kind": "rummy-ledger", "format": 1, "checkpoint": client.get("/v1/ledger/checkpoint").text}
    assert [entry | {"result": None} for entry in entries] == pages[0]["entries"] + pages[1]["entries"]
    assert checked(client, header["checkpoint"]).root_hash == their_tree(entries).get_root()

    store.call("HSET", ledger_key(app), "entries:16", store.call("HGET", ledger_key(app), "entries:15"))
    assert refused(client.get("/v1/ledger?after=1000")) == (409, "ledger_damaged")
    *lines, last = client.get("/v1/ledger/download").content.splitlines()
    assert lines == download.splitlines()[:1001]
    assert "Entries 1,025 to 1,088" in json.loads(last)["detail"]


@pytest.mark.parametrize("query", ["after=-1", "after=x", "limit=0", "limit=1001", "wait=61", "wait=nan", "since=1"])
def test_a_bad_query_names_its_field(client, query):
    reply = client.get(f"/v1/ledger?{query}")
    assert refused(reply) == (422, "invalid_request")
    assert reply.json()["errors"][0]["field"] == query.partition("=")[0]


def test_an_auditor_verifies_the_replies_as_they_came(client, tmp_path):
    played, left_open = HttpGame(client), HttpGame(client)
    entries_once_there_are(client, 2)
    checkpoint, proof = client.get("/v1/ledger/checkpoint").content, played.get("/proof", 0).content
    ok(played.rule("abort"))
    entries_once_there_are(client, 3)
    ledger, keys = client.get("/v1/ledger/download").content, client.get("/.well-known/jwks.json").content
    kept = "--ledger", ledger, "--checkpoint", checkpoint, "--proof", proof
    said = verify_files(tmp_path, client.get("/v1/evidence").content, *kept, keys=keys)
    says(said, 0, f"Games left open: 1\n  {left_open.id}", f"Games aborted: 1\n  {played.id}", "1 earlier checkpoint")
