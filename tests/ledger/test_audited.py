"""An auditor's own files, fetched from a real service that was restored from a backup under a new secret."""

import pytest

from rummy.backup.records import GAME
from rummy.rules.table.times import write_time
from rummy.verify.manifest import may_have_missed
from tests.support.auditing import says, verify_files
from tests.support.backups import Site, read_records, write_records
from tests.support.http_game import HttpGame, ok
from tests.support.ledgers import entries_once_there_are
from tests.support.redis_server import RedisServer
from tests.support.service import SECRET, Api, Worker
from tests.support.waiting import wait_until

NEW_SECRET = "another-secret-for-tests-0123456789abcdef"

pytestmark = pytest.mark.slow


def finished(client):
    game = HttpGame(client, "points")
    game.move(0, "drop")
    game.wait_for("finished")
    return game


def test_a_backup_restored_less_one_game_is_not_sound_until_that_game_is_back(redis_server, tmp_path):
    with Worker(redis_server.url), Api(redis_server.url) as api, api.client() as client:
        dropped, voided = finished(client), finished(client)
        ok(voided.rule("void"))
        entries = entries_once_there_are(client, 5)
        ended_at = max(entry["at"] for entry in entries if entry["game"] == dropped.id)
        kept = "--checkpoint", client.get("/v1/ledger/checkpoint").content, "--proof", voided.get("/proof", 0).content
        backup = Site(redis_server.url).export(tmp_path / "backup")
    others = [each for each in read_records(backup) if (each["kind"], each.get("game")) != (GAME, dropped.id)]
    env = {"RUMMY_SECRET": NEW_SECRET, "RUMMY_RETIRED_SECRETS": SECRET}

    with RedisServer() as empty, Api(empty.url, env=env) as api, api.client() as client:
        site = Site(empty.url)

        def audit_after_importing(file, status):
            imported = site.run("import", file, secret=NEW_SECRET, retired=SECRET)
            assert imported.exit_code == status, imported.output
            evidence, ledger = (client.get(path).content for path in ("/v1/evidence", "/v1/ledger/download"))
            keys = ok(client.get("/.well-known/jwks.json"))
            return verify_files(tmp_path, evidence, "--ledger", ledger, *kept, keys=keys)

        # A game that has only just ended could be missing honestly.
        wait_until(lambda: not may_have_missed(write_time(site.referee.clock()), ended_at))
        # The import complains of the gap, but only to the operator, and it restores the rest.
        less_one = write_records(tmp_path / "less-one", others)
        says(audit_after_importing(less_one, 2), 1, f"Game {dropped.id} is in the ledger", "missing from the period")
        says(audit_after_importing(backup, 0), 0, "size 5", "1 earlier checkpoint", f"void: 1\n  {voided.id}")
