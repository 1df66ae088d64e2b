import pytest

from tests.support.http_game import ok, refused


def evaluate(client, variant="deals", **hand):
    return client.post("/v1/hands/evaluate", json={"variant": variant, **hand})


def test_cards_are_arranged_as_well_as_possible_with_the_cards_that_count(client):
    hand = ok(evaluate(client, "three_thirteen", wild_rank=None, cards="6D 7D 7C 7H 8D 8C 9C KH KS KD".split()))
    assert (hand["points"], hand["loose"], hand["counted"]) == (7, ["7H"], [{"card": "7H", "points": 7}])
    assert (hand["can_declare"], hand["discard"]) == (False, None)


def test_melds_are_judged_as_grouped_with_a_reason_for_each_bad_one(client):
    hand = ok(evaluate(client, wild_rank="10", melds=[["3♠", "4♠", "5♠"], ["7s", "7s", "joker"]]))
    assert [(meld["kind"], meld["reason"] is None) for meld in hand["melds"]] == [
        ("pure_sequence", True),
        ("invalid", False),
    ]
    assert (hand["points"], hand["loose"]) == (14, ["7S", "7S", "JK"])


def test_the_best_discard_is_picked_first_if_asked(client):
    hand = ok(evaluate(client, "three_thirteen", wild_rank="3", cards=["5S", "KD", "6S", "🃏"], discard=True))
    assert (hand["discard"], hand["points"], hand["can_declare"]) == ("KD", 0, True)


def test_a_hand_is_arranged_by_the_houses_points(client):
    cards = "7S 7D 7H 8H 9H".split()
    for points, loose, total in (({}, ["7D", "7S"], 14), ({"7": 30}, ["8H", "9H"], 17)):
        hand = ok(evaluate(client, "three_thirteen", cards=cards, options={"card_points": points}))
        assert (sorted(hand["loose"]), hand["points"]) == (loose, total)


def test_spare_wilds_stay_in_their_place_and_are_melded_unless_the_game_is_older(client):
    sent = {"wild_rank": "3", "melds": [["JK"], ["5S", "6S", "7S"]]}
    now, older = (ok(evaluate(client, "three_thirteen", rules=rules, **sent)) for rules in (None, 2))
    assert ([meld["kind"] for meld in now["melds"]], now["meld_points"]) == (["set", "pure_sequence"], [0, 0])
    assert (now["can_declare"], older["can_declare"], older["meld_points"]) == (True, False, [20, 0])


def test_outside_three_thirteen_a_declaration_needs_13_cards(client):
    hand = ok(evaluate(client, cards="3S 4S 5S 6H 7H 8H".split()))
    assert (hand["points"], hand["can_declare"]) == (0, False)


@pytest.mark.parametrize(
    ("hand", "field"),
    [
        ({}, "cards"),
        ({"cards": []}, "cards"),
        ({"cards": ["AS"] * 3}, "cards"),
        ({"cards": ["JK"], "options": {"jokers_per_deck": 0}}, "cards"),
        ({"cards": [rank + "S" for rank in "A23456789TJQKA2"]}, "cards"),
        ({"cards": ["AS"], "melds": [["AS"]]}, "cards"),
        ({"melds": []}, "melds"),
        ({"melds": [["AS"]], "discard": True}, "discard"),
        ({"cards": ["AS"], "wild_rank": "1"}, "wild_rank"),
        ({"cards": ["AS"], "wild_rank": "7", "options": {"wild_joker": False}}, "wild_rank"),
        ({"cards": ["AS"], "options": {"limit_wilds": True}}, "options.limit_wilds"),
    ],
)
def test_a_hand_that_could_not_be_held_is_refused_by_field(client, hand, field):
    response = evaluate(client, **hand)
    assert (refused(response), response.json()["errors"][0]["field"]) == ((422, "invalid_request"), field)
