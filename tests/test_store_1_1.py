"""What release 1.1 stored, exported and signed must open in every later release."""

import json

from tests.support.commands import invoke
from tests.support.recorded_store import FACTS, FOLDER, GAMES, load

EVERY_GAME = {game["id"] for game in GAMES.values()}


def audited(env):
    result = invoke("audit", "--format", "json", env=env)
    assert result.exit_code == 0, result.output
    return {game["game"] for game in json.loads(result.stdout)["games"]}


def test_every_game_in_the_store_is_sound(redis_server, tmp_path):
    assert audited(load(redis_server.url, tmp_path)) == EVERY_GAME


def test_the_backup_imports_whole(redis_server):
    env = {"RUMMY_REDIS_URL": redis_server.url, "RUMMY_SECRET": FACTS["secret"]}
    imported = invoke("import", FOLDER / "backup.ndjson", env=env)
    assert imported.exit_code == 0, imported.output
    assert audited(env) == EVERY_GAME


def test_the_evidence_verifies_against_the_ledger_and_the_checkpoint():
    files = {"--keys": "keys.json", "--ledger": "ledger.ndjson", "--checkpoint": "checkpoint.txt"}
    options = [f"{option}={FOLDER / name}" for option, name in files.items()]
    result = invoke("verify", FOLDER / "evidence.ndjson", *options, "--format", "json")
    assert result.exit_code == 0, result.output
    ended = {game["id"] for name, game in GAMES.items() if game["app"] == "cards-club" and "live" not in name}
    assert {game["game"] for game in json.loads(result.stdout)["games"]} == ended
