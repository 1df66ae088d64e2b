"""`rummy export` and `rummy import`."""

import json
import stat

import pytest

from rummy.backup.records import with_mac
from rummy.migrations import LAYOUT_KEY
from rummy.proofs.chain import link
from rummy.proofs.keyring import Keyring
from rummy.rules.table.refusal import Refusal
from rummy.store import keyspace
from rummy.store.api_keys import ApiKeys
from rummy.store.attempts import attempts_key, attempts_of, record_attempt
from rummy.store.redis.connection import StoreUnavailable
from rummy.webhooks.endpoints import Endpoint, Endpoints
from tests.support.backups import Site, read_records, write_records
from tests.support.local_game import LocalGame
from tests.support.redis_server import RedisServer
from tests.support.service import SECRET
from tests.support.staging import thirteen_card, win_round
from tests.support.table import Table

OTHER_SECRET = "another-secret-0123456789abcdef0123456789"
ATTEMPT = {"at": "2030-01-01T00:00:00.000Z", "seat": 1, "code": "not_your_turn", "version": 4, "type": "drop"}


@pytest.fixture
def finished():
    """Ten events."""
    table = thirteen_card("points", winners=(1,))
    win_round(table, 1)
    return table


@pytest.fixture
def live():
    return Table(players=[{"id": "आशा"}, {"id": "b"}], seed=1, turn_seconds=30)


@pytest.fixture(scope="module")
def servers():
    with RedisServer("--appendfsync", "no") as first, RedisServer("--appendfsync", "no") as second:
        yield first, second


def emptied(server):
    site = Site(server.url)
    site.store.call("FLUSHALL")
    return site


@pytest.fixture
def old(servers, finished, live):
    site = emptied(servers[0])
    site.put(finished)
    site.put(live)
    site.keys = ApiKeys(site.store, site.keyring)
    site.key = site.keys.create("default", "auditor")
    site.webhooks = Endpoints(site.store, site.keyring, "default")
    site.webhooks.add(Endpoint("w1", "default", "https://example.com/", [], ATTEMPT["at"], site.keyring.key_id))
    for attempt in (ATTEMPT, ATTEMPT, ATTEMPT | {"seat": 0}):
        record_attempt(site.store, live.id, attempt)
    return site


@pytest.fixture
def new(servers):
    return emptied(servers[1])


@pytest.fixture
def backup(old, tmp_path):
    return old.export(tmp_path / "backup.ndjson")


def edited(backup, kind, edit, game=None):
    records = read_records(backup)
    edit(next(each for each in records if each["kind"] == kind and game in (None, each.get("game"))))
    return write_records(backup, records)


def test_a_backup_is_private_and_holds_no_secret(old, backup):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert SECRET not in backup.read_text()
    assert old.key not in backup.read_text()


def test_a_restored_store_holds_what_the_old_one_did(old, new, backup):
    result = new.run("import", backup)
    assert (result.exit_code, result.stdout) == (
        0,
        "API keys: 1 restored.\nWebhooks: 1 restored.\nGames: 2 restored.\n",
    )
    assert "2/2" in result.stderr
    for name in (
        "log:*",
        "head:*",
        "summary:*",
        "index:*",
        "due:play:app:*",
        "attempts:*",
        "keys",
        "webhooks",
        "hooked",
    ):
        assert new.contents(f"*}}:{name}") == old.contents(f"*}}:{name}") != {}


def test_importing_again_changes_nothing(new, backup):
    new.run("import", backup)
    before = new.contents()
    assert "Games: 2 already there." in new.run("import", backup).stdout
    assert new.contents() == before


def test_a_backup_that_was_reformatted_and_saved_by_windows_is_restored(old, new, backup, live):
    text = "\r\n".join(json.dumps(record, indent=2, sort_keys=True) for record in read_records(backup))
    backup.write_text(text, "utf-16")
    assert new.run("import", backup).exit_code == 0
    assert new.game(live.id).events == live.events


def test_a_later_backup_extends_a_log_and_an_earlier_one_leaves_it(old, new, backup, live, tmp_path):
    new.run("import", backup)
    live.draw_and_throw()
    old.put(live)
    record_attempt(old.store, live.id, ATTEMPT | {"version": 6})
    assert "1 extended" in new.run("import", old.export(tmp_path / "later")).stdout
    assert "1 ahead of the backup" in new.run("import", backup).stdout
    assert new.game(live.id).events == live.events
    assert attempts_of(new.referee.log, live.id, [0, 1]) == attempts_of(old.referee.log, live.id, [0, 1])


def test_a_different_log_is_never_overwritten(old, new, live, tmp_path):
    fork = Table(players=[{"id": "आशा"}, {"id": "b"}], seed=1, turn_seconds=30)
    fork.move("draw_discard")
    new.put(fork)
    live.draw_and_throw()
    old.put(live)
    for flags in ((), ("--replace-damaged", live.id, "--allow-rollback")):
        result = new.run("import", old.export(tmp_path / "backup"), *flags)
        assert result.exit_code == 1
        assert "differs from the backup's at event 5" in result.stderr
        assert new.game(live.id).events == fork.events


def test_an_edited_game_is_left_out_and_the_rest_restored(new, backup, finished, live):
    edited(backup, "game", lambda game: game["events"][5]["data"].update(card="AS"), finished.id)
    result = new.run("import", backup)
    assert result.exit_code == 1
    assert f"Game {finished.id} was not restored. It fails verification. Event 6" in result.stderr
    assert (new.game(finished.id), new.game(live.id).events) == (None, live.events)


def test_a_wrong_score_is_left_out_even_under_the_real_key(new, backup, finished):
    def forge(game):
        game["events"][8]["data"]["players"][0]["points"] = 2
        link(finished.id, game["events"][8:], game["events"][7]["hash"], finished.state.seed)
        game["head"] = new.keyring.sign_head(finished.id, 10, game["events"][-1]["hash"])
        del game["stamp"]
        game.update(with_mac(game, new.keyring))

    assert "fails verification" in new.run("import", edited(backup, "game", forge, finished.id)).stderr
    assert new.game(finished.id) is None


def test_a_receipt_cannot_pass_off_the_start_of_a_game_as_the_whole(new, backup, finished):
    receipt = new.keyring.sign_head(finished.id, 6, finished.events[5]["hash"])
    edited(backup, "game", lambda game: game.update(events=game["events"][:6], head=receipt), finished.id)
    assert "It was changed after the backup was made" in new.run("import", backup).stderr
    assert new.game(finished.id) is None


@pytest.mark.parametrize("change", [{"role": "operator"}, {"app": "other"}, {"digest": "0" * 64}])
def test_an_edited_backup_mints_no_key(new, backup, change):
    assert new.run("import", edited(backup, "api_key", lambda record: record["key"].update(change))).exit_code == 1
    assert ApiKeys(new.store, new.keyring).list() == []


def test_a_revoked_key_stays_revoked_and_a_revocation_is_carried_over(old, new, backup, tmp_path):
    new.run("import", backup)
    old.keys.revoke(old.key)
    assert old.run("import", backup).exit_code == 0
    assert old.keys.find(old.key) is None
    assert ApiKeys(new.store, new.keyring).find(old.key)
    new.run("import", old.export(tmp_path / "later"))
    assert ApiKeys(new.store, new.keyring).find(old.key) is None


def test_the_wrong_secret_is_explained_and_a_retired_one_will_do(old, new, backup, live, tmp_path):
    result = new.run("import", backup, secret=OTHER_SECRET)
    assert (result.exit_code, [*new.contents()]) == (2, [LAYOUT_KEY])
    assert "made under another secret" in result.stderr
    assert "another secret" in old.run("export", tmp_path / "none", secret=OTHER_SECRET).stderr
    assert not (tmp_path / "none").exists()

    assert new.run("import", backup, secret=OTHER_SECRET, retired=SECRET).exit_code == 0
    new.keyring = Keyring(OTHER_SECRET, [SECRET])
    assert new.game(live.id).damage is None


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda lines: lines[:-1], "cut off"),
        (lambda lines: [*lines[:-2], lines[-2][:500]], "cut off"),
        (lambda lines: lines[:3] + lines[4:], "taken from it"),
        (lambda lines: lines + lines, "one backup at a time"),
        (lambda lines: lines[3:], "not a backup"),
        (lambda lines: [lines[0].replace(b'"format":1', b'"format":2'), *lines[1:]], "format 2"),
        (lambda lines: [lines[0].replace(b'"format":1', b'"format":"1"'), *lines[1:]], "not a whole number"),
        (lambda lines: [], "empty"),
    ],
)
def test_a_file_that_is_not_one_whole_backup_says_so(old, backup, spoil, cause):
    backup.write_bytes(b"".join(spoil(backup.read_bytes().splitlines(keepends=True))))
    result = old.run("import", backup)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_an_export_that_fails_leaves_the_old_backup_and_nothing_else(old, backup, monkeypatch):
    def fail(*_):
        raise StoreUnavailable("Redis did not answer")

    before = backup.read_bytes()
    assert "--overwrite" in old.run("export", backup).stderr
    monkeypatch.setattr("rummy.backup.export.attempts_of", fail)
    assert old.run("export", backup, "--overwrite").exit_code == 1
    assert "No such file or directory" in old.run("export", backup.parent / "missing" / "file").stderr
    assert (list(backup.parent.iterdir()), backup.read_bytes()) == ([backup], before)


@pytest.mark.parametrize("command", [("XDEL", "6-0"), ("DEL",)])
def test_a_damaged_game_is_reported_and_stops_no_other(old, new, finished, live, tmp_path, command):
    old.store.call(command[0], keyspace.of_game(finished.id, "log"), *command[1:])
    exported = old.run("export", tmp_path / "backup")
    assert exported.exit_code == 1
    assert f"Game {finished.id} is damaged" in exported.stderr
    imported = new.run("import", tmp_path / "backup")
    assert (imported.exit_code, new.game(finished.id), new.game(live.id).events) == (1, None, live.events)
    assert "already damaged in this backup" in imported.stderr


def test_refused_moves_that_cannot_be_read_stop_no_backup(old, live, tmp_path):
    old.store.call("SET", attempts_key(live.id, 0), "junk")
    old.store.call("RPUSH", attempts_key(live.id, 1), "junk", "[]", "{}")
    [record] = [each for each in read_records(old.export(tmp_path / "backup")) if each.get("game") == live.id]
    assert record["attempts"] == [ATTEMPT, ATTEMPT]


def test_a_damaged_log_is_replaced_only_on_request_and_is_kept(old, backup, finished):
    old.lose_event(finished.id, 6)
    old.webhooks.delete("w1")
    [damaged] = old.contents(keyspace.of_game(finished.id, "log")).values()
    assert "Game beef is not in this backup" in old.run("import", backup, "--replace-damaged", "beef").stderr
    assert old.game(finished.id).damage

    assert old.run("import", backup, "--replace-damaged", finished.id).exit_code == 0
    assert old.game(finished.id).events == finished.events
    assert list(old.contents("*:set-aside:*:log:*").values()) == [damaged]
    assert old.webhooks.list() == []


@pytest.mark.parametrize("name", ["log", "head"])
def test_a_log_or_head_of_the_wrong_type_can_be_replaced(old, backup, live, name):
    old.store.call("DEL", keyspace.of_game(live.id, name))
    old.store.call("SADD", keyspace.of_game(live.id, name), "junk")
    assert f"--replace-damaged {live.id}" in old.run("import", backup).stderr
    assert old.run("import", backup, "--replace-damaged", live.id).exit_code == 0
    assert old.game(live.id).damage is None


def test_a_repair_keeps_the_moves_made_since_the_backup(old, backup, live):
    live.draw_and_throw()
    old.put(live)
    old.lose_event(live.id, 2)
    assert old.run("import", backup, "--replace-damaged", live.id).exit_code == 0
    assert old.game(live.id).events == live.events


@pytest.mark.parametrize("head_is_put_back", [False, True])
def test_a_repair_that_would_lose_moves_takes_a_second_flag(old, tmp_path, head_is_put_back):
    game = LocalGame(old.referee)
    backup, head = old.export(tmp_path / "backup"), old.game(game.id).stored_head
    game.move(0, "draw_stock", key="first")
    old.lose_event(game.id, 5)
    if head_is_put_back:
        old.store.call("SET", keyspace.of_game(game.id, "head"), head)
    with pytest.raises(Refusal, match="log_damaged"):
        game.move(0, "draw_stock")

    assert "reached event 5, and only 4" in old.run("import", backup, "--replace-damaged", game.id).stderr
    assert old.contents("*set-aside*") == {}
    assert old.run("import", backup, "--replace-damaged", game.id, "--allow-rollback").exit_code == 0
    assert game.move(0, "draw_stock", key="first").state.drawn
    assert old.game(game.id).state.version == 5
