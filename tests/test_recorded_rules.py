"""Games of rules versions 2 and 3 must replay and verify for ever. Never edit or record these fixtures again.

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
from tests.support.results import as_in_1_1
from tests.support.service import run_rummy

FOLDERS = {rules: Path(__file__).parent / "fixtures" / f"rules-{rules}" for rules in (2, 3)}
RESULTS = {rules: json.loads((folder / "results.json").read_bytes()) for rules, folder in FOLDERS.items()}
each_game = pytest.mark.parametrize(("rules", "name"), [(rules, name) for rules in RESULTS for name in RESULTS[rules]])


def evidence(rules, name):
    return json.loads((FOLDERS[rules] / f"{name}.json").read_bytes())


def every_event(rules):
    return [event for name in RESULTS[rules] for event in evidence(rules, name)["events"]]


def result_as_recorded(rules, state):
    return as_in_1_1(result_of(state)) if rules == 2 else result_of(state)


def test_rules_2_games_hold_each_kind_of_ruling_that_came_with_the_version_and_sealed_entropy():
    events = every_event(2)
    rulings = {(event["actor"], event["data"]["kind"]) for event in events if event["type"] == "ruling_made"}
    assert rulings >= {("operator", kind) for kind in ("void", "pause", "resume", "extend", "substitute")}
    assert rulings >= {("referee", "note"), ("clock", "pause"), ("player", "resume"), ("referee", "resume")}
    assert "entropy_revealed" in {event["type"] for event in events}


def test_rules_3_games_hold_each_event_and_option_that_came_with_the_version():
    events = every_event(3)
    kinds = {(event["actor"], event["data"].get("kind", event["type"])) for event in events}
    assert kinds >= {("clock", kind) for kind in ("player_sat_out", "rejoin_passed", "resume", "game_aborted")}
    assert kinds >= {("player", kind) for kind in ("player_rejoined", "rejoin_passed", "split_offered")}
    chosen = {name for event in events for name, value in event["data"].get("options", {}).items() if value}
    assert chosen >= {"time_bank_seconds", "card_points", "rejoins", "split"}


@each_game
def test_a_game_replays_to_its_result_and_can_be_told(rules, name):
    events = evidence(rules, name)["events"]
    state = replay(events)
    assert (state.rules_version, result_as_recorded(rules, state)) == (rules, RESULTS[rules][name])
    assert not [line.text for line in transcript(events) if "None" in line.text]


@pytest.mark.parametrize("rules", RESULTS)
def test_they_verify_offline(rules):
    games = "".join((FOLDERS[rules] / f"{name}.json").read_text(encoding="utf-8") for name in RESULTS[rules])
    run = run_rummy("verify", "-", "--without-manifest", "--keys", FOLDERS[rules] / "keys.json", input=games)
    assert run.returncode == 0, run.stdout + run.stderr
    assert f"{len(RESULTS[rules])} sound" in run.stdout


@each_game
@pytest.mark.parametrize("visibility", [Visibility(), Visibility(0)], ids=["spectator's", "seat's"])
def test_a_redacted_copy_is_sound_so_far_and_has_the_same_result(rules, name, visibility):
    bundle = evidence(rules, name)
    bundle["events"] = [visibility.redact(event) for event in bundle["events"]]
    assert verified(bundle).reason is None
    assert result_as_recorded(rules, replay(bundle["events"])) == RESULTS[rules][name]
