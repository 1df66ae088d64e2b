"""A process refuses stores that were written under a secret which it lacks."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from rummy import stored_secrets
from rummy.proofs.keyring import Keyring
from rummy.settings import Settings, SetupError
from rummy.startup import check_start
from rummy.store.api_keys import ApiKeys
from rummy.webhooks.endpoints import Endpoint, Endpoints
from tests.support import recorded_store
from tests.support.archived import finished, sql
from tests.support.backups import Site
from tests.support.commands import invoke
from tests.support.forged_store import StoredLog
from tests.support.redis_server import RedisServer
from tests.support.service import SECRET, Api, Service, Worker

NEW = "a new secret that is long enough to use"
OLD_ID, NEW_ID = Keyring(SECRET).key_id, Keyring(NEW).key_id
FIXTURES = recorded_store.FOLDER.parent


@pytest.fixture
def site(redis_server, tmp_path):
    site = Site(redis_server.url, f"sqlite:///{tmp_path}/archive.sqlite3")
    yield site
    site.log.archive.close()


def start(env, secret, retired="", lost=""):
    secrets = {"RUMMY_SECRET": secret, "RUMMY_RETIRED_SECRETS": retired, "RUMMY_LOST_SECRETS": lost}
    check_start(Settings.from_env(env | secrets), pytest.fail)


def refusal(*args, **settings):
    with pytest.raises(SetupError) as raised:
        start(*args, **settings)
    return str(raised.value)


def a_game(site):
    finished(site)


def an_archived_game(site):
    finished(site)
    site.archive()


def an_api_key(site):
    ApiKeys(site.store, site.keyring).create("shop", "auditor")


def a_webhook(site):
    endpoint = Endpoint("wh_1", "shop", "https://app.example/hooks", [], "2030-01-01T00:00:00.000Z", OLD_ID)
    Endpoints(site.store, site.keyring, "shop").add(endpoint)


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize("write", [a_game, an_archived_game, an_api_key, a_webhook])
def test_whatever_was_written_needs_its_secret_as_the_current_one_or_a_retired_one(site, write, has_record):
    if has_record:
        start(site.env, SECRET)
    write(site)
    assert f"another secret (key {OLD_ID})" in refusal(site.env, NEW)
    start(site.env, NEW, retired=SECRET)
    assert OLD_ID in refusal(site.env, NEW)
    start(site.env, NEW, lost=OLD_ID)


def test_going_back_to_the_old_secret_is_refused_once_the_new_one_has_signed_something(site):
    finished(site)
    start(site.env, NEW, retired=SECRET)
    start(site.env, SECRET)
    ApiKeys(site.store, Keyring(NEW)).create("shop", "auditor")
    assert NEW_ID in refusal(site.env, SECRET)


def test_both_stores_record_their_secrets_so_that_a_start_reads_no_game(site, monkeypatch):
    an_archived_game(site)
    start(site.env, NEW, retired=SECRET)
    assert {id.decode() for id in site.store.call("SMEMBERS", stored_secrets.SECRETS_KEY)} == {OLD_ID, NEW_ID}
    assert {id for (id,) in sql(site.env["RUMMY_ARCHIVE_URL"], "SELECT key_id FROM secrets")} == {OLD_ID, NEW_ID}
    monkeypatch.setattr(stored_secrets, "_require_known", lambda *_: pytest.fail("The games were read."))
    start(site.env, NEW, retired=SECRET)


def test_staging_is_refused_the_archive_of_production_and_changes_neither_store(redis_server, tmp_path):
    production = recorded_store.load(redis_server.url, tmp_path)
    before = (tmp_path / "archive.sqlite3").read_bytes()
    with RedisServer() as own:
        staging = {"RUMMY_REDIS_URL": own.url}
        start(staging, NEW)
        assert refusal(production | staging, NEW).startswith("The archive was written under another secret")
        start(staging, NEW)
    assert (tmp_path / "archive.sqlite3").read_bytes() == before


def test_staging_is_refused_an_archive_that_has_no_game_yet(site):
    start(site.env, SECRET)
    with RedisServer() as own:
        assert f"The archive was written under another secret (key {OLD_ID})" in refusal(
            site.env | {"RUMMY_REDIS_URL": own.url}, NEW
        )
    assert sql(site.env["RUMMY_ARCHIVE_URL"], "SELECT key_id FROM secrets") == [(OLD_ID,)]


def test_a_secret_that_was_mistyped_at_the_first_start_blocks_nobody(site):
    start(site.env, NEW)
    start(site.env, SECRET)
    site.store.on_each_primary("FLUSHALL")
    start(site.env, SECRET)


def test_a_redis_from_1_0_needs_its_secret(redis_server):
    recorded_store.run_commands(redis_server.url, FIXTURES / "format-1/redis.ndjson")
    assert "d7bb6e9233ac61f4" in refusal({"RUMMY_REDIS_URL": redis_server.url}, NEW)


def test_a_backup_that_is_imported_under_a_retired_secret_still_needs_it(site):
    start(site.env, NEW)
    retired = {"RUMMY_SECRET": NEW, "RUMMY_RETIRED_SECRETS": recorded_store.FACTS["secret"]}
    assert invoke("import", recorded_store.FOLDER / "backup.ndjson", env=site.env | retired).exit_code == 0
    assert Keyring(recorded_store.FACTS["secret"]).key_id in refusal(site.env, NEW)


def test_damage_to_a_game_is_not_taken_for_another_secret(site):
    an_archived_game(site)
    with closing(sqlite3.connect(site.log.archive.file)) as database, database:
        database.execute("UPDATE games SET mac = randomblob(length(mac))")
        database.execute("UPDATE logs SET head = randomblob(length(head))")
    log = StoredLog(site.store, finished(site).id)
    log.write_head(log.head[::-1])
    start(site.env, SECRET)


@pytest.mark.slow
def test_every_process_refuses_in_one_line(site):
    finished(site)
    env = {"RUMMY_SECRET": NEW, "RUMMY_REDIS_URL": site.url}
    for process in (Service(env=env), Api(site.url, env=env), Worker(site.url, env=env)):
        ran = subprocess.run(process.argv, env=process.env, capture_output=True, text=True, timeout=120)
        process.close()
        [line] = ran.stderr.splitlines()
        assert ran.returncode == 1 and OLD_ID in line and NEW not in line
