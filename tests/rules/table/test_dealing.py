import pytest

from tests.support.staging import go_out, refusal, staged, thirteen_card, types, win_round
from tests.support.table import Table


def test_hands_are_dealt_one_card_is_turned_up_and_the_rest_is_the_stock():
    table = Table("three_thirteen", 3)
    assert types(table.events) == ["game_created", "hand_dealt", "hand_dealt", "hand_dealt", "round_dealt"]
    seen = table.view()
    assert [player["hand_count"] for player in seen["players"]] == [3, 3, 3]
    assert (len(seen["round"]["discards"]), seen["round"]["stock_count"]) == (1, 108 - 9 - 1)


def test_the_pack_follows_the_decks_and_jokers_options():
    assert Table("deals", decks=3, jokers_per_deck=2).view()["round"]["stock_count"] == 162 - 26 - 2


@pytest.mark.parametrize(("dealer", "first"), [(0, 1), (1, 2), (2, 0)])
def test_the_seat_after_the_dealer_plays_first(dealer, first):
    assert Table("deals", 3, first_dealer=dealer).state.turn.seat == first


def test_the_first_dealer_is_drawn_from_the_seed():
    def dealers():
        return [Table("deals", 4, seed=seed, first_dealer=None).state.round.dealer for seed in range(40)]

    assert dealers() == dealers()
    assert set(dealers()) == {0, 1, 2, 3}


def test_the_deal_passes_to_the_next_seat():
    table = thirteen_card(players=3)
    win_round(table, 0)
    assert (table.state.round.dealer, table.state.turn.seat) == (0, 1)


def test_the_deal_and_the_first_turn_skip_removed_seats():
    table = thirteen_card(players=4, winners=[1])
    table.move("leave", seat=0)
    table.move("leave", seat=2)
    go_out(table)
    dealt = table.score()
    assert [event["data"]["seat"] for event in dealt if event["type"] == "hand_dealt"] == [1, 3]
    assert (table.state.round.dealer, table.state.turn.seat) == (1, 3)


def test_each_round_has_a_shuffle_of_its_own():
    table = Table("deals", 3, deals=2)
    first = table.state.players[0].hand
    table.move("drop")
    table.move("drop")
    table.score()
    assert table.state.players[0].hand != first


def test_whatever_a_stacked_round_leaves_out_is_shuffled():
    table = Table("three_thirteen", 3, stacked=[staged("AS 2S 3S", None, "KH", stock="9D")])
    hands = [player.hand for player in table.state.players]
    assert hands[0] == ("AS", "2S", "3S")
    assert (len(hands[1]), len(hands[2]), hands[2][0]) == (3, 3, "KH")
    assert (table.state.round.stock[0], len(table.state.round.stock)) == ("9D", 98)


@pytest.mark.parametrize(
    ("stacked", "field"),
    [
        ([staged("AS AS", "AS")], "stacked_rounds.0"),
        ([staged("AS 2S 3S 4S")], "stacked_rounds.0.hands.0"),
        ([staged("", "", "", "")], "stacked_rounds.0.hands"),
        ([staged(cut="7D")], "stacked_rounds.0.cut"),
        ([staged(stock="AS " * 99)], "stacked_rounds.0.stock"),
        ([{}] * 12, "stacked_rounds"),
    ],
)
def test_a_stacked_round_that_could_not_be_dealt_is_refused(stacked, field):
    with refusal("invalid_request") as raised:
        Table("three_thirteen", 3, stacked=stacked)
    assert raised.value.extra["errors"][0]["field"] == field
