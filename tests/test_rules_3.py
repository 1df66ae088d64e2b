"""Games of rules version 3 must replay and verify for ever. Never edit or record these fixtures again.

Each `NAME.json` is an ended game's evidence, signed by a key in `keys.json`. `results.json` has their results.
"""

import json
from pathlib import Path

import pytest

from rummy.reports.transcript import transcript
from rummy.rules.decider import replay
from rummy.rules.table.result import result_of
from rummy.rules.table.visibility import Visibility
from tests.support.forging import verified
from tests.support.service import run_rummy

FIXTURES = Path(__file__).parent / "fixtures" / "rules-3"
RESULTS = json.loads((FIXTURES / "results.json").read_bytes())
each_game = pytest.mark.parametrize("name", RESULTS)


def evidence(name):
    return json.loads((FIXTURES / f"{name}.json").read_bytes())


def test_they_hold_each_event_and_option_that_came_with_the_version():
    events = [event for name in RESULTS for event in evidence(name)["events"]]
    kinds = {(event["actor"], event["data"].get("kind", event["type"])) for event in events}
    assert kinds >= {("clock", kind) for kind in ("player_sat_out", "rejoin_passed", "resume", "game_aborted")}
    assert kinds >= {("player", kind) for kind in ("player_rejoined", "rejoin_passed", "split_offered")}
    chosen = {name for event in events for name, value in event["data"].get("options", {}).items() if value}
    assert chosen >= {"time_bank_seconds", "card_points", "rejoins", "split"}


@each_game
def test_a_game_replays_to_its_result_and_can_be_told(name):
    events = evidence(name)["events"]
    state = replay(events)
    assert (state.rules_version, result_of(state)) == (3, RESULTS[name])
    assert not [line.text for line in transcript(events) if "None" in line.text]


def test_they_verify_offline():
    games = "".join((FIXTURES / f"{name}.json").read_text(encoding="utf-8") for name in RESULTS)
    run = run_rummy("verify", "-", "--without-manifest", "--keys", FIXTURES / "keys.json", input=games)
    assert run.returncode == 0, run.stdout + run.stderr
    assert f"{len(RESULTS)} sound" in run.stdout


@each_game
@pytest.mark.parametrize("visibility", [Visibility(), Visibility(0)], ids=["spectator's", "seat's"])
def test_a_redacted_copy_is_sound_so_far_and_has_the_same_result(name, visibility):
    bundle = evidence(name)
    bundle["events"] = [visibility.redact(event) for event in bundle["events"]]
    assert verified(bundle).reason is None
    assert result_of(replay(bundle["events"])) == RESULTS[name]
