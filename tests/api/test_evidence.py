import hashlib
import json
from types import SimpleNamespace

import pytest
import rfc8785

from rummy.api.app import create_app
from rummy.proofs.chain import from_base64url, is_signed
from rummy.referee import CommandRequest
from rummy.rules.table.commands import MakeRuling
from tests.support.apps import api_keys, new_app
from tests.support.forging import verified
from tests.support.http_game import WINNING_HAND, HttpGame, bearer, ok, refused
from tests.support.local_game import LocalGame, open_referee
from tests.support.service import KEY, SECRET, Api, run_rummy
from tests.support.spec import faults
from tests.support.staging import won_by_seat
from tests.support.waiting import wait_until


def aborted(client):
    game = HttpGame(client)
    assert game.rule("abort").is_success
    return game


def period(client, **query):
    response = client.get("/v1/evidence", params=query)
    assert (response.status_code, response.headers["Content-Type"]) == (200, "application/x-ndjson")
    *bundles, manifest = map(json.loads, response.text.splitlines())
    assert [bundle["game"] for bundle in bundles] == [head["game"] for head in manifest["heads"]]
    assert all(bundle.pop("manifest_follows") for bundle in bundles)
    return bundles, manifest


def verify(folder, client, evidence, **others):
    """`rummy verify` on replies, saved as they came."""
    for name, reply in {"evidence": evidence, "keys": client.get("/.well-known/jwks.json"), **others}.items():
        (folder / name).write_bytes(reply.content)
    done = run_rummy("verify", folder / "evidence", *(f"--{name}={folder / name}" for name in ("keys", *others)))
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def in_second_deal(client):
    game = HttpGame(client, stacked=[won_by_seat(0)])
    game.move(0, "draw_stock")
    game.move(0, "declare", card="TC")
    wait_until(lambda: game.view()["round"]["number"] == 2)
    game.draw_and_throw(1)
    return game


def test_evidence_holds_the_events_that_the_caller_may_see_under_the_current_head(in_second_deal):
    for who in (None, 0, 1, "spectator"):
        bundle = ok(in_second_deal.get("/evidence", who))
        events, head = in_second_deal.events(who), in_second_deal.view()["head"]
        assert bundle == {"format": 1, "game": in_second_deal.id, "events": events, "head": head}
        assert not faults(bundle, "Evidence")


def test_a_live_game_is_valid_but_not_complete_and_its_verification_names_no_card(in_second_deal):
    for who in (None, 1, "spectator"):
        reply = in_second_deal.get("/verification", who)
        assert [ok(reply)[name] for name in ("valid", "complete", "first_bad_seq", "stacked")] == [1, 0, None, 1]
        assert not faults(reply.json(), "Verification")
        assert not any(card in reply.text for card in WINNING_HAND)


def test_an_ended_game_is_complete_for_its_players_and_keys_but_not_for_a_spectator(client):
    game = aborted(client)
    assert [ok(game.get("/verification", who))["complete"] for who in (None, 1, "spectator")] == [True, True, False]


def test_evidence_survives_a_shell_that_reads_it_in_the_wrong_code_page(client):
    game = HttpGame(client, players=[{"id": "Zoë"}, {"id": "李 🃏"}])
    game.rule("abort")
    for line in (game.get("/evidence").content, client.get("/v1/evidence").content.splitlines()[0]):
        assert verified(json.loads(line.decode("cp437"))).complete


def test_a_period_that_is_cut_off_after_any_line_is_reported_and_a_games_own_evidence_is_not(client, tmp_path):
    game, _ = aborted(client), aborted(client)
    lines = client.get("/v1/evidence").content.splitlines(keepends=True)
    for kept in (1, 2):
        status, said = verify(tmp_path, client, SimpleNamespace(content=b"".join(lines[:kept])))
        assert status == 1 and "The file is cut off" in said
    assert verify(tmp_path, client, game.get("/evidence"))[0] == 0


def test_evidence_is_for_the_games_own_app_and_a_period_is_for_keys(client, service):
    game = aborted(client)
    with new_app(service) as stranger:
        for route in ("/evidence", "/verification"):
            assert refused(stranger.get(game.path + route)) == (404, "not_found")
        assert period(stranger)[0] == []
    assert refused(client.get("/v1/evidence", headers=game.headers(0))) == (403, "forbidden")


def test_a_period_holds_the_games_that_ended_in_it_in_the_order_of_their_ending(client):
    made_first, _live = HttpGame(client), HttpGame(client)
    ended_first = aborted(client)
    wait_until(lambda: HttpGame(client).view()["at"] > ended_first.view()["at"])
    made_first.rule("abort")
    between = made_first.view()["at"]
    assert period(client)[0] == [ok(game.get("/evidence")) for game in (ended_first, made_first)]
    assert [bundle["game"] for bundle in period(client, since=between)[0]] == [made_first.id]
    assert [bundle["game"] for bundle in period(client, since="0001-01-01", until=between)[0]] == [ended_first.id]
    assert refused(client.get("/v1/evidence?since=2030-01-02&until=2030-01-01")) == (422, "invalid_request")


def test_a_period_is_offered_as_plain_text_too(client):
    assert client.get("/v1/evidence", headers={"Accept": "text/plain"}).headers["Content-Type"].startswith("text/plain")


def test_an_outage_ends_a_period_with_an_error_in_place_of_the_manifest(redis_server, monkeypatch):
    # The app runs in this process so that Redis can go between two lines. It must leave no thread behind.
    monkeypatch.setattr("rummy.api.app.start_background_work", lambda *_: None)
    referee = open_referee(redis_server.url, api_key=KEY, redis_url=redis_server.url)
    for game in (LocalGame(referee), LocalGame(referee)):
        referee.submit(CommandRequest(game.id, lambda _: MakeRuling("abort", "A reason.", "default")))
    client = create_app(referee.settings).test_client()
    lines = client.get("/v1/evidence", headers=bearer(KEY)).iter_encoded()
    assert verified(json.loads(next(lines))).complete
    redis_server.kill()
    assert [json.loads(line)["code"] for line in lines] == ["store_unavailable"]
    assert client.get("/v1/evidence", headers=bearer(KEY)).status_code == 503


def test_the_manifest_can_be_checked_by_the_documented_recipe(client):
    game = aborted(client)
    _, manifest = period(client, since="2001-02-03")
    view = game.view()
    head = {"game": game.id, "seq": view["version"], "hash": view["head"]["hash"], "ended_at": view["at"]}
    assert (manifest["heads"], manifest["count"], manifest["since"]) == ([head], 1, "2001-02-03T00:00:00.000Z")
    assert manifest["app"] == game.events()[0]["data"]["app"]
    assert manifest["digest"] == hashlib.sha256(rfc8785.dumps(head) + b"\n").hexdigest()
    signed = {name: value for name, value in manifest.items() if name not in ("heads", "key_id", "signature")}
    [key] = ok(client.get("/.well-known/jwks.json"))["keys"]
    assert is_signed(rfc8785.dumps(signed), manifest["signature"], from_base64url(key["x"]))


def test_an_auditor_verifies_a_period_against_a_receipt_and_last_times_file(client, service, tmp_path):
    played = HttpGame(client, "points", [{"id": "asha"}, {"id": "b", "bot": "hard"}])
    receipt = played.send(0, "draw_stock")
    played.play_out()
    auditor = bearer(api_keys(service).create(played.events()[0]["data"]["app"], "auditor"))
    last_time = client.get("/v1/evidence", headers=auditor)
    assert played.rule("adjust", seat=0, amount=3, from_seat=1).is_success
    aborted(client)
    now = client.get("/v1/evidence", headers=auditor)
    status, said = verify(tmp_path, client, now, receipt=receipt, manifest=last_time)
    assert (status, said.splitlines()[-1]) == (0, "2 games: 2 sound. The file is sound.")


def test_after_the_secret_is_rotated_old_tokens_keys_logs_receipts_and_manifests_stay_good(redis_server, tmp_path):
    with Api(redis_server.url) as old, old.client() as client:
        key, game, _ended = api_keys(old).create("default", "operator"), HttpGame(client), aborted(client)
        receipt, manifest = game.send(0, "draw_stock"), client.get("/v1/evidence")
    rotated = {"RUMMY_SECRET": "another-secret-0123456789abcdef0123456789", "RUMMY_RETIRED_SECRETS": SECRET}
    with Api(redis_server.url, env=rotated) as new, new.client(key) as game.client:
        head = game.move(0, "discard", card=receipt.json()["events"][0]["secret"]["card"])["head"]
        assert head["key_id"] != receipt.json()["head"]["key_id"]
        game.rule("abort")
        now = game.client.get("/v1/evidence")
        status, said = verify(tmp_path, game.client, now, receipt=receipt, manifest=manifest)
    assert (status, said.splitlines()[-1]) == (0, "2 games: 2 sound. The file is sound.")
