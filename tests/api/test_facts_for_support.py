"""What the service works out so that a page need not: lateness, holders, who cannot win, and the legal rulings."""

import pytest

from rummy.rules.table.times import read_time
from tests.support.apps import api_keys
from tests.support.http_game import HttpGame, ok, refused
from tests.support.staging import staged, won_by_seat
from tests.support.waiting import wait_until


def legal(game, who=None):
    return {each["kind"]: each["seats"] for each in ok(game.get("/legal-rulings", who))["rulings"]}


def test_only_a_move_that_was_refused_as_late_has_a_deadline(client):
    game = HttpGame(client, turn_seconds=1, pause_when_idle=True)
    wait_until(lambda: game.view()["paused"], what="a miss at each seat")
    told = game.send(0, "draw_stock", expected_turn=1).json()
    ok(game.rule("substitute", seat=0, player={"id": "cy"}))
    game.send(ok(client.post(f"{game.path}/seats/0/token"))["token"], "reveal", entropy="x")

    late, other = ok(game.get("/attempts"))["attempts"]
    assert (late["player"], late["deadline"], late["late_ms"]) == ("p0", told["deadline"], told["late_ms"])
    assert read_time(late["at"]) >= read_time(late["deadline"]) + late["late_ms"]
    assert (other["player"], other.keys() & {"deadline", "late_ms"}) == ("cy", set())


def test_attempts_declarations_and_rulings_name_whoever_held_the_seat_then(client):
    game = HttpGame(client, "pool", stacked=[won_by_seat(0)])
    game.send(1, "draw_stock")
    ok(game.rule("note", seat=0))
    game.move(0, "declare", card=game.move(0, "draw_stock")["events"][0]["secret"]["card"])
    wait_until(lambda: game.view()["round"]["number"] == 2, what="the second deal")
    game.send(0, "draw_stock")
    for id in ("cy", "dev"):
        ok(game.rule("substitute", seat=0, player={"id": id}))

    assert [(each["player"], each["round"]) for each in ok(game.get("/attempts"))["attempts"]] == [("p1", 1), ("p0", 2)]
    assert [each["player"] for each in ok(game.get("/declarations"))["declarations"]] == ["p0"]
    holders = [[holder["id"] for holder in ruling["holders"]] for ruling in ok(game.get("/scores"))["rulings"]]
    assert holders == [["p0", "p1"], ["cy", "p1"], ["dev", "p1"]]


def test_the_transcript_tells_a_stand_in_and_a_hand_back_as_such(client):
    game = HttpGame(client)
    for bot in ("easy", None):
        ok(game.rule("substitute", seat=1, player={"id": "p1", "bot": bot}))
    stand_in, back = ok(game.get("/transcript", format="json"))["lines"][-2:]
    assert "has a bot play for p1" in stand_in["text"]
    assert "hands seat 1 back to p1" in back["text"]


def test_a_best_total_that_cannot_win_is_named_in_the_preview_and_on_the_sheet(client):
    game = HttpGame(client, "pool")
    ok(game.rule("adjust", seat=0, amount=90))
    game.move(0, "drop")
    game.wait_for("finished")
    assert ok(game.get("/scores"))["cannot_win"] == []

    eliminated = [{"seat": 0, "because": "eliminated"}]
    assert ok(game.preview("adjust", seat=0, amount=-109))["cannot_win"] == []
    assert ok(game.preview("adjust", seat=0, amount=-111))["cannot_win"] == eliminated
    ok(game.rule("adjust", seat=0, amount=-111))
    assert ok(game.get("/scores"))["cannot_win"] == eliminated
    ok(game.rule("void"))
    assert ok(game.get("/scores"))["cannot_win"] == []


def test_a_total_that_leads_only_by_its_bonuses_cannot_win(client):
    deal = staged("AS 2S 3S 7H 7D 7C 9C TC JC 4D", "4S 5S 8H 9H TH QD KD 6C 2H KS", discard="8D", stock="KC")
    game = HttpGame(client, "gin", stacked=[deal], target=30)
    for seat, move in ((0, "pass"), (1, "pass"), (0, "draw_stock")):
        game.move(seat, move)
    game.move(0, "knock", card="KC")
    game.wait_for("finished")

    # Seat 0 has 34 from play, and 225 in bonuses.
    assert ok(game.preview("adjust", seat=1, amount=33))["cannot_win"] == []
    after = ok(game.preview("adjust", seat=1, amount=35))
    assert (after["winners"], after["cannot_win"]) == ([1], [{"seat": 0, "because": "bonuses"}])


def test_the_legal_rulings_follow_the_game_and_the_key(service, client):
    game, everyone = HttpGame(client, "deals", 3, turn_seconds=600), [0, 1, 2]
    always = {"note": everyone, "adjust": everyone}
    seated = {"remove": everyone, "substitute": everyone, "abort": None}
    assert legal(game) == always | seated | {"pause": None, "extend": None}
    clock_key = api_keys(service).create(ok(client.get("/v1/credential"))["app"], ["clock"])
    assert legal(game, clock_key).keys() == {"note", "pause", "extend"}

    ok(game.rule("remove", seat=2))
    ok(game.rule("pause"))
    assert legal(game) == always | {"remove": [0, 1], "substitute": [0, 1], "abort": None, "resume": None}
    ok(game.rule("resume"))
    game.move(0, "leave")
    game.wait_for("finished")
    assert legal(game) == always | {"void": None}
    ok(game.rule("void"))
    assert legal(game) == {"note": everyone}


@pytest.mark.parametrize("route", ["/v1/games", "/v1/evidence"])
def test_a_period_that_cannot_hold_a_game_is_refused_with_what_a_date_means(client, route):
    for since, until in [("2030-01-31", "2030-01-31"), ("20300131", " 2030-01-31"), ("2030-02-01", "2030-01-31")]:
        reply = client.get(route, params={"since": since, "until": until})
        assert refused(reply) == (422, "invalid_request")
        assert "A date means its midnight" in reply.json()["detail"]
    for since, until in [("2030-01-31", "2030-02-01"), ("2030-01-31T00:00:00Z", "2030-01-31T00:00:00Z")]:
        assert client.get(route, params={"since": since, "until": until}).status_code == 200
