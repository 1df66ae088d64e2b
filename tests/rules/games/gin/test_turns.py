"""The first discard, throwing, knocking, the end of the stock, and misses."""

import pytest

from tests.support.gin import GIN, KNOCKER, MELDED, deal, first_draw, gin_table, knock
from tests.support.staging import refusal, rows, types
from tests.support.table import Table


def turn(table):
    seat = table.state.turn.seat
    return seat, table.state.phase, table.view(seat)["legal_moves"]


def test_two_players_get_ten_cards_each_from_one_deck():
    state = Table("gin").state
    assert ([len(player.hand) for player in state.players], len(state.round.stock)) == ([10, 10], 31)
    assert (state.round.wild_rank, state.round.cut_card) == (None, None)
    with refusal("invalid_request"):
        Table("gin", 3)


def test_no_earlier_rules_version_has_gin():
    with refusal("invalid_request"):
        Table("gin", rules=2)


def test_the_first_discard_is_offered_to_each_and_after_two_passes_the_stock_must_be_drawn():
    table = gin_table()
    for seat in (0, 1):
        assert turn(table) == (seat, "offer", ["draw_discard", "pass", "leave"])
        with refusal("wrong_phase"):
            table.move("draw_stock")
        assert types(table.move("pass")) == ["discard_passed"]
    assert turn(table) == (0, "draw", ["draw_stock", "leave"])
    with refusal("discard_not_available"):
        table.move("draw_discard")


@pytest.mark.parametrize(("taker", "card"), [(0, "5D"), (1, "8D")])
def test_once_the_first_discard_is_taken_play_goes_on_with_the_other_player(taker, card):
    table = gin_table()
    if taker:
        table.move("pass")
    table.move("draw_discard")
    table.move("discard", card)
    assert turn(table) == (1 - taker, "draw", ["draw_stock", "draw_discard", "leave"])


@pytest.mark.parametrize("kind", ["discard", "knock"])
def test_a_card_from_the_discards_cannot_be_thrown_until_a_later_turn(kind):
    table = gin_table(deal(discard="AD", stock="KD JD"), knock_limit=20)
    table.move("draw_discard")
    assert table.view()["round"]["just_taken"] == "AD"
    with refusal("discard_not_allowed"):
        table.move(kind, "AD")
    table.move("discard", "5D")
    table.draw_and_throw()
    table.move("draw_stock")
    assert table.view()["round"]["just_taken"] is None
    assert table.move(kind, "AD")[0]["data"]["card"] == "AD"


@pytest.mark.parametrize(
    ("options", "upcard", "limit"),
    [
        ({}, "2D", 10),
        ({"knock_limit": 4}, "QD", 4),
        ({"oklahoma": True}, "6H", 6),
        ({"oklahoma": True, "knock_limit": 3}, "QD", 10),
        ({"oklahoma": True}, "AH", 0),
    ],
)
def test_a_knock_is_allowed_up_to_the_limit_and_no_further(options, upcard, limit):
    for deadwood, card in [(0, "QC"), (1, "AD"), (4, "4D"), (5, "5D"), (6, "6D"), (10, "QH")]:
        table = first_draw(gin_table(deal(f"{MELDED} {card}", discard=upcard), **options))
        assert table.view()["round"]["knock_limit"] == limit
        if deadwood <= limit:
            assert table.move("knock", "KD")[0]["data"]["deadwood"] == deadwood
        else:
            with refusal("invalid_knock"):
                table.move("knock", "KD")


def test_oklahomas_limit_stays_when_the_first_discard_is_taken_and_covered():
    table = gin_table(deal(discard="2D"), oklahoma=True)
    table.move("draw_discard")
    table.move("discard", "JC")
    assert table.view()["round"]["knock_limit"] == 2


@pytest.mark.parametrize(
    ("card", "melds", "code"),
    [
        ("AS", None, "invalid_knock"),  # too much deadwood
        (None, None, "invalid_knock"),  # no big gin
        ("KD", [], "invalid_knock"),
        ("KD", ["AS 2S 3S", "9C TC JC"], "invalid_knock"),
        ("KD", ["AS 2S 3S", "9C TC JC", "7H 7D 7C 5D"], "invalid_knock"),
        ("KD", ["AS 2S 3S", "9C TC JC", "7H 7D 7C", "7H 7D 7C"], "card_not_in_hand"),
        ("KD", ["AS 2S 3S 4S", "9C TC JC", "7H 7D 7C"], "card_not_in_hand"),
        ("7C", ["AS 2S 3S", "9C TC JC", "7H 7D 7C"], "card_not_in_hand"),
        ("QH", None, "card_not_in_hand"),
    ],
)
def test_a_knock_that_fails_is_refused_and_the_turn_goes_on(card, melds, code):
    table = first_draw(gin_table())
    with refusal(code):
        table.move("knock", card, melds=melds and [meld.split() for meld in melds])
    assert turn(table) == (0, "discard", ["discard", "knock", "leave"])


def test_an_ace_is_never_high():
    table = first_draw(gin_table(deal("QS KS AS 7H 7D 7C 9C TC JC QC", None)))
    with refusal("invalid_knock"):
        table.move("knock", "KD")


@pytest.mark.parametrize(
    ("variant", "kind"), [("gin", "declare"), ("gin", "drop"), ("pool", "knock"), ("deals", "pass")]
)
def test_a_move_of_another_game_is_refused_as_such(variant, kind):
    with refusal("move_not_offered"):
        Table(variant).move(kind)


def down_to_the_last_draw(**options):
    table = first_draw(gin_table(**options))
    while len(table.state.round.stock) > 2:
        table.move("discard", table.state.drawn)
        table.move("draw_stock")
    return table


def test_a_discard_that_leaves_two_in_the_stock_draws_the_hand_and_the_dealer_stays():
    table = down_to_the_last_draw()
    assert table.move("discard", table.state.drawn)[0]["data"]["round_over"] == "stock_out"
    scoring = table.score()
    assert (scoring[0]["data"]["winner"], rows(scoring)) == (None, {0: ("drawn", 0, 0), 1: ("drawn", 0, 0)})
    assert (table.state.round.dealer, *turn(table)[:2]) == (1, 0, "offer")


def test_whoever_draws_the_last_card_in_play_may_still_knock_and_then_the_deal_alternates():
    table = down_to_the_last_draw()
    table.move("knock", table.state.drawn)
    assert table.score()[0]["data"]["winner"] == 0
    assert (table.state.round.dealer, table.state.turn.seat) == (0, 1)


def test_a_drawn_hand_counts_towards_rounds_and_level_totals_share_the_win():
    table = down_to_the_last_draw(rounds=1)
    table.move("discard", table.state.drawn)
    assert table.score()[1]["data"] == {"winners": [0, 1], "totals": [0, 0], "bonuses": []}


def test_players_who_never_draw_from_the_stock_reach_the_turn_limit_and_the_hand_is_drawn():
    table = gin_table()
    while table.state.status == "playing":
        table.move("draw_discard")
        table.move("discard", table.state.players[table.state.turn.seat].hand[0])
    assert (table.events[-1]["data"]["round_over"], table.score()[0]["data"]["winner"]) == ("turn_limit", None)


def test_a_miss_passes_the_first_discard_or_skips_the_turn():
    table = gin_table(turn_seconds=30)
    for following in [(1, "offer"), (0, "draw"), (1, "draw")]:
        assert (types(table.miss()), turn(table)[:2]) == (["turn_missed"], following)
    assert table.state.players[0].hand == tuple(KNOCKER.split())


def test_a_miss_throws_a_card_that_came_from_the_stock_even_if_it_melds():
    table = first_draw(gin_table(deal(stock="QC"), turn_seconds=30))
    assert table.miss()[1]["data"]["card"] == "QC"


@pytest.mark.parametrize(
    ("hand", "upcard", "thrown"),
    [
        ("AS 2S 3S 9C TC JC 2D 9H 5D 6H", "QD", "9H"),
        (KNOCKER, "QC", "5D"),
        (GIN, "QD", "QC"),  # nothing else is loose, so the card that breaks no meld
    ],
)
def test_a_miss_after_taking_a_discard_throws_the_dearest_other_loose_card(hand, upcard, thrown):
    table = gin_table(deal(hand, discard=upcard), turn_seconds=30)
    table.move("draw_discard")
    discarded = table.miss()[1]
    assert (discarded["actor"], discarded["data"]["card"]) == ("clock", thrown)


def test_three_misses_in_a_row_lose_the_game_even_for_the_leader():
    table = gin_table(turn_seconds=30)
    knock(table)
    table.move("pass")
    for _ in range(2):
        table.miss()
        table.draw_and_throw()
    assert types(table.miss()) == ["turn_missed", "player_removed"]
    assert table.score()[1]["data"]["winners"] == [1]


def test_a_pass_ends_a_run_of_misses():
    table = gin_table(deal(), deal(), turn_seconds=30)
    table.move("pass")
    table.miss()
    table.move("draw_stock")
    table.move("knock", "KD")
    table.score()
    assert table.state.players[1].misses == 1
    table.move("pass")
    assert table.state.players[1].misses == 0


@pytest.mark.parametrize("leaver", [0, 1])
def test_leaving_loses_the_game_and_the_hand_is_neither_scored_nor_shown(leaver):
    table = gin_table()
    table.move("draw_discard")
    table.move("leave", seat=leaver)
    scoring = table.score()
    assert rows(scoring) == {leaver: ("removed", 0, 0), 1 - leaver: ("last_left", 0, 0)}
    assert scoring[1]["data"] == {"winners": [1 - leaver], "totals": [0, 0], "bonuses": []}
    assert [player["hand"] for player in table.view()["players"]] == [None, None]
