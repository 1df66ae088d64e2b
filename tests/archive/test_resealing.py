"""`rummy reseal`, after which a retired secret can be dropped."""

from contextlib import closing

import pytest

from rummy.archive.database import Database
from rummy.ledger.results import results_key
from rummy.ledger.stored import Ledger, ledger_key
from rummy.proofs.chain import link
from rummy.proofs.keyring import Keyring
from rummy.rules.table.refusal import Refusal
from rummy.settings import Settings, SetupError
from rummy.startup import check_start
from rummy.store import keyspace
from rummy.store.api_keys import ApiKeys
from rummy.store.due import DueSet
from rummy.store.log import EventLog
from rummy.store.outages import send_api_heartbeat
from rummy.store.redis.connection import Store
from rummy.store.retired_keys import PUBLIC_KEYS, published_keys
from rummy.stored_secrets import SECRETS_KEY
from rummy.webhooks.endpoints import Endpoint, Endpoints
from rummy.webhooks.outbox import Outbox
from tests.support.archived import finished, rule, sql
from tests.support.backups import Site
from tests.support.local_game import open_referee
from tests.support.purging import purge, run_workers
from tests.support.redis_server import RedisServer
from tests.support.service import SECRET
from tests.support.table import Table

NEW, NEWER = "a new secret that is long enough to use", "a newer secret that is long enough to use"
OLD_ID, NEW_ID = Keyring(SECRET).key_id, Keyring(NEW).key_id
WEBHOOK = Endpoint("wh_1", "default", "https://app.example/hooks", [], "2030-01-01T00:00:00.000Z", OLD_ID)

on_sqlite = pytest.mark.parametrize("archive_url", ["sqlite"], indirect=True)


class Stocked:
    """A store with a game in each place, and one of everything else that is signed."""

    def __init__(self, site):
        self.site, self.archived = site, finished(site)
        site.archive()
        self.copied, self.amended = finished(site), finished(site)
        site.archive(keep_ms=2**50)
        rule(site, self.amended.id, "void")  # so its copy is behind
        self.ended, self.live = finished(site), Table("points", seed="live")
        site.put(self.live)
        site.count()
        self.key = ApiKeys(site.store, site.keyring).create("default", ["read", "purge"], name="Night shift")
        Endpoints(site.store, site.keyring, "default").add(WEBHOOK)
        Outbox(site.store, site.keyring, "default", WEBHOOK.id).add([("msg_1", b"{}")], now=0)
        self.tables = [self.archived, self.copied, self.amended, self.ended, self.live]

    def seen_with(self, secret):
        """What a process that has only that secret reads."""
        site = Site(self.site.url, self.site.env["RUMMY_ARCHIVE_URL"], secret)
        store, keyring = site.store, site.keyring
        with closing(site.log.archive):
            copies = [site.log.archive.read(table.id) for table in self.tables[:3]]
            return {
                "games": [(game.events, game.damage) for game in (site.game(table.id) for table in self.tables)],
                "copies": [(copy.entries, copy.attempts, site.log.archive.fault_in(copy)) for copy in copies],
                "ledger": Ledger(store, keyring, "default").page(0),
                "key": ApiKeys(store, keyring).find(self.key)._asdict(),
                "webhook": Endpoints(store, keyring, "default").get(WEBHOOK.id).secret(keyring),
                "message": Outbox(store, keyring, "default", WEBHOOK.id).get("msg_1").body,
            }


@pytest.fixture
def stocked(site):
    return Stocked(site)


def reseal(site):
    return site.run("reseal", secret=NEW, retired=SECRET)


def start(site, secret, retired=""):
    secrets = {"RUMMY_SECRET": secret, "RUMMY_RETIRED_SECRETS": retired}
    check_start(Settings.from_env(site.env | secrets | {"RUMMY_ACCEPT_DATA_LOSS": "true"}), pytest.fail)


def needs_old_secret(site):
    try:
        start(site, NEW)
    except SetupError as refusal:
        assert OLD_ID in str(refusal) and "rummy reseal" in str(refusal)
        return True
    return False


def test_everything_reads_the_same_without_the_old_secret(site, stocked):
    before = stocked.seen_with(SECRET)
    assert needs_old_secret(site)
    result = reseal(site)
    assert result.exit_code == 0, result.output
    assert not needs_old_secret(site) and stocked.seen_with(NEW) == before
    assert site.run("audit", secret=NEW).exit_code == 0

    assert "resealed 5 games" in result.stdout and "Webhook wh_1 of app default keeps its signing" in result.stdout
    assert [table.id for table in stocked.tables if table.id in result.stdout] == [stocked.live.id]
    assert "Resealing the archive" in result.stderr
    assert site.store.call("SMEMBERS", SECRETS_KEY) == [NEW_ID.encode()]
    assert sql(site.env["RUMMY_ARCHIVE_URL"], "SELECT key_id FROM secrets") == [(NEW_ID,)]


@on_sqlite
def test_a_repeat_of_an_old_request_takes_no_effect_and_says_why_once_the_secret_is_dropped(site, stocked):
    assert reseal(site).exit_code == 0
    later = Site(site.url, site.env["RUMMY_ARCHIVE_URL"], NEW)
    with closing(later.log.archive):
        before = later.game(stocked.amended.id).events
        with pytest.raises(Refusal, match="idempotency_key_reused") as refused:
            rule(later, stocked.amended.id, "void")
        assert "before the service's secret changed" in refused.value.detail
        assert later.game(stocked.amended.id).events == before


@on_sqlite
def test_no_key_but_an_idempotency_record_is_left_with_the_old_secrets_mac(site, stocked):
    def holds(value):
        if isinstance(value, bytes):
            return bytes.fromhex(OLD_ID) in value
        return any(map(holds, value.values() if isinstance(value, dict) else value))

    def holders():
        return {key.split(":")[-2] for key, value in site.contents().items() if holds(value)}

    assert holders() > {"once", "head", "results"}
    assert reseal(site).exit_code == 0
    assert holders() == {"once"} and site.store.call("EXISTS", results_key(stocked.ended.id))


@on_sqlite
def test_old_public_keys_stay_published_through_another_reseal_and_a_backup(site, stocked, tmp_path):
    before = stocked.seen_with(SECRET)
    assert reseal(site).exit_code == 0 and site.run("reseal", secret=NEWER, retired=NEW).exit_code == 0
    assert stocked.seen_with(NEWER) == before
    assert site.run("export", tmp_path / "backup", secret=NEWER).exit_code == 0
    with RedisServer() as redis:
        restored = Site(redis.url, secret=NEWER)
        assert restored.run("import", tmp_path / "backup").exit_code == 0
        restored.store.call("HSET", PUBLIC_KEYS, "0" * 16, bytes(56))
        assert published_keys(restored.store, restored.keyring) == Keyring(NEWER, [NEW, SECRET]).public_keys
        webhook = Endpoints(restored.store, restored.keyring, "default").get(WEBHOOK.id)
        assert webhook.secret(restored.keyring) == before["webhook"]


def an_event_is_lost(site, stocked):
    site.lose_event(stocked.live.id, 2)
    return stocked.live.id, "Event 2"


def an_archived_row_is_edited(site, stocked):
    sql(site.env["RUMMY_ARCHIVE_URL"], "UPDATE seats SET total = 99 WHERE game = :id", id=stocked.archived.id)
    return stocked.archived.id, "rows for this game were changed"


def the_copy_of_a_game_in_redis_is_edited(site, stocked):
    sql(site.env["RUMMY_ARCHIVE_URL"], "UPDATE seats SET total = 99 WHERE game = :id", id=stocked.copied.id)
    return stocked.copied.id, "copy in the archive differs"


def a_ruling_is_lost(site, stocked):
    site.store.call("DEL", *(keyspace.of_game(stocked.amended.id, name) for name in ("log", "head")))
    return stocked.amended.id, "ledger shows that the game was amended"


def a_game_is_signed_behind_the_ledgers_back(site, stocked):
    table = finished(site)
    site.store.call("ZREM", DueSet.of_game("ledger", table.id).key, table.id)
    return table.id, "ledger does not show"


def an_illegal_log_is_signed(site, stocked):
    table = Table("points", seed="illegal")
    table.move("drop")
    table.events[-1]["actor"] = "referee"
    link(table.id, table.events, None, table.state.seed)
    site.put(table)
    assert not site.game(table.id).damage
    return table.id, ""


@on_sqlite
@pytest.mark.parametrize(
    "spoil",
    [
        an_event_is_lost,
        an_archived_row_is_edited,
        the_copy_of_a_game_in_redis_is_edited,
        a_ruling_is_lost,
        a_game_is_signed_behind_the_ledgers_back,
        an_illegal_log_is_signed,
    ],
)
def test_a_game_at_fault_is_named_and_not_blessed(site, stocked, spoil):
    id, cause = spoil(site, stocked)
    result = reseal(site)
    [line] = [line for line in result.stderr.splitlines() if id in line]
    assert result.exit_code == 1 and cause in line and "1 fault found" in result.stderr
    assert needs_old_secret(site)
    assert site.game(stocked.ended.id).head["key_id"] == NEW_ID


@on_sqlite
def test_a_bad_copy_is_mended_as_the_message_says(site, stocked):
    the_copy_of_a_game_in_redis_is_edited(site, stocked)
    assert "`rummy archive`" in reseal(site).stderr
    site.env["RUMMY_ARCHIVE_AFTER"] = str(10**9)
    assert site.run("archive", secret=NEW, retired=SECRET).exit_code == 0
    assert reseal(site).exit_code == 0 and not needs_old_secret(site)


@on_sqlite
def test_a_game_that_is_gone_is_named(site, stocked):
    for table, column in (("games", "id"), ("logs", "game")):
        sql(site.env["RUMMY_ARCHIVE_URL"], f"DELETE FROM {table} WHERE {column} = :id", id=stocked.archived.id)
    result = reseal(site)
    assert result.exit_code == 1 and stocked.archived.id in result.stderr


@on_sqlite
def test_a_damaged_ledger_leaves_itself_and_its_games_as_they_were(site, stocked):
    site.store.call("HSET", ledger_key("default"), "entries:0", b"")
    before = site.contents("*:head:*") | site.contents("*{app:*:ledger")
    result = reseal(site)
    assert result.exit_code == 1 and "ledger of app default is damaged" in result.stderr
    assert site.contents("*:head:*") | site.contents("*{app:*:ledger") == before


@on_sqlite
@pytest.mark.parametrize("key", [keyspace.API_KEYS, keyspace.of_app("default", "webhooks")])
def test_an_edited_record_is_named_and_not_blessed(site, stocked, key):
    field, record = site.store.call("HGETALL", key)
    site.store.call("HSET", key, field, edited := record.replace(b"default", b"another"))
    result = reseal(site)
    assert result.exit_code == 1 and f"HDEL {key} {field.decode()}" in result.stderr
    assert site.store.call("HGET", key, field) == edited


@on_sqlite
def test_columns_that_were_forged_with_the_old_secret_are_made_again_from_the_log(site, stocked):
    id, database = stocked.archived.id, site.log.archive.in_use()
    seen = database.read([id])
    forged = seen[id]._replace(game={**seen[id].game, "rounds": 99}).with_macs(site.keyring)
    database.write([forged], seen)
    assert reseal(site).exit_code == 0
    assert database.read([id])[id].game["rounds"] == 1


@on_sqlite
def test_entries_that_were_given_up_stay_so(site, stocked):
    a_ruling_is_lost(site, stocked)
    assert site.log.ledger.give_up_lacking(site.game(stocked.amended.id))
    assert reseal(site).exit_code == 0
    assert site.run("audit", secret=NEW).exit_code == 0


@on_sqlite
def test_purged_games_stay_purged_and_a_ledger_alone_needs_its_secret(site):
    start(site, SECRET)
    removed, waiting = finished(site), finished(site)
    site.archive()
    purge(site, removed.id)
    run_workers(site)
    purge(site, waiting.id)
    entries = Ledger(site.store, site.keyring, "default").page(0)
    result = reseal(site)
    assert result.exit_code == 1 and "purged game has yet to be deleted" in result.stderr

    worker = Site(site.url, site.env["RUMMY_ARCHIVE_URL"], NEW)
    with closing(worker.log.archive):
        run_workers(worker)
    assert reseal(site).exit_code == 0 and not needs_old_secret(site)
    assert Ledger(site.store, Keyring(NEW), "default").page(0) == entries
    assert [entry["type"] for entry in entries].count("purged") == 2
    assert site.run("audit", secret=NEW).exit_code == 0
    with pytest.raises(SetupError, match=f"This Redis .* {NEW_ID}"):
        check_start(Settings(redis_url=site.url, secret=NEWER, accept_data_loss=True), pytest.fail)


class Killed(BaseException):
    pass


@pytest.mark.slow
def test_it_can_be_stopped_after_any_write_and_run_again(site, stocked, monkeypatch):
    before, stops = stocked.seen_with(SECRET), 0

    def stop_if_changed(function):
        def stopping(*args):
            was = signed()
            result = function(*args)
            if signed() != was:
                raise Killed
            return result

        return stopping

    def signed():
        macs = sql(site.env["RUMMY_ARCHIVE_URL"], "SELECT mac FROM logs ORDER BY game")
        return site.contents("*:head:*"), site.contents("*{app*"), macs

    for owner, name in ((EventLog, "replace_head"), (Database, "rewrite"), (Ledger, "append"), (Endpoints, "reseal")):
        monkeypatch.setattr(owner, name, stop_if_changed(getattr(owner, name)))
    while True:
        try:
            result = reseal(site)
            break
        except Killed:
            stops += 1
            assert site.run("audit", secret=NEW, retired=SECRET).exit_code == 0
            assert needs_old_secret(site) or stocked.seen_with(NEW) == before
    assert result.exit_code == 0 and stops == 7 and stocked.seen_with(NEW) == before


def test_what_is_changed_or_deleted_meanwhile_stays_so(site, stocked, monkeypatch):
    url, rewrite, pages = site.env["RUMMY_ARCHIVE_URL"], Database.rewrite, Store.pages

    def delete_first(database, new, seen):
        for table, column in (("games", "id"), ("seats", "game"), ("logs", "game")):
            sql(url, f"DELETE FROM {table} WHERE {column} = :id", id=stocked.archived.id)
        rewrite(database, new, seen)

    def revoke_after_reading(store, command, key):
        for page in pages(store, command, key):
            if key == keyspace.API_KEYS:
                ApiKeys(store, Keyring(NEW, [SECRET])).revoke(stocked.key)
            yield page

    monkeypatch.setattr(Database, "rewrite", delete_first)
    monkeypatch.setattr(Store, "pages", revoke_after_reading)
    reseal(site)
    assert site.log.archive.read(stocked.archived.id) is None
    assert [key.revoked for key in ApiKeys(site.store, Keyring(NEW)).list()] == [True]


@on_sqlite
def test_a_write_under_the_old_secret_meanwhile_is_noticed(site, stocked, monkeypatch):
    rewrite = Database.rewrite
    monkeypatch.setattr(Database, "rewrite", lambda *args: (rewrite(*args), finished(site)))
    result = reseal(site)
    assert result.exit_code == 1 and "under a retired secret meanwhile" in result.stderr and needs_old_secret(site)


@on_sqlite
def test_a_process_that_has_the_game_cached_still_gives_its_events(site, stocked):
    games = open_referee(site.url, secret=NEW, retired_secrets=(SECRET,)).games
    games.load(stocked.live.id)
    assert reseal(site).exit_code == 0
    game, events = games.events_after(games.load(stocked.live.id), 0)
    assert game.head["key_id"] == NEW_ID and list(events) == stocked.live.events


@on_sqlite
def test_it_refuses_without_a_retired_secret_or_beside_a_service_that_lacks_the_new_one(site, stocked):
    assert "RUMMY_RETIRED_SECRETS" in site.run("reseal").stderr
    send_api_heartbeat(site.store, "api", "start")
    before = stocked.seen_with(SECRET)
    for secret in (SECRET, NEWER):
        start(site, secret, retired=SECRET)
        result = reseal(site)
        assert result.exit_code == 1 and "running under another RUMMY_SECRET" in result.stderr
    assert stocked.seen_with(SECRET) == before
    start(site, NEW, retired=SECRET)
    assert reseal(site).exit_code == 0
