"""The complaints of docs/disputes.md. Each is staged, and then answered in one or two calls."""

from contextlib import contextmanager
from itertools import count

import pytest

from rummy.proofs.chain import link, seal_of
from rummy.proofs.keyring import Keyring
from rummy.rules.cards import least_points
from rummy.rules.cards.notation import without
from rummy.rules.games import VARIANTS
from tests.support.backups import write_records
from tests.support.commands import invoke
from tests.support.http_game import LOSING_HAND, WINNING_HAND, HttpGame, ok, refused
from tests.support.seeded_game import SeededGame
from tests.support.spec import faults
from tests.support.staging import won_by_seat
from tests.support.waiting import wait_until


@pytest.fixture
def answering(client):
    @contextmanager
    def in_two_calls():
        calls = []
        client.event_hooks["request"].append(calls.append)
        yield
        assert 1 <= len(calls) <= 2

    return in_two_calls


def events_of(game, type):
    return [event for event in game.events() if event["type"] == type]


def test_i_never_discarded_that(client, answering):
    game = HttpGame(client, stacked=[won_by_seat(1)])
    game.move(0, "draw_stock")
    thrown = game.move(0, "discard", card="KH")["events"][0]
    game.draw_and_throw(1)
    game.move(0, "leave")
    game.wait_for("finished")

    with answering():
        told = ok(game.get("/transcript", format="json"))
        [line] = [line for line in told["lines"] if line["text"].startswith("p0 discards KH")]
        before = game.view(at=line["seq"] - 1, seat=line["seat"])
    assert faults(told, "Transcript") == []
    assert (line["seq"], line["at"], line["actor"]) == (thrown["seq"], thrown["at"], "player")
    assert [player["hand"] for player in before["players"]] == [[*LOSING_HAND, "TC"], None]


def test_my_declaration_was_valid(client, answering):
    game = HttpGame(client, stacked=[won_by_seat(0)])
    sent = [WINNING_HAND[:4], WINNING_HAND[4:10], WINNING_HAND[10:]]
    game.move(0, "draw_stock")
    game.move(0, "declare", card="TC", melds=sent)
    game.wait_for("playing")

    with answering():
        reply = ok(game.get("/declarations"))
    assert faults(reply, "Declarations") == []
    [answer] = reply["declarations"]
    assert (answer["verdict"], answer["melds_sent"]) == ("wrong", True)
    assert [meld["cards"] for meld in answer["melds"]] == sent
    assert [meld["kind"] for meld in answer["melds"]] == ["pure_sequence", "invalid", "set"]
    assert "neither of one suit" in answer["melds"][1]["reason"]
    assert (answer["could_have_won"], answer["best"]["discard"], answer["best"]["points"]) == (True, "TC", 0)
    assert WINNING_HAND[:5] in [meld["cards"] for meld in answer["best"]["melds"]]


def test_the_score_is_wrong(client, answering):
    game = HttpGame(client, "points", 3, stacked=[won_by_seat(1, 3)], decks=4, max_points=30)
    game.move(0, "drop")
    game.move(1, "draw_stock")
    game.move(1, "declare", card="TC")
    game.wait_for("finished")

    with answering():
        dropped, _, shown = ok(game.get("/scores"))["rounds"][0]["players"]
        checks = ok(game.get("/verification"))["checks"]
    assert (dropped["basis"], dropped["points"]) == ("penalty", 20)
    assert (shown["basis"], shown["uncapped_points"], shown["points"], len(shown["melds"])) == ("cap", 32, 30, 3)
    assert {each["card"]: each["points"] for each in shown["counted"]} == {"AD": 10, "KH": 10, "8C": 8, "4D": 4}
    assert {check["name"]: check["result"] for check in checks}["scores"] == "passed"


def test_i_moved_in_time(client, answering):
    game = HttpGame(client, "three_thirteen", 3, turn_seconds=1)
    deadline = wait_until(lambda: events_of(game, "turn_missed"))[0]["data"]["deadline"]
    assert refused(game.send(0, "draw_stock", expected_turn=1))[0] == 409

    with answering():
        miss = next(line for line in ok(game.get("/transcript", format="json"))["lines"] if line["actor"] == "clock")
        reply = ok(game.get("/attempts", seat=0))
    assert faults(reply, "Attempts") == []
    [late] = reply["attempts"]
    assert f"The clock calls time on p0, who had not drawn by {deadline}." in miss["text"]
    # A machine that stalls for a second has had an outage, which moves the deadline.
    assert game.created["turn"]["deadline"] <= deadline <= miss["at"] <= late["at"]
    assert (late["type"], late["version"] >= miss["seq"]) == ("draw_stock", True)


def test_the_deal_was_rigged(client, answering):
    game = HttpGame(client, "points", wait_for_ready=True)
    [commitment] = game.events(0)
    assert commitment["secret"] is None
    game.move(0, "ready", entropy="my own dice")
    game.move(1, "ready", entropy="and mine")
    game.move(0, "drop")
    game.wait_for("finished")

    with answering():
        events = ok(game.get("/evidence", 0))["events"]
        report = ok(game.get("/verification", 0))
    assert "seed" in events[0]["secret"]
    assert seal_of(events[0]["secret"]) == commitment["seal"]
    assert [event["data"]["entropy"] for event in events[1:3]] == ["my own dice", "and mine"]
    assert {check["name"]: check["result"] for check in report["checks"]}["shuffle"] == "passed"


def test_you_edited_the_record(service, client, answering, tmp_path):
    def verify(*flags):
        files = write_records(tmp_path / "game.json", [bundle]), write_records(tmp_path / "keys.json", [keys])
        return invoke("verify", files[0], "--keys", files[1], *flags).exit_code

    game = HttpGame(client)
    ok(game.rule("abort", "Our fault."))
    receipt = write_records(tmp_path / "receipt.json", [game.view(0)["head"]])

    with answering():
        bundle, keys = ok(game.get("/evidence", 0)), ok(client.get("/.well-known/jwks.json"))
    assert verify("--receipt", receipt) == 0

    events = bundle["events"]
    events[4]["data"]["reason"] = "Seat 0 cheated."
    assert verify() == 1
    # An operator, who holds the key, can sign the edit. Then only the receipt shows it.
    link(game.id, events[4:], events[3]["hash"], events[0]["secret"]["seed"])
    bundle["head"] = Keyring(service.secret).sign_head(game.id, len(events), events[-1]["hash"])
    assert (verify(), verify("--receipt", receipt)) == (0, 1)


def feed_once(service, client, seeds):
    """A finished game in which p0 gives up points to discard a card that melds for p1. Gives the game and discard."""
    while True:
        game = SeededGame(service, client, "points", seed=next(seeds), wild_joker=False, jokers_per_deck=0)
        rules = VARIANTS["points"].hand_rules(game.created["options"], None)
        giver, receiver = game.move(0, "draw_stock")["players"][0]["hand"], game.view(1)["players"][1]["hand"]
        left = {card: least_points(without(tuple(giver), card), rules) for card in giver}
        costly = [card for card in left if left[card] > min(left.values())]
        useful = [card for card in costly if least_points([*receiver, card], rules) <= least_points(receiver, rules)]
        if 0 < len(useful) < len(costly):
            seq = game.move(0, "discard", card=useful[0])["version"]
            game.move(1, "draw_discard")
            game.move(0, "leave")
            return game.id, seq


def test_those_two_are_colluding(service, client, answering):
    def leads():
        return ok(client.get("/v1/leads", params={"player": "p0", "min_score": 0}))

    seeds = count()
    fed = {feed_once(service, client, seeds) for _ in range(3)}
    wait_until(lambda: [lead["games"] for lead in leads()["leads"]] == [3])

    with answering():
        reply = leads()
    assert "not a verdict" in reply["notice"]
    [sign] = [sign for sign in reply["leads"][0]["signs"] if (sign["sign"], sign["giver"]) == ("feeding", "p0")]
    assert (sign["receiver"], sign["chances"], sign["seen"]) == ("p1", 3, 3)
    assert {(event["game"], event["seq"]) for event in sign["events"]} == fed
