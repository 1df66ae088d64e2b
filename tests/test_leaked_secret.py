"""The way out of a leak: retire the secret, reseal, and drop it."""

import json

import pytest

from rummy.api.auth.callers import identify_token
from rummy.api.auth.tokens import issue_token
from rummy.proofs.keyring import Keyring
from rummy.referee import CommandRequest, Referee
from rummy.rules.table.commands import CreateGame, ReissueToken
from rummy.settings import Settings
from rummy.startup import check_start
from tests.support import recorded_store
from tests.support.commands import invoke
from tests.support.http_game import HttpGame, bearer, ok, refused
from tests.support.recorded_store import FACTS, FOLDER, GAMES
from tests.support.redis_server import RedisServer
from tests.support.service import Api, Worker
from tests.support.waiting import wait_until

OLD, NEW, NEWER = FACTS["secret"], "a new secret that is long enough to use", "a newer secret that is long enough"


def settings_for(redis, secret, *retired):
    return {"RUMMY_REDIS_URL": redis.url, "RUMMY_SECRET": secret, "RUMMY_RETIRED_SECRETS": ",".join(retired)}


def let_time_pass(referee):
    """The store's clock counts whole milliseconds, so steps that follow at once could tie."""
    began = referee.clock()
    wait_until(lambda: referee.clock() > began + 20)


def started(redis, *secrets):
    settings = Settings.from_env(settings_for(redis, *secrets))
    referee = Referee.from_settings(settings)
    let_time_pass(referee)
    check_start(settings, pytest.fail)
    let_time_pass(referee)
    return referee


def create(referee):
    return referee.create(CreateGame("default", "points", [{"id": "a"}, {"id": "b"}], "00" * 32))


def accepts(referee, secret, game):
    return identify_token(referee, issue_token(Keyring(secret), game.id, game.state, 0)) is not None


def test_each_retired_secret_makes_tokens_only_for_games_from_before_it_was_retired(redis_server):
    games = [create(started(redis_server, *secrets)) for secrets in ([OLD], [NEW, OLD], [NEWER, NEW, OLD])]
    restarted = started(redis_server, NEWER, OLD, NEW)
    assert {secret: [accepts(restarted, secret, game) for game in games] for secret in (OLD, NEW, NEWER)} == {
        OLD: [True, False, False],
        NEW: [True, True, False],
        NEWER: [True, True, True],
    }


def test_while_processes_restart_one_by_one_each_accepts_the_tokens_of_the_other(redis_server):
    waiting, changed = started(redis_server, OLD, NEW), started(redis_server, NEW, OLD)
    assert accepts(changed, OLD, create(waiting))
    started(redis_server, NEW, OLD)
    game = create(changed)
    assert accepts(waiting, NEW, game) and not accepts(changed, OLD, game)
    reissued = waiting.submit(CommandRequest(game.id, lambda _: ReissueToken(0, "k1")))
    assert accepts(changed, OLD, reissued)


def test_going_back_to_a_secret_ends_its_retirement(redis_server):
    started(redis_server, OLD)
    started(redis_server, NEW, OLD)
    game = create(started(redis_server, OLD))
    assert accepts(started(redis_server, NEW, OLD), OLD, game)


def test_a_backup_keeps_the_time_at_which_a_secret_was_retired(redis_server, tmp_path):
    games = [create(started(redis_server, *secrets)) for secrets in ([OLD], [NEW, OLD])]
    assert invoke("export", tmp_path / "backup", env=settings_for(redis_server, NEW, OLD)).exit_code == 0
    with RedisServer() as other:
        referee = started(other, NEW, OLD)
        assert invoke("import", tmp_path / "backup", env=settings_for(other, NEW, OLD)).exit_code == 0
        assert [accepts(referee, OLD, game) for game in games] == [True, False]


@pytest.mark.slow
def test_the_store_of_1_1_is_resealed_beside_a_running_service(redis_server, tmp_path):
    dropped = recorded_store.load(redis_server.url, tmp_path) | {"RUMMY_SECRET": NEW}
    rotated = dropped | {"RUMMY_RETIRED_SECRETS": OLD}
    club = {name: game for name, game in GAMES.items() if game["app"] == "cards-club"}
    ended = next(game for name, game in club.items() if "live" not in name)
    path, old_token = f"/v1/games/{ended['id']}", bearer(ended["tokens"]["spectator"])

    with Api(redis_server.url, env=rotated) as api, Worker(redis_server.url, env=rotated):
        client = api.client(FACTS["api_keys"]["cards-club"])
        game = HttpGame(client, turn_seconds=3600)
        state = Referee.from_settings(Settings.from_env(dropped)).games.load(game.id).state
        forged = issue_token(Keyring(OLD), game.id, state, 0)
        assert refused(game.get("", forged)) == refused(game.send(forged, "draw_stock")) == (401, "unauthorized")
        receipt = ok(client.get(path, headers=old_token))["head"]

        result = invoke("reseal", env=rotated)
        assert result.exit_code == 0, result.output
        assert game.id not in result.stdout and ended["id"] not in result.stdout
        game.draw_and_throw(0)
        assert ok(client.get(path, headers=old_token))["head"]["key_id"] != receipt["key_id"]

    audit = invoke("audit", "--format", "json", env=dropped)
    assert audit.exit_code == 0 and len(json.loads(audit.stdout)["games"]) == len(GAMES) + 1
    with Api(redis_server.url, env=dropped) as api:
        game.client = client = api.client(FACTS["api_keys"]["cards-club"])
        assert refused(client.get(path, headers=old_token)) == (401, "unauthorized")
        game.draw_and_throw(1)
        files = {"evidence": f"{path}/evidence", "keys": "/.well-known/jwks.json", "ledger": "/v1/ledger/download"}
        for name, route in files.items():
            (tmp_path / name).write_bytes(client.get(route).content)
    (tmp_path / "receipt").write_text(json.dumps(receipt))
    options = [f"--{name}={tmp_path / name}" for name in ("keys", "receipt")]
    assert invoke("verify", tmp_path / "evidence", *options).exit_code == 0
    old = invoke("verify", options[0], f"--ledger={tmp_path / 'ledger'}", f"--checkpoint={FOLDER / 'checkpoint.txt'}")
    assert old.exit_code == 0, old.output
