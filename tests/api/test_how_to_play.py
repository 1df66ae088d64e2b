"""What a client is given so that it needs no rules of its own."""

import pytest

from tests.support.http_game import HttpGame, ok


@pytest.mark.parametrize(
    ("variant", "players", "options", "said", "unsaid"),
    [
        ("three_thirteen", 3, {}, ["11 rounds", "from 3 cards in the first to 13", "an ace 1 and a wild 20"], "chips"),
        ("three_thirteen", 3, {"rounds": 1, "limit_wilds": True}, ["one round", "more wilds than natural"], "grows"),
        ("three_thirteen", 3, {"turn_seconds": 45, "ace_high": True}, ["45 seconds", "high or low"], "as leaving"),
        (
            "three_thirteen",
            8,
            {"card_points": {"jack": 11, "Q": 12, "K": 13.0, "joker": 50, "10": 5}},
            ["a jack 11, a queen 12, a king 13, an ace 1, a joker 50 and any other wild 20", "10s count 5"],
            "queen or king",
        ),
        ("deals", 2, {"deals": 6}, ["6 rounds", "160 chips", "Nobody can drop", "cannot take a wild"], "seconds"),
        ("deals", 3, {"first_drop": 15, "take_discarded_wilds": True}, ["costs 15 points"], "cannot take"),
        ("points", 2, {"wild_joker": False, "jokers_per_deck": 0}, ["no wilds", "you can drop"], "is cut"),
        ("pool", 2, {"limit": 201, "max_points": 60}, ["once you have 201", "declaration costs 60"], "200"),
    ],
)
def test_how_to_play_follows_the_games_options(client, variant, players, options, said, unsaid):
    game = HttpGame(client, variant, players, **options)
    text = " ".join(section["text"] for section in ok(game.get("/how-to-play", "spectator"))["sections"])
    assert [words for words in said if words not in text] == []
    assert unsaid not in text


@pytest.mark.parametrize(
    ("groups", "points", "because"),
    [
        (["4C 5C JK", "9C 9D 9S", "KH 2D"], [9, 27, 10], "no_pure_sequence"),
        (["4C 5C 6C", "4C 4D 4S", "KH 2D"], [0, 12, 10], "no_second_sequence"),
        (["4C 5C 6C", "5H 6H JK", "9C 9D 9S", "4C 5C"], [0, 0, 0, 9], "not_melded"),
    ],
    ids=["no pure sequence", "no second sequence", "two sequences"],
)
def test_each_group_has_its_share_of_the_points(client, groups, points, because):
    hand = {"variant": "deals", "wild_rank": "2", "melds": [group.split() for group in groups]}
    judged = ok(client.post("/v1/hands/evaluate", json=hand))
    assert (judged["meld_points"], judged["uncapped_points"]) == (points, sum(points))
    assert judged["counted_because"] == because
