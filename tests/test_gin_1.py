"""The first recorded games of Gin must replay and verify for ever. Never edit or record these fixtures again.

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

FIXTURES = Path(__file__).parent / "fixtures" / "gin-1"
RESULTS = json.loads((FIXTURES / "results.json").read_bytes())


def evidence(name):
    return json.loads((FIXTURES / f"{name}.json").read_bytes())


def test_they_hold_each_way_for_a_round_to_end_and_lay_offs():
    scored = [event for name in RESULTS for event in evidence(name)["events"] if event["type"] == "round_scored"]
    rows = [row for event in scored for row in event["data"]["players"]]
    assert {row["outcome"] for row in rows} >= {"knocked", "gin", "big_gin", "undercut", "drawn", "removed"}
    assert any(row["laid_off"] for row in rows)


def test_they_verify_offline():
    games = "".join((FIXTURES / f"{name}.json").read_text(encoding="utf-8") for name in RESULTS)
    run = run_rummy("verify", "-", "--without-manifest", "--keys", FIXTURES / "keys.json", input=games)
    assert (run.returncode, f"{len(RESULTS)} sound" in run.stdout) == (0, True), run.stdout + run.stderr


@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.parametrize("visibility", [Visibility(everything=True), Visibility(), Visibility(0)])
def test_any_copy_is_sound_has_the_same_result_and_can_be_told(name, visibility):
    bundle = evidence(name)
    events = bundle["events"] = [visibility.redact(event) for event in bundle["events"]]
    assert (verified(bundle).reason, result_of(replay(events))) == (None, RESULTS[name])
    assert not [line.text for line in transcript(events) if "None" in line.text]
