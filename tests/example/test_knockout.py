"""The TypeScript example, compiled against the spec and run. `types.ts` holds what the spec's types must reject."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from rummy.api.openapi.spec import spec_json
from tests.support.apps import api_keys
from tests.support.http_game import ok
from tests.support.processes import require
from tests.support.service import environment

HERE = Path(__file__).parent

pytestmark = pytest.mark.slow


def npm(folder, *args, env=None):
    done = subprocess.run(["npm", *args], cwd=folder, env=environment(env), capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def compiled(tmp_path):
    require("npm")
    folder = tmp_path / "examples"
    shutil.copytree(HERE.parents[1] / "examples", folder, ignore=shutil.ignore_patterns("node_modules", "dist"))
    shutil.copy(HERE / "types.ts", folder)
    (tmp_path / "openapi").mkdir()
    (tmp_path / "openapi/openapi.json").write_bytes(spec_json())
    npm(folder, "install", "--no-audit", "--no-fund")
    npm(folder, "run", "build")
    return folder


def test_the_knock_out_is_played_over_sockets_that_reconnect_and_its_wallet_matches_the_results(compiled, service):
    key, log_start = api_keys(service).create("knock-out", "operator"), len(service.output)
    printed = npm(compiled, "start", env={"RUMMY_URL": service.url, "RUMMY_API_KEY": key})
    log = service.output[log_start:]
    with service.client(key) as client:
        games = ok(client.get("/v1/games"))["games"]
        for game in games:
            assert ok(client.get(f"/v1/games/{game['id']}/attempts"))["attempts"] == []

    standings = [each for game in games for each in game["result"]["standings"]]
    balances = {id: int(amount) for id, amount in re.findall(r"Balance of (\w+): (-?\d+)", printed)}
    assert (len(games), len(balances)) == (7, 8)
    assert balances == {id: sum(10 * each["net"] for each in standings if each["id"] == id) for id in balances}
    champion = re.search(r"Champion: (\w+)", printed)[1]
    assert [each["place"] for each in standings if each["id"] == champion] == [1, 1, 1]
    assert log.count('"operation":"open_socket"') > 2 * len(games)
    assert log.count('"operation":"get_game"') == len(games)
    assert '"operation":"make_move"' not in log
