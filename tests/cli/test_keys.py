import re
import subprocess

import httpx
import pytest

from rummy.server.data_dir import DataDir
from rummy.server.store_access import default_archive_url, find_service
from tests.support.commands import invoke
from tests.support.redis_sets import ReplicatedPair, paused
from tests.support.service import RUMMY, SECRET, Service, environment, run_rummy

GAME = {"variant": "deals", "players": [{"id": "asha"}, {"id": "ben"}]}


@pytest.mark.slow
def test_a_key_is_not_reported_as_revoked_until_a_replica_knows():
    with ReplicatedPair() as pair:
        env = {"RUMMY_REDIS_URL": pair.url, "RUMMY_SECRET": SECRET, "RUMMY_MIN_REPLICAS": "1"}
        key = invoke("keys", "create", "--app", "shop", "--role", "operator", env=env).stdout.strip()
        with paused(pair.replica):
            refused = invoke("keys", "revoke", key, env=env)
        assert (refused.exit_code, "replicas" in refused.stderr) == (1, True)
        assert invoke("keys", "revoke", key, env=env).exit_code == 0
        pair.fail_over()
        assert "revoked" in invoke("keys", "list", env=env).stdout


def test_a_key_works_at_once_in_its_role_until_it_is_revoked(service):
    made = service.command("keys", "create", "--app", "key-test", "--role", "auditor")
    assert (made.returncode, made.stderr) == (0, "")
    assert re.fullmatch(r"\S+\n", made.stdout)
    key = made.stdout.strip()
    with service.client(key) as client:
        assert client.get("/v1/games").status_code == 200
        assert client.post("/v1/games", json=GAME).status_code == httpx.codes.FORBIDDEN

        listed = service.command("keys", "list").stdout
        assert key not in listed
        id = re.search(r"^(\S+) +key-test +auditor +\S+Z +active +never +read$", listed, re.MULTILINE)[1]
        assert service.command("keys", "revoke", id).returncode == 0
        assert client.get("/v1/games").status_code == httpx.codes.UNAUTHORIZED


def test_a_bad_app_name_and_an_unknown_key_each_get_one_line(redis_server):
    env = {"RUMMY_REDIS_URL": redis_server.url, "RUMMY_SECRET": SECRET}
    for args, words in [
        (["create", "--app", "my app", "--role", "operator"], "An app's name is"),
        (["revoke", "nothing"], "no such key"),
    ]:
        done = run_rummy("keys", *args, env=env)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        assert words in done.stderr


def test_keys_made_at_once_before_the_first_start_all_work(tmp_path, monkeypatch):
    argv = [*RUMMY, "keys", "create", "--app", "early", "--role", "operator", "--data-dir", tmp_path / "data"]
    commands = [subprocess.Popen(argv, env=environment(), stdout=subprocess.PIPE, text=True) for _ in range(2)]
    keys = {command.communicate()[0].strip() for command in commands}
    assert len(keys) == 2
    assert not DataDir(tmp_path / "data").socket.exists()

    with Service(env={"RUMMY_API_KEY": "", "RUMMY_SECRET": ""}, data_dir=tmp_path / "data") as service:
        for key in keys:
            with service.client(key) as client:
                assert client.post("/v1/games", json=GAME).status_code == 201
        monkeypatch.delenv("RUMMY_API_KEY", raising=False)
        assert find_service(tmp_path / "data") == (service.url, service.key)


def test_revoking_the_services_own_key_says_how_it_is_replaced(service, tmp_path):
    for named in (service.key, "default"):
        refused = service.command("keys", "revoke", named)
        assert (refused.returncode, "change RUMMY_API_KEY" in refused.stderr) == (1, True)
    (tmp_path / "api-key").write_text("made-by-serve\n")
    env = {"RUMMY_REDIS_URL": service.redis_url, "RUMMY_API_KEY": "", "RUMMY_DATA_DIR": tmp_path}
    env["RUMMY_ARCHIVE_URL"] = service.archive_url
    env["RUMMY_ARCHIVE_URL"] = default_archive_url(DataDir(service.data_dir))
    refused = service.command("keys", "revoke", "made-by-serve", env=env)
    assert f"delete {tmp_path}/api-key and restart" in refused.stderr
    assert "made-by-serve" not in refused.stderr
