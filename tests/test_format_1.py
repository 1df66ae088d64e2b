"""What format 1 stored must open, whole, for ever. Never edit or record these fixtures again.

Each `VARIANT.json` is a finished game's evidence. `redis.ndjson` holds the commands that put back all that Redis held,
with a character for each byte, and `backup.ndjson` is an export of it. `facts.json` has credentials and results.
"""

import json
from pathlib import Path

import pytest

from rummy.rules.decider import replay
from tests.support.http_game import bearer, ok
from tests.support.redis_server import RedisServer
from tests.support.service import Api, run_rummy

FIXTURES = Path(__file__).parent / "fixtures" / "format-1"
FACTS = json.loads((FIXTURES / "facts.json").read_bytes())
each_variant = pytest.mark.parametrize("variant", FACTS["games"])


def evidence(variant):
    return json.loads((FIXTURES / f"{variant}.json").read_bytes())


@pytest.fixture(scope="module")
def client():
    """On the recorded data, under a new secret, with the recorded one retired."""
    with RedisServer("--appendfsync", "no") as server:
        with server.client() as redis:
            for line in (FIXTURES / "redis.ndjson").read_bytes().splitlines():
                redis.execute_command(*(part.encode("latin-1") for part in json.loads(line)))
        retired = {"RUMMY_RETIRED_SECRETS": FACTS["secret"].replace(",", r"\,")}
        with Api(server.url, env=retired) as api, api.client(FACTS["api_key"]) as client:
            yield client


@each_variant
def test_a_bundle_replays_to_its_result(variant):
    state, game = replay(evidence(variant)["events"]), FACTS["games"][variant]
    assert (state.status, state.totals, list(state.winners)) == ("finished", game["totals"], game["winners"])


def test_the_bundles_verify_offline_against_their_manifest():
    period = b"".join((FIXTURES / f"{name}.json").read_bytes() for name in (*FACTS["games"], "manifest"))
    verified = run_rummy("verify", "-", "--keys", FIXTURES / "keys.json", input=period.decode())
    assert verified.returncode == 0, verified.stdout + verified.stderr


@each_variant
def test_a_stored_game_gives_the_same_evidence_and_its_tokens_and_records_still_work(client, variant):
    game = FACTS["games"][variant]
    path, seats = f"/v1/games/{game['id']}", game["tokens"]["seats"]
    assert ok(client.get(f"{path}/evidence", headers=bearer(seats[1]))) == evidence(variant)
    assert ok(client.get(f"{path}/verification"))["complete"]
    assert ok(client.get(f"{path}/scores", headers=bearer(game["tokens"]["spectator"])))["totals"] == game["totals"]
    assert ok(client.get(f"{path}/attempts"))["attempts"][0]["code"] == "not_your_turn"
    again = client.post(
        f"{path}/moves", json={"type": "draw_stock"}, headers=bearer(seats[0]) | {"Idempotency-Key": "first draw"}
    )
    assert ok(again)["events"][0] in evidence(variant)["events"]
    assert [found["id"] for found in ok(client.get(f"/v1/games?reference={variant}-1"))["games"]] == [game["id"]]


def test_stored_tallies_and_webhooks_are_still_there(client):
    assert FACTS["tallies"].items() <= ok(client.get("/v1/players/p0")).items()
    assert [hook["id"] for hook in ok(client.get("/v1/webhooks"))["webhooks"]] == [FACTS["webhook"]]


def test_the_backup_imports_and_its_games_are_sound(redis_server):
    env = {"RUMMY_REDIS_URL": redis_server.url, "RUMMY_SECRET": FACTS["secret"]}
    imported = run_rummy("import", FIXTURES / "backup.ndjson", env=env)
    assert imported.returncode == 0, imported.stderr
    audited = run_rummy("audit", "--format", "json", env=env)
    assert audited.returncode == 0
    assert all(game["id"] in audited.stdout for game in FACTS["games"].values())
