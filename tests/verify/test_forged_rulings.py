"""An operator with the signing key forges a pause, an outage, a substitution or a reveal. Each fails where it is."""

import pytest

from rummy.rules.table.times import write_time
from rummy.rules.table.visibility import Visibility
from tests.support.forging import KEYRING, find, resign, saved, verified
from tests.support.table import START, Table, commitment_to

LATE = write_time(START + 9_000_000)


@pytest.fixture(scope="module")
def table():
    table = Table("points", 3, turn_seconds=30, sealed_entropy=True, pause_when_idle=True)
    for seat in range(3):
        table.move("ready", seat=seat, commitment=commitment_to(f"dice {seat}"))
    for seat in range(3):
        table.move("reveal", seat=seat, entropy=f"dice {seat}")
    table.move("draw_stock")
    table.outage(60)
    table.rule("extend", seconds=20)
    table.rule("pause")
    table.rule("resume")
    table.rule("substitute", seat=0, player={"id": "asha"})
    for _ in range(3):
        table.miss()
    table.move("ready", seat=0)
    table.move("drop")
    table.move("drop")
    table.score()
    table.rule("void")
    return table


@pytest.fixture(params=[None, Visibility()], ids=["whole", "spectator's"])
def bundle(request, table):
    bundle = saved(table.bundle(KEYRING, request.param))
    assert verified(bundle).reason is None
    return bundle


def ruling(bundle, kind, actor=None):
    return find(bundle, "ruling_made", actor, kind=kind)


def fails_at(bundle, event):
    report = verified(resign(bundle))
    assert report.first_bad_seq == event["seq"], report.reason
    return report.reason


@pytest.mark.parametrize(
    ("kind", "actor", "forge"),
    [
        ("note", "referee", lambda event: event["data"]["turn"].update(deadline=LATE)),
        ("note", "referee", lambda event: event["data"]["turn"].update(seat=1)),
        ("note", "referee", lambda event: event["data"]["outage"].update(until=LATE)),
        ("note", "referee", lambda event: event["data"]["outage"].update(since=write_time(START + 40_000))),
        ("note", "referee", lambda event: event["data"].update(outage="a while")),
        ("note", "referee", lambda event: event["data"].pop("outage")),
        ("note", "referee", lambda event: event.update(actor="operator")),
        ("extend", "operator", lambda event: event["data"].update(seconds=1)),
        ("pause", "operator", lambda event: event.update(actor="clock")),
        ("pause", "operator", lambda event: event["data"].update(kind="void")),
        ("pause", "clock", lambda event: event.update(actor="operator")),
        ("resume", "operator", lambda event: event["data"]["turn"].update(deadline=LATE)),
        ("resume", "operator", lambda event: (event.update(actor="player"), event["data"].update(seat=0))),
        ("resume", "player", lambda event: event.update(actor="referee")),
        ("substitute", "operator", lambda event: event["data"]["previous"].update(id="someone else")),
        ("substitute", "operator", lambda event: event["data"]["player"].update(id="p1")),
        ("substitute", "operator", lambda event: event["data"]["player"].update(bot="perfect")),
        ("substitute", "operator", lambda event: event["data"].update(seat=7)),
        ("void", "operator", lambda event: event["data"].update(winners=[0])),
    ],
)
def test_a_changed_ruling_fails_at_its_event(bundle, kind, actor, forge):
    event = ruling(bundle, kind, actor)
    forge(event)
    fails_at(bundle, event)


def test_the_same_outage_cannot_be_noted_twice(bundle):
    again = saved(ruling(bundle, "note"))
    bundle["events"].insert(again["seq"], again)
    assert "no clock was owed time" in fails_at(bundle, again)


def test_nobody_moves_in_a_pause(bundle):
    bundle["events"].remove(ruling(bundle, "resume", "player"))
    assert "while the game is paused" in fails_at(bundle, find(bundle, "player_dropped"))


def test_nobody_misses_in_a_pause(bundle):
    bundle["events"].remove(ruling(bundle, "resume", "operator"))
    substitution = ruling(bundle, "substitute")
    del substitution["data"]["turn"]
    assert "no deadline has passed" in fails_at(bundle, find(bundle, "turn_missed"))


def test_a_false_reveal_fails(bundle):
    reveal = find(bundle, "entropy_revealed", seat=2)
    reveal["data"]["entropy"] = "a better deal"
    assert "does not match the seat's commitment" in fails_at(bundle, reveal)


def test_nobody_commits_after_seeing_a_reveal(bundle):
    events, reveal = bundle["events"], find(bundle, "entropy_revealed")
    events[3:5] = events[4], events[3]
    fails_at(bundle, reveal)


def test_a_winner_cannot_be_made_to_leave_under_rules_2():
    table = Table("points", rules=1)
    table.move("drop")
    [left] = table.move("leave", seat=1)
    bundle = saved(table.bundle(KEYRING))
    assert verified(bundle).reason is None
    bundle["events"][0]["data"].update(rules=2, options=Table("points", rules=2).events[0]["data"]["options"])
    fails_at(bundle, left)


def test_the_shuffle_check_says_whether_any_player_added_entropy(table):
    def said(table):
        return next(check.detail for check in verified(table.bundle(KEYRING)).checks if check.name == "shuffle")

    assert said(Table()) == "The seed gives 1 deal and 0 reshuffles. No player added any entropy."
    assert said(table) == "The seed and the players' sealed entropy give 1 deal and 0 reshuffles."


@pytest.mark.parametrize("forge", [lambda data: data.pop("key_id"), lambda data: data.update(key_id=7)])
def test_a_new_game_must_name_the_key_that_created_it(bundle, forge):
    forge(bundle["events"][0]["data"])
    assert "key_id" in fails_at(bundle, bundle["events"][0])
