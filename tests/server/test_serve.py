import json
import os
import re
import signal
import stat
import subprocess
from functools import partial

import pytest
import redis

from rummy.server.data_dir import DataDir
from tests.support.processes import living, require
from tests.support.redis_server import RedisServer
from tests.support.service import Service, environment

NOTHING_GIVEN = {"RUMMY_API_KEY": "", "RUMMY_SECRET": "", "RUMMY_ACCEPT_DATA_LOSS": ""}
GAME = {"variant": "deals", "players": [{"id": "asha"}, {"id": "ben"}]}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """No key and no secret, in a directory whose path is awkward and too long for a socket."""
    data_dir = tmp_path_factory.mktemp("first") / ("my games 100% #1 'é' " + "x" * 100) / "data"
    with Service(env=NOTHING_GIVEN, data_dir=data_dir, sandbox=False) as running:
        yield running


def run_printed_curl(service, env=None):
    require("curl")
    line = re.search(r"^ *(curl .*)$", service.output, re.MULTILINE)[1]
    env = environment({"no_proxy": "*"} | (env or {}))
    return json.loads(subprocess.run(line, shell=True, env=env, capture_output=True, check=True).stdout)


def test_the_printed_curl_command_starts_a_game(first_run):
    assert len(run_printed_curl(first_run)["tokens"]["seats"]) == 2


def test_a_key_that_was_made_is_printed_with_its_link_and_the_secret_is_not(first_run):
    assert f"{first_run.url}/#key={first_run.key}\n" in first_run.output
    assert first_run.secret not in first_run.output
    assert "Warning" not in first_run.output


def test_a_key_that_was_supplied_is_neither_echoed_nor_stored(service):
    assert service.key not in service.output
    assert not {"api-key", "secret"} & set(os.listdir(service.data_dir))
    assert "tokens" in run_printed_curl(service, {"RUMMY_API_KEY": service.key})


def test_no_other_user_can_read_the_secret_the_games_or_the_socket(first_run):
    def mode(path):
        return stat.S_IMODE(path.stat().st_mode)

    directory = DataDir(first_run.data_dir)
    assert {mode(directory.path / "secret"), mode(directory.path / "api-key"), mode(directory.socket)} == {0o600}
    assert {mode(directory.path), mode(directory.redis), mode(directory.run), mode(directory.socket.parent)} == {0o700}


def test_the_private_redis_has_no_port_and_syncs_every_write(first_run):
    with redis.from_url(first_run.redis_url) as client:
        found = client.config_get("port", "appendonly", "appendfsync", "maxmemory-policy")
    assert found == {"port": "0", "appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}


def test_a_second_instance_on_one_directory_is_refused_and_harms_nothing(first_run):
    children = first_run.children()
    second = first_run.command("serve", "--port", "0")
    assert second.returncode == 1
    assert re.fullmatch(rf"Error: .* is in use by rummy serve \(pid {first_run.pid}\)\..*\n", second.stderr)
    assert first_run.children() == children
    assert first_run.answers("/readyz")


def test_ctrl_c_leaves_no_process_and_the_games_are_there_after_a_restart(first_run):
    key, groups = first_run.key, set(first_run.children().values())
    with first_run.client() as client:
        game = client.post("/v1/games", json=GAME).json()
    assert len(living(groups)) == len(groups) + 1  # gunicorn's master has a process of its own

    os.killpg(first_run.pid, signal.SIGINT)
    assert first_run.process.wait(60) == 0
    assert living(groups) == set()
    _, since_the_welcome = first_run.output.split("Ctrl-C stops it.\n\n")
    assert {json.loads(line)["message"] for line in since_the_welcome.splitlines()} == {"request"}
    assert not DataDir(first_run.data_dir).socket.parent.exists()

    first_run.start()
    assert first_run.key == key
    with first_run.client(game["tokens"]["seats"][0]) as client:
        assert client.get(f"/v1/games/{game['id']}").json()["version"] == game["version"]


def test_with_a_redis_url_no_private_redis_runs_and_an_unsafe_redis_can_be_accepted(request):
    # Under nohup the service would inherit an ignored SIGHUP, and rightly go on ignoring it.
    request.addfinalizer(partial(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, signal.SIG_DFL)))
    with RedisServer("--maxmemory-policy", "allkeys-lru", tcp=True, password="hunter2") as server:
        env = {"RUMMY_REDIS_URL": server.url, "RUMMY_ACCEPT_DATA_LOSS": "true", "RUMMY_RETIRED_SECRETS": "short"}
        with Service("--workers", "2", env=env) as service:
            assert "redis" not in service.children()
            assert len(living({service.children()["api"]})) == 3
            assert "hunter2" not in service.output
            assert service.stop(signal.SIGHUP) == 0
