"""OpenAPI Generator makes working clients from the spec, and Redocly finds no error in it."""

import importlib
import subprocess
import sys

import pytest

from rummy.api.openapi.spec import spec_json
from tests.support.http_game import ok
from tests.support.processes import require
from tests.support.service import environment
from tests.support.spec import OPERATIONS

pytestmark = pytest.mark.slow

SETTINGS = {
    "JAVA_OPTS": "-XX:TieredStopAtLevel=1",  # Java's optimising compiler only slows so short a run.
    "REDOCLY_TELEMETRY": "off",
    "REDOCLY_SUPPRESS_UPDATE_NOTICE": "true",
}


@pytest.fixture
def run(tmp_path):
    """Runs a command, which must succeed, in a folder that holds the spec."""
    (tmp_path / "openapi.json").write_bytes(spec_json())

    def run(*command):
        env = environment(SETTINGS)
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, (done.stdout + done.stderr)[-5000:]

    return run


def generate(run, generator):
    flags = ("--generator-name", generator, "--input-spec", "openapi.json", "--output", "client")
    run(sys.executable, "-c", "from openapi_generator_cli import cli; cli()", "generate", *flags)


def npm_exec(run, package, *command):
    require("npm")
    run("npm", "exec", "--yes", "--package", package, "--", *command)


def test_redocly_finds_no_error(run):
    npm_exec(run, "@redocly/cli@2.83.0", "redocly", "lint", "openapi.json")


def test_the_typescript_client_compiles_and_has_every_call(run, tmp_path):
    generate(run, "typescript-fetch")
    flags = "--strict --noEmit --target es2022 --module es2022 --moduleResolution bundler".split()
    npm_exec(run, "typescript@5.9", "tsc", *flags, "client/index.ts")
    source = "".join(file.read_text(encoding="utf-8") for file in tmp_path.glob("client/apis/*.ts")).lower()
    assert [id for id in OPERATIONS if f"async {id.replace('_', '')}(" not in source] == []


def test_the_python_client_has_every_call_and_plays_a_game(run, tmp_path, monkeypatch, service, client):
    generate(run, "python")
    monkeypatch.syspath_prepend(tmp_path / "client")
    sdk = importlib.import_module("openapi_client")
    calls = {call for name in dir(sdk) if name.endswith("Api") for call in dir(getattr(sdk, name))}
    assert OPERATIONS.keys() <= calls

    def connect(credential):
        return sdk.ApiClient(sdk.Configuration(host=service.url, access_token=credential))

    operator = connect(client.headers["Authorization"].split()[1])
    players, options = [sdk.NewPlayer(id="asha"), sdk.NewPlayer(id="bo")], sdk.NewOptions(first_dealer=1)
    game = sdk.GamesApi(operator).create_game(sdk.NewGame(variant="points", players=players, options=options))
    asha, bo = game.tokens.seats
    moves = sdk.MovesApi(connect(asha))
    drawn = moves.make_move(game.id, sdk.Move(sdk.DrawStockMove(type="draw_stock"))).events[0].actual_instance
    moves.make_move(game.id, sdk.Move(sdk.DiscardMove(type="discard", card=drawn.secret.card)))
    drop = sdk.Move(sdk.DropMove(type="drop"))
    batch = sdk.MoveBatch(moves=[sdk.BatchedMove(game=game.id, token=token, move=drop) for token in (asha, bo)])
    refused, made = (each.body.actual_instance for each in sdk.MovesApi(operator).make_moves(batch).results)
    assert (refused.code, made.status) == ("not_your_turn", "scoring")

    (ended,) = sdk.LedgerApi(operator).list_ledger(after=1, wait=60).entries
    assert ended.result.to_dict() == ok(client.get(f"/v1/games/{game.id}"))["result"]
    assert [each.net for each in ended.result.standings] == [20, -20]
    void = sdk.NewRuling(sdk.VoidRuling(kind="void", reason="A test."))
    assert sdk.RulingsApi(operator).make_ruling(game.id, void).result.status == "void"
    events = sdk.EventsApi(operator).list_events(game.id).events
    assert [each.actual_instance.type for each in events[-2:]] == ["game_finished", "ruling_made"]
    assert "points" in [variant.name for variant in sdk.RulesApi(operator).list_variants().variants]
