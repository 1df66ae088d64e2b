import re
import secrets
import subprocess
from hashlib import sha256

import httpx
import orjson
import pytest

from rummy.proofs.keyring import Keyring
from rummy.rules.table.times import read_time, write_time
from rummy.server.data_dir import DataDir
from rummy.server.store_access import default_archive_url, find_service
from rummy.store.keyspace import API_KEYS
from rummy.store.macs import add_mac
from rummy.store.redis.connection import connect
from tests.support.apps import api_keys
from tests.support.commands import invoke
from tests.support.http_game import HttpGame, ok
from tests.support.redis_sets import ReplicatedPair, paused
from tests.support.service import RUMMY, SECRET, Service, environment, run_rummy
from tests.support.socket_client import Socket
from tests.support.stream import Stream
from tests.support.waiting import now_ms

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


@pytest.mark.parametrize(
    ("options", "role", "allow"),
    [
        (["--role", "Support"], "support", ["read", "clock", "results"]),
        (["--allow", "results, clock,read"], "support", ["read", "clock", "results"]),
        (["--allow", "Purge,", "--allow", "read purge"], "custom", ["read", "purge"]),
    ],
)
def test_a_key_has_the_permissions_name_and_expiry_that_it_was_given(service, options, role, allow):
    env = {"RUMMY_REDIS_URL": service.redis_url, "RUMMY_SECRET": service.secret}
    env["RUMMY_ARCHIVE_URL"] = service.archive_url
    key = invoke("keys", "create", "--app", "desk", "--name", " आशा's desk", "--expires", "30", *options, env=env)
    with service.client(key.stdout.strip()) as client:
        told = ok(client.get("/v1/credential"))
    assert (told["role"], told["allow"], told["name"]) == (role, allow, "आशा's desk")
    [row] = [line.split() for line in invoke("keys", "list", env=env).stdout.splitlines() if told["key_id"] in line]
    assert row[4:] == ["active", told["expires_at"], ",".join(allow), "आशा's", "desk"]
    assert read_time(told["expires_at"]) - read_time(row[3]) == 30 * 86_400_000


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--allow", "read,clocks"], "no permission 'clocks'. Choose from read, clock, results, seats,"),
        (["--allow", ","], "at least one permission"),
        (["--allow", "read", "--role", "auditor"], "either --role or --allow"),
        ([], "either --role or --allow"),
        *((["--role", "auditor", "--expires", days], "more than 0 days") for days in ("0", "-1", "nan", "1e9")),
        *((["--role", "auditor", "--name", name], "one line") for name in ("a\x1b[2J", "a\nb", "a" * 65)),
    ],
)
def test_a_bad_option_is_named_and_no_key_is_made(redis_server, options, words):
    env = {"RUMMY_REDIS_URL": redis_server.url, "RUMMY_SECRET": SECRET}
    done = invoke("keys", "create", "--app", "shop", *options, env=env)
    assert (done.exit_code in (1, 2), done.stdout, words in done.stderr) == (True, "", True)
    assert not redis_server.client().exists(API_KEYS)


@pytest.mark.parametrize(
    ("role", "allow"),
    [("auditor", ["read"]), ("operator", ["read", "clock", "results", "seats", "create", "webhooks"])],
)
def test_a_key_that_an_earlier_release_stored_keeps_what_it_could_do(service, role, allow):
    id = secrets.token_hex(6)
    key = f"rk_{id}_{'0' * 48}"
    record = {"id": id, "app": "old", "role": role, "created_at": "2025-01-01T00:00:00.000Z", "revoked": False}
    body = orjson.dumps(record | {"digest": sha256(key.encode()).hexdigest()})
    connect(service.redis_url).call("HSET", API_KEYS, id, add_mac(Keyring(service.secret), "api-key", body))
    with service.client(key) as client:
        told = ok(client.get("/v1/credential"))
    assert (told["role"], told["allow"], told["name"], told["expires_at"]) == (role, allow, None, None)


def test_an_expired_key_gets_401_and_no_further_event_on_what_it_has_open(service):
    keys = api_keys(service)
    key = keys.create("default", "auditor", days=1)
    with service.client() as client:
        game = HttpGame(client)
        with Stream(service, game, key) as stream, Socket(service, game, key=key) as socket:
            stream.through(game.created["version"])
            keys.save(keys.find(key)._replace(expires_at=write_time(now_ms())))
            game.draw_and_throw(0)
            assert (stream.to_its_end()[-1]["seq"], stream.comments) == (game.created["version"], ["unauthorized"])
            assert (socket.to_its_close(), socket.events) == ((4401, "unauthorized"), [])
        assert "This key expired at" in ok(game.get("", key), 401)["detail"]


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
