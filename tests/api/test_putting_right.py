"""Voiding, pausing, extending and substituting, and the preview of a ruling, on games of each rules version."""

import pytest

from rummy.rules.table.times import read_time
from tests.support.http_game import HttpGame, ok, refused
from tests.support.seeded_game import SeededGame
from tests.support.spec import faults
from tests.support.waiting import wait_until

STAND_IN = {"id": "p1", "bot": "easy"}


@pytest.fixture(params=[1, 2], ids=["rules 1", "rules 2"])
def new_game(request, service, client):
    """Whatever a test does to its games, they still verify and fit the spec."""
    games = []

    def create(*args, **options):
        games.append(SeededGame(service, client, *args, rules=request.param, **options))
        return games[-1]

    yield create
    for game in games:
        events = game.events()
        assert events[0]["data"]["rules"] == request.param
        assert [fault for event in events for fault in faults(event, "Event")] == []
        assert faults(game.view(), "View") + faults(ok(game.get("/scores")), "ScoreSheet") == []
        assert ok(game.get("/verification"))["valid"]


def won_by_seat_1(new_game):
    game = new_game("points")
    game.move(0, "drop")
    game.wait_for("finished")
    return game


def standings(view):
    return [(each["id"], each["place"], each["net"]) for each in view["result"]["standings"]]


def deadline(view):
    return read_time(view["turn"]["deadline"])


def test_a_result_comes_with_the_end_and_is_revised_by_an_adjustment(new_game):
    game = won_by_seat_1(new_game)
    assert game.created["result"] is None
    view = game.view("spectator")
    assert (view["result"]["revision"], standings(view)) == (view["version"], [("p0", 2, -20), ("p1", 1, 20)])
    adjusted = ok(game.rule("adjust", seat=0, from_seat=1, amount=25))
    assert (adjusted["result"]["revision"], standings(adjusted)) == (adjusted["version"], [("p0", 1, 5), ("p1", 2, -5)])
    assert game.view(at=view["version"])["result"] == view["result"]


def test_a_void_is_final_and_is_counted_as_an_abort(new_game, client):
    game = won_by_seat_1(new_game)
    view = ok(game.rule("void", key="void"))
    assert (view["status"], view["winners"], view["result"]["status"]) == ("finished", [], "void")
    assert standings(view) == [("p0", None, 0), ("p1", None, 0)]
    assert ok(game.rule("void", key="void")) == view
    for response in (game.rule("void"), game.rule("adjust", seat=0, from_seat=1, amount=1)):
        assert refused(response) == (409, "game_over")
    wait_until(lambda: client.get("/v1/players/p1").json().get("aborted") == 1, what="the tallies")
    assert ok(client.get("/v1/players/p1"))["wins"] == 0


def test_a_pause_stops_moves_and_resuming_gives_the_turn_its_full_time(new_game):
    game = new_game(players=3, turn_seconds=600)
    paused = ok(game.rule("pause", key="pause"))
    assert (paused["paused"], paused["status"], game.view(0)["legal_moves"]) == (True, "playing", ["leave"])
    assert refused(game.send(0, "draw_stock")) == refused(game.send(0, "ready")) == (409, "game_paused")
    batch = {"moves": [{"game": game.id, "token": game.tokens["seats"][0], "move": {"type": "draw_stock"}}]}
    assert ok(game.client.post("/v1/moves", json=batch))["results"][0]["body"]["code"] == "game_paused"
    assert game.move(2, "leave")["paused"]

    resumed = ok(game.rule("resume"))
    assert (resumed["paused"], deadline(resumed) - read_time(resumed["at"])) == (False, 600_000)
    assert ok(game.rule("pause", key="pause")) == paused
    game.move(0, "draw_stock")


def test_a_player_ends_an_idle_pause_with_ready(client):
    game = HttpGame(client, turn_seconds=1, pause_when_idle=True)
    view = wait_until(lambda: (seen := game.view(0))["paused"] and seen, what="the pause")
    assert (view["paused_for"], "ready" in view["legal_moves"]) == ("idle", True)
    problem = ok(game.send(view["turn"]["seat"], "draw_stock"), 409)
    assert (problem["code"], faults(problem, "Problem")) == ("game_paused", [])
    resumed = game.move(0, "ready")
    assert (resumed["paused"], faults(resumed, "ViewWithEvents")) == (False, [])
    ok(game.rule("abort"))


def test_an_extension_moves_the_deadline_once(new_game):
    game = new_game(turn_seconds=600)
    for _ in range(2):
        ok(game.rule("extend", seconds=45, key="extend"))
    assert deadline(game.view()) == deadline(game.created) + 45_000


def test_a_substitute_gets_the_seats_cards_and_a_token_and_the_old_token_ends(new_game):
    game = new_game()
    hand = game.view(0)["players"][0]["hand"]
    first, again = (ok(game.rule("substitute", seat=0, player={"id": "cy"}, key="swap")) for _ in range(2))
    assert first == again and faults(first, "ViewWithEvents") == []
    assert first["players"][0]["hand"] is None
    assert refused(game.get("", 0)) == refused(game.send(0, "draw_stock")) == (401, "unauthorized")
    seat = game.view(first["token"])["players"][0]
    assert (seat["id"], seat["hand"]) == ("cy", hand)
    assert "token" not in game.move(first["token"], "draw_stock")
    assert first["token"] not in game.get("/events").text


def test_a_repeated_substitution_does_not_give_out_a_later_holders_token(new_game):
    game = new_game()
    first = ok(game.rule("substitute", seat=0, player={"id": "cy"}, key="swap"))
    ok(game.rule("substitute", seat=0, player={"id": "dee"}))
    assert ok(game.rule("substitute", seat=0, player={"id": "cy"}, key="swap"))["token"] == first["token"]
    assert refused(game.get("", first["token"])) == (401, "unauthorized")


def test_a_bot_stands_in_with_no_token_and_hands_the_seat_back(new_game):
    game = new_game("pool")
    assert "token" not in ok(game.rule("substitute", seat=1, player=STAND_IN))
    assert refused(game.client.post(f"{game.path}/seats/1/token")) == (422, "invalid_request")
    game.draw_and_throw(0)
    wait_until(lambda: any(event["actor"] == "bot" for event in game.events()), what="the bot's move")
    token = ok(game.rule("substitute", seat=1, player={"id": "p1"}))["token"]
    assert game.view(token)["players"][1]["bot"] is None
    assert refused(game.get("", 1)) == (401, "unauthorized")


@pytest.mark.parametrize(
    ("kind", "fields", "status"),
    [
        ("void", {}, 409),
        ("resume", {}, 409),
        ("extend", {"seconds": 5}, 409),
        ("extend", {}, 422),
        ("extend", {"seconds": 0}, 422),
        ("pause", {"seconds": 5}, 422),
        ("substitute", {"seat": 0}, 422),
        ("substitute", {"player": {"id": "cy"}}, 422),
        ("substitute", {"seat": 2, "player": {"id": "cy"}}, 422),
        ("substitute", {"seat": 0, "player": {"id": "p1"}}, 422),
        ("substitute", {"seat": 0, "player": {"id": "cy", "bot": "wise"}}, 422),
        ("note", {"player": {"id": "cy"}}, 422),
    ],
)
def test_a_ruling_that_does_not_fit_is_refused_as_its_preview_is_and_appends_nothing(client, kind, fields, status):
    game = HttpGame(client)
    assert ok(game.preview(kind, **fields), status) == ok(game.rule(kind, **fields), status)
    assert game.view()["version"] == game.created["version"]


@pytest.mark.parametrize(
    ("kind", "fields"), [("adjust", {"seat": 0, "from_seat": 1, "amount": 25}), ("void", {}), ("note", {})]
)
def test_a_preview_foretells_the_result_and_changes_nothing(new_game, kind, fields):
    game = won_by_seat_1(new_game)
    before, preview = game.view(), ok(game.preview(kind, **fields))
    assert (game.view(), preview["head"], faults(preview, "View")) == (before, None, [])
    made = ok(game.rule(kind, **fields))
    assert all(preview[name] == made[name] for name in ("status", "players", "winners", "result"))


def test_a_preview_of_a_removal_scores_the_walkover(new_game):
    game = new_game("points")
    preview = ok(game.preview("remove", seat=0))
    ok(game.rule("remove", seat=0))
    assert preview["result"] == game.wait_for("finished")["result"]


@pytest.mark.parametrize("variant", ["points", "three_thirteen"])
@pytest.mark.parametrize(
    ("kind", "fields"), [("abort", {}), ("remove", {"seat": 0}), ("substitute", {"seat": 0, "player": {"id": "cy"}})]
)
def test_a_preview_shows_no_card_that_the_key_could_not_see_and_no_token(client, variant, kind, fields):
    game = HttpGame(client, variant, 3)
    game.move(2, "leave")
    game.move(0, "draw_stock")
    before, preview = game.view(), ok(game.preview(kind, **fields))
    assert preview.keys() == {*before, "cannot_win"} and preview["round"] == before["round"]
    assert [player["hand"] for player in preview["players"]] == [None] * 3
    if variant == "three_thirteen":  # Its hands are scored as they stand, so the points would tell of them.
        assert [player["total"] for player in preview["players"]] == [0] * 3


def test_a_preview_does_not_show_the_deal_that_a_ruling_would_bring(client):
    game = HttpGame(client, wait_for_ready=True)
    game.move(0, "ready")
    preview = ok(game.preview("substitute", seat=1, player=STAND_IN))
    assert (preview["status"], preview["round"], preview["turn"]) == ("playing", None, None)
