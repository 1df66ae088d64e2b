"""Games of rules version 2 must replay and verify for ever. Never edit or record these fixtures again.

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

FIXTURES = Path(__file__).parent / "fixtures" / "rules-2"
RESULTS = json.loads((FIXTURES / "results.json").read_bytes())
each_game = pytest.mark.parametrize("name", RESULTS)


def evidence(name):
    return json.loads((FIXTURES / f"{name}.json").read_bytes())


def test_they_hold_each_kind_of_ruling_that_came_with_the_version_and_sealed_entropy():
    events = [event for name in RESULTS for event in evidence(name)["events"]]
    rulings = {(event["actor"], event["data"]["kind"]) for event in events if event["type"] == "ruling_made"}
    assert rulings >= {("operator", kind) for kind in ("void", "pause", "resume", "extend", "substitute")}
    assert rulings >= {("referee", "note"), ("clock", "pause"), ("player", "resume"), ("referee", "resume")}
    assert "entropy_revealed" in {event["type"] for event in events}


@each_game
def test_a_game_replays_to_its_result_and_can_be_told(name):
    events = evidence(name)["events"]
    state = replay(events)
    assert (state.rules_version, as_in_1_1(result_of(state))) == (2, RESULTS[name])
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
    assert as_in_1_1(result_of(replay(bundle["events"]))) == RESULTS[name]
