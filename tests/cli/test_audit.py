import csv
import io
import json
import os
import pty
import subprocess

import pytest

from rummy.migrations import migrate
from rummy.referee import CommandRequest
from rummy.rules.table.commands import CreateGame, MakeRuling
from rummy.store import keyspace
from tests.support.commands import invoke
from tests.support.forged_store import StoredLog
from tests.support.local_game import LocalGame, open_referee
from tests.support.service import SECRET, run_rummy

FORMULA = '=HYPERLINK("x")\x1b[2J'


@pytest.fixture
def referee(redis_server):
    return open_referee(redis_server.url)


@pytest.fixture
def settings(redis_server):
    return {"RUMMY_REDIS_URL": redis_server.url, "RUMMY_SECRET": SECRET}


@pytest.fixture
def audit(settings):
    return lambda *args, **env: invoke("audit", *args, env=settings | env)


def aborted(referee, app="default", reference=None):
    id = referee.create(CreateGame(app, "points", [{"id": "a"}, {"id": "b"}], "5e" * 32, reference=reference)).id
    referee.submit(CommandRequest(id, lambda _: MakeRuling("abort", "A reason.", "default")))
    return id


def test_ended_and_live_games_that_are_sound_exit_0(referee, audit):
    assert audit().stdout == "No games.\n"
    ended, live = aborted(referee), LocalGame(referee)
    live.move(0, "draw_stock")
    done = audit()
    assert (done.exit_code, done.output.splitlines()[-1]) == (0, "2 games: 1 sound, 1 sound so far.")
    assert f"Games left open: 1\n  {live.id}  It was created at " in done.output
    assert f"Games aborted: 1\n  {ended}  Event 6 aborted it after the deal (ruling)." in done.output
    report = json.loads(audit("--format", "json").stdout)
    assert {kind: count for kind, count in report["findings"].items() if count} == {
        "open": 1,
        "aborted": 1,
        "no_entropy": 2,
        "rulings": 1,
    }
    found = {game["game"]: list(game["findings"]) for game in report["games"]}
    assert found == {ended: ["aborted", "no_entropy", "rulings"], live.id: ["open", "no_entropy"]}


def test_each_damaged_game_is_named_and_the_rest_are_still_verified(referee, audit):
    sound, edited, deleted, erased = (StoredLog(referee.store, aborted(referee)) for _ in range(4))
    edited.edit(3, count=12)
    deleted.write([])
    referee.store.call("DEL", erased.key, erased.head_key)
    done = audit("--format", "json")
    found = {game["game"]: game["first_bad_seq"] for game in json.loads(done.stdout)["games"]}
    assert (done.exit_code, found) == (1, {sound.id: None, edited.id: 3, deleted.id: 1, erased.id: 1})
    assert f"Game {edited.id} is not sound. First bad event: 3. Event 3 does not match its hash." in audit().stdout


@pytest.mark.parametrize("forgery", [("SET", "junk"), ("SET", '{"app": [1]}'), ("LPUSH", "x")])
def test_a_damaged_game_whose_summary_is_forged_too_is_still_reported(referee, audit, forgery):
    log = StoredLog(referee.store, aborted(referee))
    log.edit(3, count=12)
    referee.store.call("DEL", summary := keyspace.of_game(log.id, "summary"))
    referee.store.call(forgery[0], summary, forgery[1])
    assert "First bad event: 3." in audit("--app", "default").stdout


def test_the_csv_report_has_a_row_for_each_game_of_the_app_and_no_formula(referee, audit, tmp_path):
    id, _other = aborted(referee, "ours", FORMULA), aborted(referee, "theirs")
    assert audit("--app", "ours", "--output", str(tmp_path / "report.csv")).exit_code == 0
    [row] = csv.DictReader(io.StringIO((tmp_path / "report.csv").read_text()))
    assert [row[name] for name in ("game", "status", "events", "verdict", "reason")] == [
        id,
        "aborted",
        "6",
        "sound",
        "",
    ]
    assert (row["findings"], row["rulings"]) == ("aborted no_entropy rulings", "Event 5: abort by key default.")
    assert row["reference"] == '\'=HYPERLINK("x")\\x1b[2J'


def test_the_wrong_secret_is_explained(referee, audit):
    aborted(referee)
    assert "RUMMY_RETIRED_SECRETS" in audit(RUMMY_SECRET="another-secret-0123456789abcdef0123456789").stderr


def audit_on_a_terminal(settings, **options):
    """The finished command, and what the terminal showed."""
    ours, theirs = pty.openpty()
    try:
        options = {"capture_output": False, "stdout": theirs, "stderr": theirs} | options
        done = run_rummy("audit", "--format=json", env=settings, **options)
        os.close(theirs)
        shown = b""
        while b"1 sound" not in shown:
            shown += os.read(ours, 4096)
    finally:
        os.close(ours)
    return done, shown


def test_a_terminal_gets_a_progress_bar_and_the_report_stays_clean(referee, settings):
    aborted(referee)
    done, shown = audit_on_a_terminal(settings, stdout=subprocess.PIPE)
    assert b"1/1" in shown
    assert json.loads(done.stdout)["games"][0]["complete"]


def test_no_bar_is_drawn_over_a_full_report_on_the_terminal(referee, settings):
    migrate(referee)  # or the command would, and say so
    aborted(referee)
    _, shown = audit_on_a_terminal(settings)
    assert json.loads(shown.partition(b"1 game:")[0])["games"][0]["complete"]
