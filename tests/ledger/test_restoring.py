"""The ledger through an upgrade, a backup and a rebuild."""

import json

import pytest

from rummy.ledger.enter_game import enter_game
from rummy.ledger.stored import Ledger, ledger_key
from tests.ledger.games import enter, finished, served
from tests.support.backups import Site, read_records
from tests.support.service import Worker
from tests.support.waiting import wait_until
from tests.test_format_1 import FACTS, FIXTURES, evidence

RETIRED = FACTS["secret"].replace(",", r"\,")


def put_back(site):
    for line in (FIXTURES / "redis.ndjson").read_bytes().splitlines():
        site.store.call(*(part.encode("latin-1") for part in json.loads(line)))


def import_backup(site):
    assert site.run("import", FIXTURES / "backup.ndjson", retired=RETIRED).exit_code == 0


@pytest.mark.parametrize("arrive", [put_back, import_backup])
def test_a_worker_enters_what_format_1_stored_under_a_secret_since_retired(redis_server, arrive):
    site = Site(redis_server.url)
    arrive(site)
    logs = {game["id"]: evidence(variant)["events"] for variant, game in FACTS["games"].items()}
    app = evidence("deals")["events"][0]["data"]["app"]

    def finals():
        return {entry["game"]: entry["result"] for entry in served(site, app) if entry["result"]}

    with Worker(site.url, "--queue", "tallies", env={"RUMMY_RETIRED_SECRETS": RETIRED}):
        wait_until(lambda: finals().keys() >= logs.keys())
    entries = served(site, app)
    for game in FACTS["games"].values():
        events, own = logs[game["id"]], [entry for entry in entries if entry["game"] == game["id"]]
        assert [entry["type"] for entry in own[:2]] == ["created", "ended"]
        assert [entry["hash"] for entry in own] == [events[entry["seq"] - 1]["hash"] for entry in own]
        assert [player["total"] for player in own[-1]["result"]["standings"]] == game["totals"]


def test_a_restore_keeps_positions_and_a_rebuild_adds_only_what_is_missing(site, app, redis_server, tmp_path):
    tables = [finished(app) for _ in range(5)]
    for table in tables[:4]:
        enter(site, table)
    tables[0].rule("void")
    enter(site, tables[0])
    site.put(tables[4])
    backup, honest = site.export(tmp_path / "backup"), served(site, app)
    kinds = [record["kind"] for record in read_records(backup)]
    assert "ledger" not in kinds[kinds.index("game") :]

    restored = Site(redis_server.url)
    assert restored.run("import", backup).exit_code == 0
    assert served(restored, app) == honest
    assert Ledger(restored.store, site.keyring, app).checkpoint() == Ledger(site.store, site.keyring, app).checkpoint()

    enter_game(site.referee.log, site.keyring, site.game(tables[4].id), replicas=0)
    for command in (["rebuild"], ["import", backup], ["rebuild"]):
        assert restored.run(*command).exit_code == 0
        assert served(restored, app) == served(site, app)
    assert len(served(site, app)) == len(honest) + 2


def test_a_damaged_ledger_is_reported_and_the_advice_mends_it(redis_server, app, tmp_path):
    site, early, late = Site(redis_server.url), finished(app), finished(app)
    enter(site, early)
    backup = site.export(tmp_path / "backup")
    enter(site, late)
    honest = served(site, app)
    site.store.call("HDEL", ledger_key(app), "entries:0")
    for command in (["export", tmp_path / "later"], ["rebuild"], ["import", backup]):
        result = site.run(*command)
        assert result.exit_code == 1
        assert f"ledger of app {app} is damaged" in result.output.lower()
    assert f"RENAME {ledger_key(app)}" in result.output

    site.store.call("RENAME", ledger_key(app), ledger_key(app) + ":set-aside")
    assert [site.run(*command).exit_code for command in (["import", backup], ["rebuild"])] == [0, 0]
    assert served(site, app) == honest
