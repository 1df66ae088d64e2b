from rummy.rules.cards.shuffle import Shuffler
from tests.support.staging import go_out, refusal, rows, staged, thirteen_card, types
from tests.support.table import Table


def three_thirteen(*hands, **options):
    return Table("three_thirteen", 3, stacked=[staged(*hands, discard="QD", stock="9C")], **options)


def test_a_draw_from_the_stock_is_secret_and_a_draw_from_the_discards_is_not():
    table = three_thirteen()
    [drawn] = table.move("draw_stock")
    assert (drawn["data"], drawn["secret"]["card"]) == ({"seat": 0, "from": "stock"}, "9C")
    table.move("discard", "9C")
    [taken] = table.move("draw_discard")
    assert (taken["data"], taken["secret"]) == ({"seat": 1, "from": "discard", "card": "9C"}, None)


def test_the_card_just_taken_may_be_thrown_back():
    table = three_thirteen()
    table.move("draw_discard")
    [thrown] = table.move("discard", "QD")
    assert thrown["data"]["turn"] == {"number": 2, "seat": 1, "phase": "draw", "deadline": None}
    assert table.state.round.discards == ("QD",)


def test_a_turn_is_one_draw_and_then_one_discard():
    table = three_thirteen("AS 5H 9D")
    with refusal("wrong_phase"):
        table.move("discard", "AS")
    table.move("draw_stock")
    with refusal("wrong_phase"):
        table.move("draw_discard")


def test_nobody_moves_out_of_turn():
    with refusal("not_your_turn"):
        three_thirteen().move("draw_stock", seat=1)


def test_a_card_that_is_not_held_cannot_be_discarded():
    table = three_thirteen("AS 5H 9D")
    table.move("draw_stock")
    with refusal("card_not_in_hand"):
        table.move("discard", "KH")


def test_a_delayed_move_cannot_land_on_a_later_turn():
    table = three_thirteen()
    for _ in range(3):
        table.draw_and_throw()
    with refusal("stale_turn"):
        table.move("draw_stock", expected_turn=1)
    assert types(table.move("draw_stock", expected_turn=4)) == ["card_drawn"]


def test_time_in_the_log_never_runs_backwards():
    table = three_thirteen()
    table.now -= 60_000
    assert table.move("draw_stock")[0]["at"] == table.events[0]["at"]


def test_an_empty_stock_is_made_again_from_all_discards_but_the_top_one():
    table = three_thirteen()
    while len(table.state.round.stock) > 1:
        table.draw_and_throw()
    under = table.state.round.discards
    thrown, reshuffled = table.draw_and_throw()
    assert table.state.round.discards == (thrown["data"]["card"],)
    assert sorted(table.state.round.stock) == sorted(under)
    assert table.state.round.stock != under
    assert (reshuffled["data"]["count"], reshuffled["data"]["turn"]["number"]) == (98, 99)


def play_500_turns(table):
    for _ in range(499):
        table.draw_and_throw()
    assert table.state.status == "playing"
    table.draw_and_throw()
    return table.score()


def test_after_500_turns_the_lowest_hand_wins_and_in_three_thirteen_still_counts():
    scored = play_500_turns(three_thirteen("KS QH 9D", "AS 2H 4D", "AH 2D 5C"))
    assert scored[0]["data"]["winner"] == 1
    assert rows(scored) == {0: ("shown", 29, 29), 1: ("shown", 7, 7), 2: ("shown", 8, 8)}


def test_after_500_turns_a_tie_goes_to_the_earliest_from_the_dealers_left_who_scores_nothing():
    table = thirteen_card(players=3, winners=[None], first_dealer=0)
    assert rows(play_500_turns(table)) == {0: ("shown", 32, 208), 1: ("shown", 0, 304), 2: ("shown", 32, 208)}


def test_misses_count_towards_the_500_turns():
    table = three_thirteen(turn_seconds=5)
    while table.state.status == "playing":
        table.draw_and_throw() if table.state.turn.seat == 0 else table.miss()
    assert (table.state.status, table.state.turn.number) == ("scoring", 500)


def test_after_500_turns_hands_over_the_cap_are_equal():
    hands = ("AS AH KH KH QD QD JC JC 9S 9S 7D 7D 5C", "AD AC KS KS QH QH 8C 8C 6S 6S 4D 4D 3C")
    assert play_500_turns(Table("points", stacked=[staged(*hands, cut="2D")]))[0]["data"]["winner"] == 0


def test_the_turn_limit_cuts_final_turns_short_but_the_player_who_went_out_wins():
    table = three_thirteen("AH 2D 5C", "5S 6S 7S", "KS KH KD")
    for _ in range(499):
        table.draw_and_throw()
    assert go_out(table)[-1]["data"]["round_over"] == "turn_limit"
    assert table.score()[0]["data"]["winner"] == 1


def test_each_reshuffle_of_a_round_has_a_label_of_its_own():
    table = three_thirteen()
    for number in (1, 2):
        while len(table.state.round.stock) > 1:
            table.draw_and_throw()
        under = table.state.round.discards
        table.draw_and_throw()
        shuffler = Shuffler(table.state.seed, [None] * 3, f"reshuffle:1:{number}")
        assert list(table.state.round.stock) == shuffler.shuffled(under)
