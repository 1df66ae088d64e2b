import orjson
import pytest

from rummy.bots import choose_move
from rummy.bots.classic.position import LONG_ROUND_TURNS, Position
from tests.support.http_game import WINNING_HAND
from tests.support.staging import staged
from tests.support.table import Table

# Twos are wild throughout.
HOPELESS = "AS 4S 7S TS KH 3H 6H 9H QD 5D 8D JC 4C"
# Three melds, and a choice of pairs: 9H TH or 9C TC.
TWO_PAIRS = "3S 4S 5S 6S 3D 4D 5D KS KD KC 9H TH 9C"


def table_with(hand, variant="points", players=2, discard="AD", stock="", **options):
    others = [None] * (players - 1)
    return Table(variant, players, stacked=[staged(hand, *others, discard=discard, cut="2D", stock=stock)], **options)


def choice(level, view):
    move = choose_move(level, view)
    return move.type, move.card


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_a_bot_takes_the_card_that_wins_and_declares(level):
    table = table_with([*WINNING_HAND[:-1], "8C"], discard="KC")
    assert choice(level, table.view(0)) == ("draw_discard", None)
    table.move("draw_discard")
    assert choice(level, table.view(0)) == ("declare", "8C")


def test_easy_takes_a_card_only_for_being_low_where_hard_draws():
    view = table_with("6S 7S 8S 9S 6D 7D 8D KS KD KC 9H TH QC", discard="3C").view(0)
    assert (choice("easy", view)[0], choice("hard", view)[0]) == ("draw_discard", "draw_stock")


def test_easy_throws_its_dearest_loose_card_where_hard_keeps_a_pair():
    table = table_with("3S 4S 5S 6S 3D 4D 5D KS KD KC 9H TH 6C", stock="3H")
    table.move("draw_stock")
    view = table.view(0)
    assert choice("easy", view)[1] == "TH"
    assert choice("hard", view)[1] in ("6C", "3H")


@pytest.mark.parametrize("dead", "HC")
@pytest.mark.parametrize("seen_in", ["discards", "taken"])
def test_hard_breaks_up_the_pair_whose_outs_it_saw_go(dead, seen_in):
    table = table_with(TWO_PAIRS, stock="TC")
    table.move("draw_stock")
    view = table.view(0)
    gone = [rank + dead for rank in "88JJ"]
    view["round"]["discards"] = [rank + suit for rank in "99TT" for suit in "SD"]
    if seen_in == "discards":
        view["round"]["discards"] += gone
    else:
        view["players"][1]["taken"] = gone
    assert choice("hard", view)[1][1] == dead


def test_a_bot_counts_as_unseen_only_what_its_seat_has_not_seen():
    table = Table("points", 3)
    table.move("draw_discard")
    table.move("discard", table.state.players[0].hand[0])
    state = table.state
    hidden = [*state.round.stock, *state.players[0].hand[:-1], *state.players[2].hand]
    assert sorted(Position(table.view(1)).unseen.elements()) == sorted(hidden)


def test_hard_drops_a_hopeless_hand_and_easy_plays_it():
    view = table_with(HOPELESS, players=4).view(0)
    assert choice("hard", view)[0] == "drop"
    assert choice("easy", view)[0] != "drop"


def test_hard_plays_on_with_a_good_hand_or_when_a_drop_is_dear():
    assert choice("hard", table_with(TWO_PAIRS, players=4, first_drop=0).view(0))[0] != "drop"
    assert choice("hard", table_with(HOPELESS, players=4, first_drop=80).view(0))[0] != "drop"


@pytest.mark.parametrize(("total", "drops"), [(80, True), (81, False)])
def test_hard_does_not_drop_itself_out_of_a_pool(total, drops):
    view = table_with(HOPELESS, "pool", players=4).view(0)
    view["players"][0]["total"] = total
    assert (choice("hard", view)[0] == "drop") == drops


@pytest.mark.parametrize(
    ("deal", "totals", "drops"),
    [
        pytest.param(2, [330, 320, 310, 320], False, id="a small lead in the last deal"),
        pytest.param(2, [290, 330, 330, 330], False, id="behind in the last deal"),
        pytest.param(2, [500, 260, 260, 260], True, id="a lead that the drop leaves safe"),
        pytest.param(1, [320, 320, 320, 320], True, id="a deal left to win it back"),
        pytest.param(1, [20, 620, 320, 320], False, id="more behind than the deals left could bring"),
    ],
)
def test_hard_does_not_drop_away_a_game_of_deals(deal, totals, drops):
    view = table_with(HOPELESS, "deals", players=4).view(0)
    view["round"]["number"] = deal
    for player, total in zip(view["players"], totals, strict=True):
        player["total"] = total
    assert (choice("hard", view)[0] == "drop") == drops


def first_round(hand, *, discard="QC", stock="9H", **options):
    """Of Three Thirteen, so threes are wild."""
    return Table("three_thirteen", 3, stacked=[staged(hand, None, None, discard=discard, stock=stock)], **options)


@pytest.mark.parametrize("level", ["easy", "hard"])
@pytest.mark.parametrize("wild", ["JK", "3C"])
def test_a_bot_keeps_a_wild_until_its_final_turn(level, wild):
    table = first_round(f"{wild} KD 5S")
    table.move("draw_stock")
    view = table.view(0)
    assert choice(level, view)[1] != wild
    view["round"]["first_out"] = 2
    assert choice(level, view) == ("discard", wild)


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_a_bot_takes_a_wild_that_is_on_offer(level):
    assert choice(level, first_round("AH KD 5S", discard="JK").view(0))[0] == "draw_discard"


@pytest.mark.parametrize("level", ["easy", "hard"])
@pytest.mark.parametrize(("allowed", "draw"), [(True, "draw_discard"), (False, "draw_stock")])
def test_a_bot_takes_a_discarded_wild_where_the_house_allows_it(level, allowed, draw):
    table = Table("deals", stacked=[staged(None, TWO_PAIRS, cut="2D", stock="JK")], take_discarded_wilds=allowed)
    table.draw_and_throw()
    assert choice(level, table.view(1))[0] == draw


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_a_bot_neither_takes_nor_keeps_more_wilds_than_the_limit_lets_it_use(level):
    table = first_round("JK KD 5S", discard="JK", stock="JK", limit_wilds=True)
    assert choice(level, table.view(0))[0] == "draw_stock"
    table.move("draw_stock")
    assert choice(level, table.view(0)) == ("discard", "JK")


def test_on_its_final_turn_hard_only_sheds_points():
    table = Table("three_thirteen", 3, stacked=[staged("5S 6S 7S", "KH KD 4C", None, stock="AC 9D")])
    table.move("draw_stock")
    table.move("declare", "AC")
    assert choice("hard", table.view(1))[0] == "draw_discard"
    table.move("draw_discard")
    assert choice("hard", table.view(1))[1][0] == "K"


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_in_a_round_that_drags_every_other_draw_is_from_the_stock(level):
    view = table_with("3S 4S 5S 6S 3D 4D 5D KS KD 7C 9H TH QC", discard="JH").view(0)
    view["legal_moves"].remove("drop")
    draws = set()
    for turns in (LONG_ROUND_TURNS + 1, LONG_ROUND_TURNS + 2):
        view["players"][0]["turns"] = turns
        draws.add(choice(level, view)[0])
    assert draws == {"draw_stock", "draw_discard"}


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_a_view_gives_the_same_move_after_a_trip_through_json(level):
    table = Table("deals", 3)
    while table.state.status == "playing":
        view = table.view(table.state.turn.seat)
        move = choose_move(level, view)
        assert choose_move(level, orjson.loads(orjson.dumps(view))) == move
        table.do(move)
