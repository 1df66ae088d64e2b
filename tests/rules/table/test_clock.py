from rummy.rules.table.clock import next_due_work
from rummy.rules.table.commands import CallTime
from rummy.rules.table.times import write_time
from tests.support.staging import go_out, refusal, rows, staged, thirteen_card, types, win_round
from tests.support.table import START, Table


def misses(table):
    return [player.misses for player in table.state.players]


def test_a_miss_is_never_early():
    table = thirteen_card(turn_seconds=30)
    table.now += 29_999
    with refusal("wrong_phase"):
        table.do(CallTime())
    table.now += 1
    assert types(table.do(CallTime())) == ["turn_missed"]


def test_a_game_with_no_clock_is_owed_nothing():
    assert next_due_work(thirteen_card().state) is None


def test_a_miss_before_the_draw_skips_the_turn():
    table = thirteen_card(turn_seconds=30)
    hand = table.state.players[0].hand
    [missed] = table.miss()
    assert (missed["actor"], missed["data"]["turn"]["seat"]) == ("clock", 1)
    assert table.state.players[0].hand == hand


def test_a_miss_after_the_draw_discards_the_drawn_card():
    table = thirteen_card(turn_seconds=30)
    table.move("draw_stock")
    _, thrown = table.miss()
    assert (thrown["type"], thrown["actor"], thrown["data"]["card"]) == ("card_discarded", "clock", "TC")


def test_a_draw_does_not_restart_the_clock():
    table = thirteen_card(turn_seconds=30)
    table.now += 20_000
    table.move("draw_stock")
    assert next_due_work(table.state).due == START + 30_000


def test_a_late_move_counts_until_the_miss_is_logged():
    table = thirteen_card(turn_seconds=30)
    table.now += 3_600_000
    assert types(table.draw_and_throw()) == ["card_discarded"]


def test_a_late_worker_costs_one_miss_because_the_next_turn_starts_when_it_is_logged():
    table = thirteen_card(turn_seconds=30)
    table.now += 3_600_000
    table.do(CallTime())
    assert table.state.turn.deadline == write_time(table.now + 30_000)


def test_the_break_is_added_only_to_the_first_turn_of_a_later_round():
    table = thirteen_card(turn_seconds=30, round_break_seconds=7)
    assert next_due_work(table.state).due == START + 30_000
    win_round(table, 0)
    assert next_due_work(table.state).due == START + 37_000
    table.draw_and_throw()
    assert next_due_work(table.state).due == START + 30_000


def test_a_discard_by_the_clock_does_not_end_a_run_of_misses_but_ones_own_does():
    table = thirteen_card(turn_seconds=30)
    for _ in range(2):
        table.move("draw_stock")
        table.miss()
        table.miss()
    assert misses(table) == [2, 2]
    table.draw_and_throw()
    assert misses(table) == [0, 2]


def test_declaring_or_dropping_ends_a_run_of_misses():
    table = thirteen_card(players=3, winners=[1], turn_seconds=30)
    for _ in range(3):
        table.miss()
    table.move("drop")
    go_out(table)
    assert misses(table) == [0, 0, 1]


def test_a_run_of_misses_carries_across_rounds_and_the_third_removes_the_player_for_80():
    table = thirteen_card(winners=[1, 1], turn_seconds=30, deals=3)
    table.miss()
    table.draw_and_throw()
    table.miss()
    win_round(table, 1)
    table.draw_and_throw()
    assert types(table.miss()) == ["turn_missed", "player_removed"]
    scored = table.score()
    assert rows(scored) == {0: ("removed", 80, 48), 1: ("last_left", 0, 272)}
    assert scored[-1]["data"]["winners"] == [1]


def test_in_three_thirteen_misses_remove_nobody():
    table = Table("three_thirteen", 3, turn_seconds=30)
    for _ in range(5):
        table.miss()
        table.miss()
        table.draw_and_throw()
    assert (misses(table), len(table.state.remaining), table.state.status) == ([5, 5, 0], 3, "playing")


def test_under_rules_1_a_game_is_abandoned_even_with_a_bot_in_it():
    table = Table("three_thirteen", [{"id": "a"}, {"id": "b"}, {"id": "c", "bot": "easy"}], turn_seconds=30, rules=1)
    while not table.state.ended:
        last = table.draw_and_throw() if table.state.turn.seat == 2 else table.miss()
    assert (misses(table), last[-1]["data"], table.state.winners) == ([3, 3, 0], {"reason": "abandoned"}, ())


def test_a_bot_waits_for_its_delay_but_never_past_its_deadline():
    bots = [{"id": "a", "bot": "easy"}, {"id": "b"}]
    assert next_due_work(Table("deals", bots).state) == ("bot", START)
    assert next_due_work(Table("deals", bots, bot_delay_ms=700).state) == ("bot", START + 700)
    assert next_due_work(Table("deals", bots, bot_delay_ms=5000, turn_seconds=1).state) == ("bot", START + 1000)


def test_a_human_who_has_left_does_not_keep_an_abandoned_game_alive():
    table = Table("three_thirteen", 3, turn_seconds=30)
    table.move("leave", seat=2)
    for _ in range(6):
        table.miss()
    assert table.state.status == "aborted"


def stay_away(table):
    """The humans miss, and the bots change nothing, until no human has a turn to miss."""
    while table.state.status == "playing" and not all(player.bot for player in table.state.remaining):
        last = table.draw_and_throw() if table.state.players[table.state.turn.seat].bot else table.miss()
    return last


def test_a_human_who_stays_away_from_bots_is_removed_and_loses():
    table = Table(
        "three_thirteen",
        [{"id": "a"}, {"id": "b", "bot": "easy"}, {"id": "c", "bot": "easy"}],
        turn_seconds=30,
        rounds=1,
    )
    assert types(stay_away(table)) == ["turn_missed", "player_removed"]
    standing = table.play_out().view()["result"]["standings"][0]
    assert (table.state.status, standing["place"], standing["state"]) == ("finished", 3, "removed")


def test_all_the_absent_humans_are_removed_together_and_a_lone_bot_wins():
    table = Table("three_thirteen", [{"id": "a"}, {"id": "b"}, {"id": "c", "bot": "easy"}], turn_seconds=30)
    assert types(stay_away(table)) == ["turn_missed", "player_removed", "player_removed"]
    assert table.score()[-1]["data"]["winners"] == [2]


def test_a_third_miss_in_a_final_turn_leaves_the_round_to_be_scored():
    players = [{"id": "a"}, {"id": "b", "bot": "easy"}, {"id": "c", "bot": "easy"}]
    table = Table("three_thirteen", players, stacked=[staged("KS QH 9D", "5S 6S 7S")], turn_seconds=30, rounds=1)
    for bots_turns in (2, 0):
        table.miss()
        for _ in range(bots_turns):
            table.draw_and_throw()
    go_out(table)
    table.draw_and_throw()
    assert table.miss()[-1]["data"].items() >= {"misses": 3, "round_over": "declared"}.items()
    assert rows(table.score())[0] == ("shown", 29, 29)
    assert table.state.status == "finished"


def test_a_move_that_comes_after_its_miss_is_told_the_deadline_and_how_late_it_was():
    table = thirteen_card(turn_seconds=30)
    table.miss()
    table.now += 1250
    for code, expected_turn in (("not_your_turn", None), ("stale_turn", 1)):
        with refusal(code) as raised:
            table.move("draw_stock", seat=0, expected_turn=expected_turn)
        assert raised.value.extra == {"deadline": write_time(START + 30_000), "late_ms": 1250}
        assert "1.250 s after its deadline" in raised.value.detail


def test_a_move_that_is_refused_for_another_reason_is_not_called_late():
    table = thirteen_card(turn_seconds=30)
    table.miss()
    table.draw_and_throw()
    with refusal("wrong_phase") as before_drawing:
        table.move("discard", "AS")
    table.draw_and_throw()
    with refusal("not_your_turn") as out_of_turn:
        table.move("draw_stock", seat=0)
    assert before_drawing.value.extra == out_of_turn.value.extra == {}
