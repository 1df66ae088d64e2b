import pytest

from rummy.audit.leads.signs import Favour, can_show_signs, find_signs
from tests.support.http_game import LOSING_HAND, WINNING_HAND
from tests.support.staging import go_out, staged
from tests.support.table import Table

# Twos are wild. Seat 0 can throw 8H from a finished run, which seat 1 can add to 5H 6H 7H.
GIVER = "3S 4S 5S 8H 9H TH KS KD KC AC JD 6D 9C"
FED, THREW = Favour("feeding", "p0", "p1"), Favour("throwing", "p0", "p1")
NEARLY = [*WINNING_HAND[:-1], "8C"]


def deal(*hands, players=2, discard="QS", stock="7C QC QD QC", **options):
    return Table("points", players, stacked=[staged(*hands, cut="2D", discard=discard, stock=stock)], **options)


def found(table, favour):
    signs = find_signs(table.events)
    return signs.chances[favour], [(each.seq, each.kind) for each in signs.sightings.get(favour, [])]


@pytest.mark.parametrize(
    ("card", "draw", "chances", "feeds"),
    [
        ("8H", "draw_discard", 1, True),
        ("8H", "draw_stock", 1, False),  # not taken
        ("KS", "draw_discard", 1, False),  # melds with nothing
        ("JD", "draw_discard", 0, False),  # the giver's best discard
    ],
)
def test_feeding_is_a_costly_discard_that_is_taken_and_melds(card, draw, chances, feeds):
    table = deal(GIVER, LOSING_HAND)
    table.move("draw_stock")
    [discard] = table.move("discard", card)
    table.move(draw)
    assert found(table, FED) == (chances, [(discard["seq"], "useful_discard")] * feeds)


@pytest.mark.parametrize("bot", [0, 1])
def test_nothing_given_by_or_to_a_bot_counts(bot):
    players = [{"id": f"p{seat}", "bot": "easy" if seat == bot else None} for seat in range(2)]
    table = deal(GIVER, LOSING_HAND, players=players)
    table.move("draw_stock")
    table.move("discard", "8H")
    table.move("draw_discard")
    assert not find_signs(table.play_out().events).chances


def test_a_discard_by_the_clock_neither_feeds_nor_passes_up_a_win():
    table = deal(NEARLY, "AS AH AC 3H 4H 5H 7D 8D 9D TC JC QC 6S", stock="KC", discard="AD", turn_seconds=5)
    table.move("draw_stock")
    table.miss()
    table.move("draw_discard")
    table.move("declare", "6S")
    table.score()
    assert table.state.winners == (1,)
    assert (found(table, FED), found(table, THREW)) == ((0, []), (1, []))


def discard_instead_of_declaring(table):
    table.move("draw_stock")
    return table.move("discard", table.state.drawn)


def leave_the_winning_card(table):
    events = table.move("draw_stock")
    table.move("discard", table.state.drawn)
    return events


def declare_wrongly(table):
    table.move("draw_stock")
    return table.move("declare", "3S")


@pytest.mark.parametrize(
    ("hand", "discard", "throw", "kind"),
    [
        (NEARLY, "AD", discard_instead_of_declaring, "passed_up_win"),
        (NEARLY, "KC", leave_the_winning_card, "passed_up_win"),
        (NEARLY, "AD", declare_wrongly, "passed_up_win"),
        (WINNING_HAND, "AD", lambda table: table.move("drop"), "gave_up_strong_hand"),
        (WINNING_HAND, "AD", lambda table: table.move("leave"), "gave_up_strong_hand"),
        (LOSING_HAND, "AD", lambda table: table.move("drop"), None),
        (LOSING_HAND, "AD", discard_instead_of_declaring, None),
    ],
)
def test_throwing_is_giving_up_a_win_or_a_strong_hand_in_a_round_that_the_other_wins(hand, discard, throw, kind):
    table = deal(hand, WINNING_HAND, discard=discard, stock="7C QC" if discard == "KC" else "KC QC", decks=4)
    [move, *_] = throw(table)
    if table.state.status == "playing":
        go_out(table)
    table.score()
    assert found(table, THREW) == (1, [(move["seq"], kind)] if kind else [])


def test_a_win_that_is_overlooked_and_then_taken_is_no_sign():
    table = deal(WINNING_HAND, LOSING_HAND)
    table.draw_and_throw()
    table.draw_and_throw()
    go_out(table)
    table.score()
    assert not find_signs(table.events).sightings


def test_only_finished_unstacked_games_with_two_humans_can_show_signs():
    aborted = Table("points")
    aborted.rule("abort")
    one_human = Table("points", [{"id": "a"}, {"id": "b", "bot": "easy"}]).play_out()
    left_out = [Table("points"), aborted, one_human, deal(WINNING_HAND, LOSING_HAND).play_out()]
    assert [can_show_signs(table.state) for table in left_out] == [False] * 4
    assert can_show_signs(Table("points").play_out().state)
