from hashlib import sha256

import pytest

from tests.support.http_game import HttpGame, ok, refused
from tests.support.spec import faults

ENTROPY = ("9f2c41d07be35a68", "é 🃏 ")
COMMITMENTS = [sha256(each.encode()).hexdigest() for each in ENTROPY]


@pytest.fixture
def game(client):
    return HttpGame(client, sealed_entropy=True)


def test_the_deal_follows_the_last_true_reveal(game):
    game.move(0, "ready", commitment=COMMITMENTS[0])
    assert refused(game.send(0, "reveal", entropy=ENTROPY[0])) == (409, "wrong_phase")
    assert "reveal" in game.move(1, "ready", commitment=COMMITMENTS[1].upper() + "\n")["legal_moves"]
    assert refused(game.send(0, "reveal", entropy=ENTROPY[1])) == (422, "invalid_request")
    assert game.move(0, "reveal", entropy=ENTROPY[0])["waiting_on"] == [1]
    first, again = (game.move(1, "reveal", entropy=ENTROPY[1], key="reveal") for _ in range(2))
    assert first == again and first["status"] == "playing"
    assert [player["commitment"] for player in first["players"]] == COMMITMENTS

    ok(game.rule("abort"))
    assert [fault for event in game.events() for fault in faults(event, "Event")] == []
    assert ok(game.get("/verification"))["valid"]


@pytest.mark.parametrize(
    ("type", "fields", "field"),
    [
        ("ready", {}, "commitment"),
        ("ready", {"commitment": COMMITMENTS[0][1:]}, "commitment"),
        ("ready", {"commitment": COMMITMENTS[0], "entropy": ENTROPY[0]}, "entropy"),
        ("reveal", {}, "entropy"),
        ("reveal", {"entropy": "", "commitment": COMMITMENTS[0]}, "commitment"),
    ],
)
def test_a_move_with_the_wrong_fields_names_them(game, type, fields, field):
    assert [error["field"] for error in ok(game.send(0, type, **fields), 422)["errors"]] == [field]


def test_a_game_without_the_option_takes_no_commitment(client):
    game = HttpGame(client, wait_for_ready=True)
    assert refused(game.send(0, "ready", commitment=COMMITMENTS[0])) == (422, "invalid_request")
