"""An erasure request, from end to end, with real processes."""

import json

import pytest

from tests.support.apps import api_keys
from tests.support.auditing import says, verify_files
from tests.support.http_game import HttpGame, ok, refused
from tests.support.purging import forms_of, traces
from tests.support.receiver import Receiver
from tests.support.service import Api, Worker
from tests.support.spec import faults
from tests.support.waiting import wait_until
from tests.support.wallet import Wallet

pytestmark = pytest.mark.slow

PLAYER, REASON, REFERENCE = "erase-me", "Zelda rang support.", "order-of-zelda"
EVERYTHING = ["read", "clock", "results", "seats", "create", "webhooks", "purge"]


def game_of(client, *players, reference=None):
    return HttpGame(client, "points", [{"id": id} for id in players], reference=reference)


def played(client, *players, reference=None):
    game = game_of(client, *players, reference=reference)
    game.draw_and_throw(0)
    game.move(1, "drop")
    game.wait_for("finished")
    return game


def ledger_of(client):
    return ok(client.get("/v1/ledger"))["entries"]


def test_a_player_is_erased(site, archive_url, tmp_path):
    env = {"RUMMY_ARCHIVE_URL": archive_url, "RUMMY_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.0/8"}
    with (
        Api(site.url, env=env) as api,
        Worker(site.url, env=env),
        Receiver() as receiver,
        api.client(api_keys(api).create("shop", EVERYTHING)) as client,
        api.client(api_keys(api).create("other", EVERYTHING)) as stranger,
    ):
        hook = ok(client.post("/v1/webhooks", json={"url": receiver.url}), 201)["id"]
        kept, archived = played(client, "bo", "cy"), played(client, PLAYER, "bo", reference=REFERENCE)
        recent, elsewhere = played(client, "bo", PLAYER), played(stranger, "bo", "dee")
        ok(archived.rule("note", REASON))
        assert recent.send(1, "draw_stock").status_code == 409
        wait_until(lambda: site.archive(archived.id) and site.game(archived.id).archived)
        left = game_of(client, PLAYER, "cy")
        ok(left.rule("substitute", REASON, key="once", seat=0, player={"id": "dee"}))
        batch = {"moves": [{"game": left.id, "seat": 1, "move": {"type": "draw_stock"}}]}
        ok(client.post("/v1/moves", json=batch, headers={"Idempotency-Key": "batch"}))

        assert refused(client.delete("/v1/players", params={"id": PLAYER})) == (409, "game_live")
        assert refused(client.delete(left.path)) == (409, "game_live")
        assert refused(stranger.delete(recent.path)) == (404, "not_found")
        assert ok(stranger.delete("/v1/players", params={"id": PLAYER}), 202) == {"games": 0}
        ok(left.rule("abort"))
        wait_until(lambda: client.get(f"/v1/players/{PLAYER}").json().get("games") == 2 and len(ledger_of(client)) == 8)
        wait_until(lambda: any(":outbox:" in key for key in traces(site, PLAYER)))
        theirs, wallet, before = [left, recent, archived], Wallet(), ledger_of(client)
        wallet.follow(client)
        paid, earlier = wallet.balances, client.get("/v1/evidence").content
        checkpoint = client.get("/v1/ledger/checkpoint").content
        lines = client.get("/v1/evidence", params={"player": PLAYER}).text.splitlines()
        assert [json.loads(line)["game"] for line in lines] == [game.id for game in theirs]
        keys = ok(client.get("/.well-known/jwks.json"))
        says(verify_files(tmp_path, lines, "--without-manifest", keys=keys), 0, "3 games: 3 sound")
        for game in theirs:  # so that the process has them in its caches
            ok(game.get("/evidence"))

        assert [client.delete(recent.path).status_code for _ in range(2)] == [204, 204]
        assert ok(client.delete("/v1/players", params={"id": PLAYER}), 202) == {"games": 2}

        def assert_not_served():
            for game in theirs:
                routes = ["", "/events", "/evidence", "/transcript", "/attempts", "/scores", "/proof", "/stream"]
                assert {refused(game.get(route)) for route in routes} == {(410, "purged")}
                assert refused(game.rule("note")) == (410, "purged")
                assert refused(game.get(who=1)) == refused(stranger.get(game.path)) == (404, "not_found")
            assert [game["id"] for game in ok(client.get("/v1/games"))["games"]] == [kept.id]
            assert client.get("/v1/evidence", params={"player": PLAYER}).text == ""

        assert_not_served()
        wait_until(lambda: not traces(site, PLAYER, REASON, REFERENCE))
        assert_not_served()
        assert client.delete(archived.path).status_code == 204
        assert not [key for game in theirs for key in site.contents(f"rummy:*{game.id}*")]
        backup = site.export(tmp_path / "backup").read_text()
        assert not [form for text in (PLAYER, REASON, REFERENCE) for form in forms_of(text) if form in backup]

        after = ledger_of(client)
        assert after[:8] == [each if each["game"] == kept.id else {**each, "result": None} for each in before]
        assert [(each["type"], each["result"]) for each in after[8:]] == [("purged", None)] * 3
        assert faults(after[-1], "LedgerEntry") == []
        assert (wallet.follow(client), wallet.balances) == (11, paid) and PLAYER in paid
        assert [row["id"] for row in ok(client.get("/v1/leaderboard"))["players"]] == ["bo", "cy"]
        assert ok(client.get("/v1/players/bo"))["games"] == 1
        deliveries = ok(client.get(f"/v1/webhooks/{hook}/deliveries"))["deliveries"]
        assert deliveries and kept.id in str(deliveries) and recent.id not in str(deliveries)
        assert elsewhere.view()["status"] == "finished"

        evidence, download = client.get("/v1/evidence").content, client.get("/v1/ledger/download").content
        flags = ("--ledger", download, "--checkpoint", checkpoint, "--manifest", earlier)
        says(verify_files(tmp_path, evidence, *flags, keys=keys), 0, "Games purged: 3", recent.id)
        says(verify_files(tmp_path, earlier, "--ledger", download, keys=keys), 0, "4 sound")
        assert "rummy_damaged_logs_total 0.0" in (metrics := client.get("/metrics").text)
        assert "rummy_log_rollbacks_total 0.0" in metrics
