import pytest

from tests.support.staging import go_out, refusal, rows, staged, types
from tests.support.table import Table


def table_with(*hands, **options):
    return Table("three_thirteen", len(hands), stacked=[staged(*hands, stock="9C 8C TD JD")], **options)


def finish_round(table):
    while table.state.status == "playing":
        table.draw_and_throw()
    return table.score()


def test_eleven_rounds_deal_3_to_13_cards_with_the_hand_size_wild():
    events = Table("three_thirteen", 3).play_out().events
    assert [event["data"]["count"] for event in events if event["type"] == "hand_dealt"][::3] == list(range(3, 14))
    assert "".join(event["data"]["wild_rank"] for event in events if event["type"] == "round_dealt") == "3456789TJQK"


def test_every_other_player_gets_exactly_one_more_turn():
    table = table_with("KS QH 9D", "5S 6S 7S", "AH 2D 5C", "AD 5C 9H")
    table.draw_and_throw()
    go_out(table)
    seats = []
    while table.state.status == "playing":
        seats.append(table.state.turn.seat)
        table.draw_and_throw()
    assert seats == [2, 3, 0]


def test_a_missed_final_turn_is_not_given_again():
    table = table_with("5S 6S 7S", "KS QH 9D", "AH 2D 5C", turn_seconds=5)
    go_out(table)
    table.miss()
    table.miss()
    assert table.state.status == "scoring"


def test_others_may_go_out_too_but_the_first_out_wins_the_round():
    table = table_with("5S 6S 7S", "KS KS KH", "AH 2D 5C")
    go_out(table)
    go_out(table)
    scored = finish_round(table)
    assert scored[0]["data"]["winner"] == 0
    assert rows(scored) == {0: ("declared", 0, 0), 1: ("declared", 0, 0), 2: ("shown", 8, 8)}


def test_an_ace_counts_1_a_face_10_and_any_wild_20():
    table = table_with("5S 6S 7S", "AD KC 3H", "JK 9H 2C")
    go_out(table)
    assert rows(finish_round(table)) == {0: ("declared", 0, 0), 1: ("shown", 31, 31), 2: ("shown", 31, 31)}


def test_a_false_declaration_is_refused_with_its_reasons_and_costs_nothing():
    table = table_with("5S 6S 8H", "", "")
    table.move("draw_stock")
    with refusal("invalid_declaration") as raised:
        table.move("declare", "9C", melds=[["5S", "6S", "8H"]])
    [meld] = raised.value.extra["melds"]
    assert meld["kind"] == "invalid"
    assert meld["reason"] in raised.value.detail
    assert types(table.move("discard", "9C")) == ["card_discarded"]


@pytest.mark.parametrize(
    ("hand", "allowing", "forbidding"),
    [("QS KS AS", {"ace_high": True}, {}), ("5S JK JK", {}, {"limit_wilds": True})],
)
def test_the_options_decide_what_is_a_meld(hand, allowing, forbidding):
    assert go_out(table_with(hand, "", "", **allowing))[0]["data"]["verdict"] == "valid"
    with refusal("invalid_declaration"):
        go_out(table_with(hand, "", "", **forbidding))


def test_a_discarded_wild_may_be_taken():
    table = table_with("JK 9H 2C", "", "")
    table.move("draw_stock")
    table.move("discard", "JK")
    assert table.move("draw_discard")[0]["data"]["card"] == "JK"


def test_there_is_no_drop():
    with refusal("drop_not_allowed"):
        table_with("", "", "").move("drop")


def test_the_lowest_total_after_the_last_round_wins_and_ties_are_shared():
    table = table_with("5S 6S 7S", "AH 2D 5C", "KS KS KH", rounds=1)
    go_out(table)
    assert finish_round(table)[-1]["data"] == {"winners": [0, 2], "totals": [0, 8, 0]}


def test_a_set_may_have_any_size():
    table = Table(
        "three_thirteen", 3, stacked=[staged("5S 6S 7S"), staged("", "5S 6S 7S 8S"), staged("", "", "9S 9H 9D 9C 9S")]
    )
    for _ in range(2):
        go_out(table)
        finish_round(table)
    assert [meld["kind"] for meld in go_out(table)[0]["data"]["melds"]] == ["set"]


def test_with_wild_rank_always_wild_a_three_cannot_stand_for_itself_beside_a_joker():
    def table(**options):
        return Table("three_thirteen", 3, stacked=[staged("3D 4D JK")], limit_wilds=True, **options)

    assert go_out(table())[0]["data"]["verdict"] == "valid"
    with refusal("invalid_declaration"):
        go_out(table(wild_rank_always_wild=True))
