import pytest

from tests.support.http_game import HttpGame, ok, refused
from tests.support.staging import won_by_seat
from tests.support.waiting import wait_until


def await_tallies(client, name, expected):
    def counted():
        replies = [client.get(f"/v1/players/{player}").json() for player in ("p0", "p1")]
        return [reply.get("variants", {}).get("points", {}).get(name) for reply in replies] == expected

    wait_until(counted, what=f"{name} to be {expected}")


def test_a_note_is_a_new_event_that_names_its_key_and_rewrites_nothing(service):
    key = service.command("keys", "create", "--app", "rulings", "--role", "operator").stdout.strip()
    with service.client(key) as client:
        game = HttpGame(client)
        before = game.events(1)
        ok(game.rule("note", "Asked about lag.", seat=0))
        *rest, note = game.events(1)
    assert rest == before
    assert (note["type"], note["actor"], note["data"]["reason"]) == ("ruling_made", "operator", "Asked about lag.")
    assert note["data"]["key_id"] == key.split("_")[1]


def test_a_game_names_the_key_that_created_it(client):
    game, key_id = HttpGame(client), ok(client.get("/v1/credential"))["key_id"]
    assert game.events("spectator")[0]["data"]["key_id"] == key_id
    assert f"The operator (key {key_id}) asked for it." in game.get("/transcript").text
    assert ok(game.get("/verification"))["valid"]


@pytest.mark.parametrize("field", ["expected_version", "expected_turn"])
def test_a_ruling_for_a_game_that_has_moved_on_is_refused_unless_it_is_a_repeat(client, field):
    game = HttpGame(client, turn_seconds=3600)
    seen = {"seconds": 60, field: game.created["version"] if field == "expected_version" else 1}
    ok(game.preview("extend", **seen))
    first = ok(game.rule("extend", key="first", **seen))
    version = game.draw_and_throw(0)["version"]

    for reply in (game.preview("extend", **seen), game.rule("extend", **seen), game.rule("extend", key="new", **seen)):
        assert refused(reply) == (409, "stale_turn")
    assert ok(game.rule("extend", key="first", **seen)) == first
    assert game.view()["version"] == version


def test_a_paused_turn_can_be_expected_and_the_last_turn_of_an_ended_game_cannot(client):
    game = HttpGame(client)
    for kind in ("pause", "resume", "abort"):
        ok(game.rule(kind, expected_turn=1, expected_version=None))
    assert refused(game.rule("note", expected_turn=1)) == (409, "stale_turn")


def test_totals_winners_and_tallies_follow_an_adjustment_after_the_end(client):
    game = HttpGame(client, "points")
    game.move(0, "drop")
    assert game.wait_for("finished")["winners"] == [1]
    await_tallies(client, "wins", [0, 1])

    view = ok(game.rule("adjust", seat=0, from_seat=1, amount=25))
    assert ([player["total"] for player in view["players"]], view["winners"]) == ([5, -5], [0])
    sheet = ok(game.get("/scores"))
    assert (sheet["totals"], sheet["winners"], sheet["rulings"][0]["amount"]) == ([5, -5], [0], 25)
    assert [row["total"] for row in sheet["rounds"][0]["players"]] == [-20, 20]
    assert ok(client.get("/v1/games", params={"player": "p0"}))["games"][0]["winners"] == [0]
    await_tallies(client, "wins", [1, 0])
    await_tallies(client, "net", [5, -5])
    await_tallies(client, "games", [1, 1])


def test_an_adjustment_in_play_is_carried_into_the_next_score(client):
    game = HttpGame(client, "pool", stacked=[won_by_seat(0)])
    ok(game.rule("adjust", seat=1, amount=70))
    game.move(0, "draw_stock")
    game.move(0, "declare", card="TC")
    seen = game.wait_for("finished")
    assert [(player["total"], player["state"]) for player in seen["players"]] == [(0, "declared"), (102, "eliminated")]


def test_a_removed_player_pays_and_cannot_be_adjusted_into_winning(client):
    game = HttpGame(client, "points")
    events = ok(game.rule("remove", seat=0))["events"]
    assert [(event["type"], event["actor"]) for event in events] == [
        ("ruling_made", "operator"),
        ("player_removed", "operator"),
    ]
    assert [player["total"] for player in game.wait_for("finished")["players"]] == [-80, 80]
    assert ok(game.rule("adjust", seat=0, from_seat=1, amount=200))["winners"] == [1]
    await_tallies(client, "removals", [1, 0])


def test_an_aborted_game_has_no_winner_and_takes_only_notes_and_adjustments(client):
    game = HttpGame(client, "points")
    assert ok(game.rule("abort"))["status"] == "aborted"
    for response in (game.send(0, "draw_stock"), game.rule("abort"), game.rule("remove", seat=0)):
        assert refused(response) == (409, "game_over")
    ok(game.rule("note"))
    assert ok(game.rule("adjust", seat=0, from_seat=1, amount=5))["winners"] == []
    await_tallies(client, "aborted", [1, 1])
    await_tallies(client, "games", [0, 0])


def test_a_repeated_ruling_is_made_once(client):
    game = HttpGame(client)
    body = {"kind": "adjust", "reason": "Lag.", "seat": 0, "from_seat": 1, "amount": 10}
    first, again = (
        ok(client.post(f"{game.path}/rulings", json=body, headers={"Idempotency-Key": "ticket-1"})) for _ in range(2)
    )
    assert first == again
    assert ok(game.get("/scores"))["totals"] == [170, 150]


@pytest.mark.parametrize(
    ("ruling", "field"),
    [
        ({"kind": "note"}, "reason"),
        ({"kind": "note", "reason": "  "}, "reason"),
        ({"kind": "adjust", "reason": "r", "seat": 0, "amount": 5}, "from_seat"),
        ({"kind": "adjust", "reason": "r", "seat": 0, "from_seat": 1}, "amount"),
        ({"kind": "remove", "reason": "r", "seat": 4}, "seat"),
    ],
)
def test_a_ruling_that_lacks_something_names_it_and_appends_nothing(client, ruling, field):
    game = HttpGame(client)
    problem = ok(client.post(f"{game.path}/rulings", json=ruling), 422)
    assert [error["field"] for error in problem["errors"]] == [field]
    assert game.view()["version"] == game.created["version"]


def test_a_player_cannot_rule(client):
    game = HttpGame(client)
    response = client.post(f"{game.path}/rulings", json={"kind": "abort", "reason": "r"}, headers=game.headers(0))
    assert refused(response) == (403, "forbidden")
