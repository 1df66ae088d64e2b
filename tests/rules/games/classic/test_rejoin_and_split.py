import pytest

from rummy.rules.table.clock import next_due_work
from rummy.rules.table.result import result_of
from rummy.rules.table.score_sheet import score_sheet
from rummy.rules.table.times import write_time
from rummy.rules.table.visibility import Visibility
from tests.support.http_game import WINNING_HAND
from tests.support.staging import go_out, pool_after_a_deal, refusal, staged, thirteen_card, types, win_round
from tests.support.table import Table


def standings(table, field):
    return [seat[field] for seat in result_of(table.state)["standings"]]


def offers(table):
    return [player["seat"] for player in table.view()["players"] if player["offered_split"]]


def offer(table, *seats):
    for seat in seats:
        table.move("offer_split", seat=seat)


def test_the_next_deal_waits_for_an_eliminated_player_who_comes_back_on_the_highest_total_plus_1():
    table = pool_after_a_deal(0, 110, 50, rejoins=1)
    seen = table.view(1)
    assert (seen["status"], seen["waiting_on"], seen["rejoin_total"]) == ("waiting", [1], 51)
    assert (seen["legal_moves"], seen["ready_by"]) == (["pass", "rejoin"], write_time(table.now + 30_000))
    assert table.view(0)["legal_moves"] == ["leave"]

    assert types(table.move("rejoin", seat=1)) == ["player_rejoined", *["hand_dealt"] * 3, "round_dealt"]
    seen = table.view()["players"][1]
    assert (seen["state"], seen["total"], seen["entries"], seen["rejoins_left"]) == ("playing", 51, 2, 0)
    assert [rejoin["change"] for rejoin in score_sheet(table.state, Visibility())["rejoins"]] == [-59]


@pytest.mark.parametrize(("limit", "highest", "may"), [(101, 79, 1), (101, 80, 0), (201, 174, 1), (201, 175, 0)])
def test_a_player_may_rejoin_only_if_they_could_then_afford_a_first_drop(limit, highest, may):
    table = pool_after_a_deal(0, limit, highest, limit=limit, rejoins=1)
    assert table.state.status == ("waiting" if may else "playing")


def test_there_is_no_rejoin_for_a_bot_for_a_leaver_against_one_player_or_beyond_the_allowance():
    assert pool_after_a_deal(0, 110, 110, rejoins=1).state.status == "finished"
    table = Table("pool", 5, stacked=[staged(WINNING_HAND, cut="2D")] * 2, max_points=1, rejoins=1)
    table.rule("substitute", seat=1, player={"id": "p1", "bot": "easy"})
    for seat in (1, 2, 3):
        table.rule("adjust", seat=seat, amount=101)
    table.move("leave", seat=2)
    win_round(table, 0)
    assert table.view()["waiting_on"] == [3]
    table.move("rejoin", seat=3)
    table.rule("adjust", seat=3, amount=101)
    assert win_round(table, 0)[0]["data"]["eliminated"] == [3]
    assert table.state.status == "playing"


def test_all_come_back_on_one_total_silence_is_a_pass_and_the_deal_follows_the_last_answer():
    table = pool_after_a_deal(0, 110, 120, 130, 40, 140, rejoins=1)
    table.move("rejoin", seat=2)
    table.move("rejoin", seat=1)
    assert types(table.move("pass", seat=5)) == ["rejoin_passed"]
    with refusal("not_your_turn"):
        table.move("rejoin", seat=5)
    timed_out = table.miss()
    assert (timed_out[0]["actor"], types(timed_out)) == ("clock", ["rejoin_passed", *["hand_dealt"] * 4, "round_dealt"])
    assert table.state.totals == [0, 41, 41, 130, 40, 140]


def test_the_break_is_spared_an_outage_and_a_pause_and_can_be_extended():
    table = pool_after_a_deal(0, 110, 50, rejoins=1, rejoin_seconds=60)
    table.outage(100)
    assert next_due_work(table.state).due == table.now + 60_000
    table.now += 20_000
    table.rule("pause")
    with refusal("game_paused"):
        table.move("rejoin", seat=1)
    table.now += 500_000
    table.rule("resume")
    table.rule("extend", seconds=5)
    assert next_due_work(table.state).due == table.now + 45_000


def test_a_break_that_begins_in_a_pause_has_all_its_time():
    table = thirteen_card("pool", 3, rejoins=1)
    table.rule("adjust", seat=1, amount=90)
    go_out(table)
    table.rule("pause")
    table.score()
    assert next_due_work(table.state) is None
    table.now += 500_000
    table.rule("resume")
    assert next_due_work(table.state).due == table.now + 30_000


def test_leaving_in_the_break_aborts_nothing_and_the_last_player_left_wins():
    table = pool_after_a_deal(0, 110, 50, 40, rejoins=1)
    assert types(table.move("leave", seat=3)) == ["player_removed"]
    assert types(table.move("leave", seat=2)) == ["player_removed", "game_finished"]
    assert (standings(table, "place"), result_of(table.state)["reason"]) == ([1, 4, 2, 3], "last_left")


@pytest.mark.parametrize(("seat", "move"), [(0, "rejoin"), (0, "pass"), (0, "draw_stock"), (1, "leave"), (1, "ready")])
def test_the_break_takes_an_answer_only_from_those_who_were_asked(seat, move):
    with refusal("wrong_phase"):
        pool_after_a_deal(0, 110, 50, rejoins=1).move(move, seat=seat)


@pytest.mark.parametrize(
    ("variant", "move", "cause"),
    [
        ("pool", "rejoin", "option rejoins is 0"),
        ("pool", "pass", "option rejoins is 0"),
        ("pool", "offer_split", "option split is false"),
        ("deals", "rejoin", "Deals Rummy has no rejoin"),
        ("gin", "offer_split", "Gin Rummy has no offer_split"),
    ],
)
def test_a_move_that_the_game_does_not_offer_is_refused_with_the_cause(variant, move, cause):
    with refusal("move_not_offered") as raised:
        Table(variant).move(move)
    assert cause in raised.value.detail


def test_a_split_finishes_the_game_on_the_scored_totals_with_a_share_for_each_drop_that_is_left():
    table = pool_after_a_deal(0, 80, 81, 110, split=True)
    table.move("draw_stock")
    assert table.view()["split_shares"] == [6, 2, 1, 0]
    offer(table, 2, 0)
    assert (offers(table), table.view(2)["legal_moves"]) == ([0, 2], ["leave"])
    assert table.view(1)["legal_moves"] == ["discard", "declare", "leave", "offer_split"]
    offer(table, 1)
    assert (result_of(table.state)["reason"], table.state.totals) == ("split", [0, 80, 81, 110])
    table.rule("adjust", seat=0, amount=99)
    assert (standings(table, "place"), standings(table, "shares")) == ([1, 1, 1, 4], [6, 2, 1, 0])
    table.rule("void")
    assert standings(table, "shares") == standings(table, "entries") == [0] * 4


def test_where_a_drop_is_free_the_shares_are_equal():
    assert pool_after_a_deal(0, 80, split=True, first_drop=0).view()["split_shares"] == [1, 1]


def test_a_split_needs_a_scored_deal_and_two_or_three_humans():
    with_bot = pool_after_a_deal(0, 40, 40, split=True)
    with_bot.rule("substitute", seat=1, player={"id": "p1", "bot": "easy"})
    for table in (Table("pool", split=True), pool_after_a_deal(0, 40, 40, 40, split=True), with_bot):
        assert table.view()["split_shares"] is None
        with refusal("wrong_phase"):
            offer(table, 0)


@pytest.mark.parametrize(
    ("change", "standing"),
    [
        (lambda table: (table.move("drop"), table.move("drop"), table.score()), []),
        (lambda table: table.rule("adjust", seat=2, amount=1), []),
        (lambda table: table.move("leave", seat=2), []),
        (lambda table: table.rule("substitute", seat=1, player={"id": "asha"}), [0]),
        (lambda table: table.draw_and_throw(), [0, 1]),
    ],
    ids=["scoring", "adjustment", "leave", "substitution", "play"],
)
def test_an_offer_lapses_when_the_shares_or_its_maker_change(change, standing):
    table = pool_after_a_deal(0, 40, 40, split=True)
    offer(table, 0, 1)
    change(table)
    assert (offers(table), table.state.ended) == (standing, False)


@pytest.mark.parametrize(("total", "winners"), [(90, (0,)), (20, ())], ids=["eliminated", "still in"])
def test_a_loser_cannot_take_up_an_offer_once_the_winner_has_declared(total, winners):
    table = pool_after_a_deal(0, total, split=True)
    offer(table, 0)
    table.draw_and_throw()
    go_out(table)
    with refusal("wrong_phase"):
        offer(table, 1)
    table.score()
    assert (table.state.totals, table.state.winners) == ([0, total + 12], winners)


def test_a_player_whom_the_deal_will_eliminate_cannot_take_up_an_offer_but_one_who_is_safe_can():
    for total, may in ((90, False), (40, True)):
        table = pool_after_a_deal(0, total, 40, split=True)
        offer(table, 0, 2)
        table.move("drop", seat=1)
        assert ("offer_split" in table.view(1)["legal_moves"]) == may


@pytest.mark.parametrize(("answer", "status"), [("rejoin", "playing"), ("pass", "finished")])
def test_a_split_cannot_shut_out_a_player_who_may_rejoin(answer, status):
    table = pool_after_a_deal(0, 110, 50, rejoins=1, split=True)
    offer(table, 0, 2)
    table.move(answer, seat=1)
    assert table.state.status == status


def test_each_rejoin_is_an_entry_of_the_seat_but_the_allowance_is_the_persons():
    table = pool_after_a_deal(0, 110, 50, rejoins=1, split=True)
    table.move("rejoin", seat=1)
    table.rule("substitute", seat=1, player={"id": "asha"})
    assert table.view()["players"][1]["rejoins_left"] == 1
    offer(table, 0, 1, 2)
    assert (standings(table, "entries"), standings(table, "shares")) == ([1, 2, 1], [6, 3, 3])
