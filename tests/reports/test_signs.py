import pytest

from rummy.reports.signs import GAVE_UP, PASSED_UP_AGAIN, PASSED_UP_WIN, USEFUL_DISCARD, can_show_signs, find_chances
from tests.support.http_game import LOSING_HAND, WINNING_HAND
from tests.support.staging import go_out, staged
from tests.support.table import Table

# Twos are wild. Seat 0 can throw 8H from a finished run, which seat 1 can add to 5H 6H 7H.
GIVER = "3S 4S 5S 8H 9H TH KS KD KC AC JD 6D 9C"
NEARLY = [*WINNING_HAND[:-1], "8C"]


def deal(*hands, players=2, discard="QS", stock="7C QC QD QC", **options):
    return Table("points", players, stacked=[staged(*hands, cut="2D", discard=discard, stock=stock)], **options)


def found(table, kind):
    """For each of seat 0's chances, the event at which it was taken, or None."""
    chances = [each for each in find_chances(table.events) if (each.kind, each.giver) == (kind, "p0")]
    return [each.sighting and each.sighting["seq"] for each in chances]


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
    assert found(table, USEFUL_DISCARD) == [discard["seq"] if feeds else None] * chances


def offer(giver, receiver, card):
    table = deal(giver, receiver)
    table.move("draw_stock")
    table.move("discard", card)
    table.move("draw_stock")
    return [each.setting for each in find_chances(table.events) if each.kind == USEFUL_DISCARD]


def test_a_chance_to_feed_carries_the_odds_of_a_blind_choice_and_needs_a_useful_card_in_hand():
    assert offer(GIVER, "5H 6H 7H 3D 4D 5D 6S 7S 8S QH QD QS AH", "KS") == ["1-in-4"]
    assert offer(GIVER, "AH AH 3H 3H 5H 5H 7D 7D 9D 9D JS JS QH", "KS") == []


def test_a_wild_that_may_not_be_taken_is_no_chance_to_feed():
    with_wild = GIVER.replace("5S", "2S")
    assert (len(offer(with_wild, LOSING_HAND, "KS")), offer(with_wild, LOSING_HAND, "2S")) == (1, [])


@pytest.mark.parametrize("bot", [0, 1])
def test_nothing_given_by_or_to_a_bot_counts(bot):
    players = [{"id": f"p{seat}", "bot": "easy" if seat == bot else None} for seat in range(2)]
    table = deal(GIVER, LOSING_HAND, players=players)
    table.move("draw_stock")
    table.move("discard", "8H")
    table.move("draw_discard")
    assert not find_chances(table.play_out().events)


def test_a_discard_by_the_clock_neither_feeds_nor_passes_up_a_win():
    table = deal(NEARLY, "AS AH AC 3H 4H 5H 7D 8D 9D TC JC QC 6S", stock="KC", discard="AD", turn_seconds=5)
    table.move("draw_stock")
    table.miss()
    table.move("draw_discard")
    table.move("declare", "6S")
    table.score()
    assert table.state.winners == (1,)
    assert found(table, USEFUL_DISCARD) == found(table, PASSED_UP_WIN) == []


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
    ("hand", "discard", "throw", "kinds"),
    [
        (NEARLY, "AD", discard_instead_of_declaring, [PASSED_UP_WIN]),
        (NEARLY, "KC", leave_the_winning_card, [PASSED_UP_WIN]),
        (NEARLY, "AD", declare_wrongly, [PASSED_UP_WIN]),
        (WINNING_HAND, "AD", lambda table: table.move("drop"), [GAVE_UP]),
        (WINNING_HAND, "AD", lambda table: table.move("leave"), [GAVE_UP]),
        (LOSING_HAND, "AD", lambda table: table.move("drop"), []),
        (LOSING_HAND, "AD", discard_instead_of_declaring, []),
    ],
)
def test_throwing_is_giving_up_a_win_or_a_strong_hand(hand, discard, throw, kinds):
    table = deal(hand, WINNING_HAND, discard=discard, stock="7C QC" if discard == "KC" else "KC QC", decks=4)
    [move, *_] = throw(table)
    seen = [(each.kind, each.receivers, each.sighting) for each in find_chances(table.events) if each.sighting]
    assert seen == [(kind, ("p1",), move) for kind in kinds]


@pytest.mark.parametrize("passes", range(4))
def test_a_round_gives_one_chance_to_pass_up_a_win_and_one_more_to_do_it_again(passes):
    table, seqs = deal(WINNING_HAND, LOSING_HAND), []
    for _ in range(passes):
        seqs.append(table.move("draw_stock")[0]["seq"])
        table.move("discard", table.state.drawn)
        table.draw_and_throw()
    go_out(table)
    assert found(table, PASSED_UP_WIN) + found(table, PASSED_UP_AGAIN) == [*seqs, None][:2]
    assert found(table, GAVE_UP) == [None]


def test_a_round_with_no_win_or_strong_hand_in_reach_is_no_chance_to_throw():
    table = deal(LOSING_HAND, WINNING_HAND)
    table.draw_and_throw()
    go_out(table)
    assert found(table, PASSED_UP_WIN) == found(table, GAVE_UP) == []


def test_leaving_the_winning_card_and_going_out_in_the_same_turn_passes_up_nothing():
    table = deal(WINNING_HAND, LOSING_HAND)
    go_out(table)
    assert (found(table, PASSED_UP_WIN), found(table, PASSED_UP_AGAIN)) == ([None], [])


def test_a_throw_favours_only_those_still_in_the_round():
    table = deal(LOSING_HAND, WINNING_HAND, players=4, decks=4)
    table.move("drop")
    table.move("drop")
    assert [(each.giver, each.receivers) for each in find_chances(table.events)] == [("p1", ("p2", "p3"))]


def test_only_finished_unstacked_games_with_two_humans_can_show_signs():
    aborted = Table("points")
    aborted.rule("abort")
    one_human = Table("points", [{"id": "a"}, {"id": "b", "bot": "easy"}]).play_out()
    left_out = [Table("points"), aborted, one_human, deal(WINNING_HAND, LOSING_HAND).play_out()]
    assert [can_show_signs(table.state) for table in left_out] == [False] * 4
    assert can_show_signs(Table("points").play_out().state)
