"""An operator with the signing key forges a rejoin, a split or a time bank. Each fails where it is."""

import pytest

from rummy.rules.table.times import seconds_after
from rummy.rules.table.visibility import Visibility
from tests.support.forging import KEYRING, eventful_pool, find, resign, saved, verified


@pytest.fixture(params=[None, Visibility(), Visibility(1)], ids=["whole", "spectator's", "seat's"])
def bundle(request):
    bundle = saved(eventful_pool().bundle(KEYRING, request.param))
    assert verified(bundle).reason is None
    return bundle


def fails_at(bundle, event):
    report = verified(resign(bundle))
    assert report.first_bad_seq == event["seq"], report.reason
    return report.reason


@pytest.mark.parametrize(
    ("type", "forged", "reason"),
    [
        ("player_sat_out", {"points": 20}, "has points 20, where the rules give 101"),
        ("rejoin_offered", {"seats": [1, 2]}, "in its seats"),
        ("rejoin_offered", {"total": 1}, "has total 1, where the rules give 21"),
        ("rejoin_offered", {"ready_by": "2040-01-01T00:00:00.000Z"}, "in its ready_by"),
        ("player_rejoined", {"total": 1}, "has total 1, where the rules give 21"),
        ("player_rejoined", {"seat": 2}, "does not have the turn"),
        ("player_rejoined", {"seat": 0}, "is not allowed at this point"),
        ("split_offered", {"seat": 3}, "does not have the turn"),
        ("game_finished", {"shares": [9, 4, 0, 0, 5]}, "in its shares"),
        ("game_finished", {"winners": [0, 1]}, "in its winners"),
    ],
)
def test_an_altered_event_fails(bundle, type, forged, reason):
    event = find(bundle, type)
    event["data"] |= forged
    assert reason in fails_at(bundle, event)


def test_a_break_cannot_be_cut_short(bundle):
    event = find(bundle, "rejoin_passed", "clock")
    event["at"] = seconds_after(event["at"], -1)
    assert "no deadline has passed" in fails_at(bundle, event)


def test_a_split_needs_every_offer(bundle):
    bundle["events"].remove(find(bundle, "split_offered", seat=1))
    assert "is out of place" in fails_at(bundle, bundle["events"][-1])


@pytest.mark.parametrize("seconds", [15, -45], ids=["refilled", "emptied"])
def test_a_deadline_must_include_exactly_what_is_left_of_the_bank(bundle, seconds):
    _, event, *_ = (each for each in bundle["events"] if each["data"].get("turn", {}).get("seat") == 0)
    turn = event["data"]["turn"]
    assert turn["deadline"] == seconds_after(event["at"], 30 + 45)
    turn["deadline"] = seconds_after(turn["deadline"], seconds)
    assert "in its turn" in fails_at(bundle, event)
