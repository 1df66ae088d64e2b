"""What a knock scores, and the bonuses that end the game."""

import pytest

from rummy.rules.table.result import result_of
from tests.support.gin import DEFENDER, GIN, KNOCKER, MELDED, deal, first_draw, gin_table, knock
from tests.support.staging import rows


def bonuses(data):
    return [(bonus["seat"], bonus["kind"], bonus["points"]) for bonus in data["bonuses"]]


def row(scoring, seat):
    return scoring[0]["data"]["players"][seat]


def test_the_knocker_scores_the_difference_after_lay_offs_that_chain():
    scoring = knock(gin_table())
    assert (scoring[0]["data"]["winner"], rows(scoring)) == (0, {0: ("knocked", 5, 3), 1: ("shown", 8, 0)})
    melds = [" ".join(meld["cards"]) for meld in row(scoring, 0)["melds"]]
    laid_off = [(each["card"], melds[each["meld"]]) for each in row(scoring, 1)["laid_off"]]
    assert laid_off == [("4S", "AS 2S 3S"), ("5S", "AS 2S 3S"), ("7S", "7H 7D 7C")]
    assert (row(scoring, 0)["loose"], row(scoring, 1)["loose"], row(scoring, 0)["bonuses"]) == (["5D"], ["8D"], [])


@pytest.mark.parametrize(
    ("hand", "laid_off", "loose"),
    [
        ("4S 4H 4C 4D 5S KS KH KC 8D 9H", ["4S", "5S"], ["8D", "9H"]),
        ("QS QH QC KC 2H 3H 4H 5H 6H AD", [], ["AD", "KC"]),  # to lay off QC and KC would leave two queens loose
    ],
)
def test_melds_and_lay_offs_are_chosen_together(hand, laid_off, loose):
    defence = row(knock(gin_table(deal(second=hand))), 1)
    assert ([each["card"] for each in defence["laid_off"]], defence["loose"]) == (laid_off, loose)


def test_nothing_is_laid_off_on_the_knockers_deadwood():
    scoring = knock(gin_table(deal("AS AH 2C 3C 4C 5C 6C 7C 8C 9C", "AD KS KH KC 2H 3H 4H 5H 6H 9S")))
    assert (row(scoring, 1)["laid_off"], row(scoring, 1)["loose"]) == ([], ["AD", "9S"])


@pytest.mark.parametrize(
    ("melds", "defenders_deadwood"),
    [(["2S 3S 4S", "2H 3H 4H", "2D 3D 4D"], 2), (["2S 2H 2D", "3S 3H 3D", "4S 4H 4D"], 5)],
)
def test_the_melds_stand_as_sent_and_decide_what_is_laid_off(melds, defenders_deadwood):
    table = gin_table(deal("2S 3S 4S 2H 3H 4H 2D 3D 4D AC", "5S 2C 6C 7C 8C 9C TC JC QC KC"))
    assert row(knock(table, melds=[meld.split() for meld in melds]), 1)["points"] == defenders_deadwood


def test_melds_that_are_sent_stand_even_where_better_ones_would_be_gin():
    scoring = knock(gin_table(deal(GIN)), melds=[MELDED.split()[at : at + 3] for at in (0, 3, 6)])
    assert rows(scoring) == {0: ("knocked", 10, 0), 1: ("undercut", 8, 27)}


def test_the_referees_choice_of_melds_depends_neither_on_the_other_hand_nor_on_the_order_of_the_cards():
    hand = "2S 3S 4S 2H 3H 4H 2D 3D 4D AC".split()
    deals = [deal(hand, "5S 5H 5D"), deal(hand[::-1], "2C 3C 4C")]
    first, second = (first_draw(gin_table(each)).move("knock", "KD")[0]["data"] for each in deals)
    assert first == second


@pytest.mark.parametrize(("loose", "deadwood", "score"), [("5C", 5, 25), ("2C", 2, 28)])
def test_a_defender_with_as_little_deadwood_or_less_undercuts(loose, deadwood, score):
    scoring = knock(gin_table(deal(second=f"KS KH KC 2H 3H 4H 5H 4S 7S {loose}")))
    assert (scoring[0]["data"]["winner"], rows(scoring)) == (
        1,
        {0: ("knocked", 5, 0), 1: ("undercut", deadwood, score)},
    )
    assert bonuses(row(scoring, 1)) == [(1, "undercut", 25)]


def test_gin_scores_its_bonus_and_all_the_defenders_deadwood_with_no_lay_offs():
    scoring = knock(gin_table(deal(GIN)))
    assert rows(scoring) == {0: ("gin", 0, 49), 1: ("shown", 24, 0)}
    assert (bonuses(row(scoring, 0)), row(scoring, 1)["laid_off"]) == ([(0, "gin", 25)], [])


def test_gin_cannot_be_undercut():
    scoring = knock(gin_table(deal(GIN, "KS KH KC 2H 3H 4H 5H 2D 3D 4D")))
    assert rows(scoring) == {0: ("gin", 0, 25), 1: ("shown", 0, 0)}


@pytest.mark.parametrize(("options", "bonus"), [({}, 31), ({"big_gin_bonus": 50, "oklahoma": True}, 50)])
def test_big_gin_melds_all_eleven_and_throws_nothing(options, bonus):
    table = first_draw(gin_table(deal(GIN, discard="AD", stock="8C"), **options))
    table.move("knock")
    assert table.state.round.discards == ("AD",)
    scoring = table.score()
    assert rows(scoring) == {0: ("big_gin", 0, 24 + bonus), 1: ("shown", 24, 0)}
    assert bonuses(row(scoring, 0)) == [(0, "big_gin", bonus)]


@pytest.mark.parametrize(
    ("hand", "options", "totals"),
    [(GIN, {"gin_bonus": 20}, [44, 0]), (f"{MELDED} QH", {"undercut_bonus": 10}, [0, 12])],
)
def test_a_hands_bonus_is_the_games_own(hand, options, totals):
    table = gin_table(deal(hand), **options)
    knock(table)
    assert table.state.totals == totals


@pytest.mark.parametrize(
    ("options", "earned"),
    [
        ({"target": 3}, [(0, "game", 100), (0, "shutout", 100), (0, "box", 25)]),
        ({"target": 3, "rounds": 1, "game_bonus": 7, "box_bonus": 0}, [(0, "game", 7), (0, "shutout", 7)]),
        ({"target": 4, "rounds": 1}, [(0, "box", 25)]),
    ],
)
def test_the_game_bonus_needs_the_target_and_is_doubled_if_the_loser_never_scored(options, earned):
    table = gin_table(**options)
    finished = knock(table)[1]["data"]
    assert bonuses(finished) == earned
    assert finished["totals"] == table.state.totals == [3 + sum(points for *_, points in earned), 0]


def test_the_game_goes_on_just_below_the_target():
    table = gin_table(target=4)
    knock(table)
    assert (table.state.status, table.state.round.number) == ("playing", 2)


def three_hands(**options):
    """Seat 0 wins 3, seat 1 goes gin for 49, and seat 0 wins 3 again."""
    table = gin_table(deal(KNOCKER), deal(DEFENDER, GIN), deal(KNOCKER), **options)
    while not table.state.ended:
        knock(table)
    return table


def test_both_players_add_their_boxes_and_a_loser_who_scored_is_not_shut_out():
    table = three_hands(target=49)
    assert bonuses(table.events[-1]["data"]) == [(1, "game", 100), (0, "box", 25), (1, "box", 25)]
    assert (table.state.totals, table.state.winners) == ([28, 174], (1,))


def test_bonuses_never_change_who_won_even_after_an_adjustment():
    table = three_hands(rounds=3, box_bonus=100)
    table.rule("adjust", seat=0, amount=1)
    result = result_of(table.state)
    standings = [(each["total"], each["place"], each["shares"]) for each in result["standings"]]
    assert (result["settle_by"], standings) == ("shares", [(207, 2, 0), (149, 1, 1)])
    table.rule("adjust", seat=0, amount=43)
    assert table.state.winners == (0,)
