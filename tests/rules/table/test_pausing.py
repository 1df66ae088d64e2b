import pytest

from rummy.rules.table.clock import next_due_work
from rummy.rules.table.commands import CallTime
from rummy.rules.table.rulings import MAX_RULINGS
from rummy.rules.table.times import write_time
from tests.support.staging import go_out, refusal, thirteen_card, types
from tests.support.table import Table

HUMAN_AND_BOTS = [{"id": "a"}, {"id": "b", "bot": "easy"}, {"id": "c", "bot": "easy"}]


def idle_table():
    table = thirteen_card(players=3, turn_seconds=30, pause_when_idle=True)
    for _ in range(3):
        assert not table.state.paused
        table.miss()
    return table


@pytest.mark.parametrize("rules", [1, 2])
def test_a_pause_stops_the_moves_and_the_clock_and_the_same_turn_resumes_with_its_full_time(rules):
    table = thirteen_card(turn_seconds=30, rules=rules)
    table.move("draw_stock")
    table.rule("pause")
    table.now += 3_600_000
    seen = table.view(0)
    assert (seen["paused"], seen["turn"]["deadline"], seen["legal_moves"]) == (True, None, ["leave"])
    for kind in ("discard", "ready"):
        with refusal("game_paused"):
            table.move(kind, "TC")
    with refusal("wrong_phase"):
        table.do(CallTime())
    table.rule("resume")
    assert table.view(0)["turn"] == {
        "number": 1,
        "seat": 0,
        "phase": "discard",
        "deadline": write_time(table.now + 30_000),
    }


def test_a_pause_does_not_turn_a_first_drop_into_a_middle_drop():
    table = thirteen_card("points", turn_seconds=30)
    table.rule("pause")
    table.rule("resume")
    assert table.view(0)["drop_points"] == 20


def test_bots_stand():
    table = Table("deals", HUMAN_AND_BOTS, first_dealer=0)
    table.rule("pause")
    assert next_due_work(table.state) is None
    table.rule("resume")
    assert next_due_work(table.state).work == "bot"


def test_the_wait_for_ready_stands_too():
    table = Table(wait_for_ready=True, ready_seconds=60)
    table.rule("pause")
    assert next_due_work(table.state) is None
    table.now += 3_600_000
    table.rule("resume")
    assert next_due_work(table.state).due == table.now + 60_000


def test_a_turn_that_begins_in_a_pause_has_no_deadline_and_a_paused_game_can_finish():
    table = thirteen_card(players=3, turn_seconds=30)
    table.rule("pause")
    assert table.move("leave")[-1]["data"]["turn"]["deadline"] is None
    table.move("leave")
    assert next_due_work(table.state).work == "score"
    table.score()
    assert (table.state.winners, table.view()["paused"]) == ((2,), False)


def test_a_pause_or_a_resume_that_does_not_fit_is_refused():
    table = thirteen_card("points")
    with refusal("wrong_phase"):
        table.rule("resume")
    go_out(table)
    table.rule("pause")
    with refusal("game_paused"):
        table.rule("pause")
    table.score()
    for kind in ("pause", "resume"):
        with refusal("game_over"):
            table.rule(kind)


def test_a_game_at_its_limit_of_rulings_can_still_be_resumed():
    table = thirteen_card()
    for _ in range(MAX_RULINGS - 1):
        table.rule("note")
    table.rule("pause")
    table.rule("resume")
    with refusal("limit_reached"):
        table.rule("pause")


def test_a_game_pauses_when_every_human_is_on_a_run_of_misses():
    table = idle_table()
    seen = table.view(1)
    assert (seen["paused_for"], seen["legal_moves"], seen["waiting_on"]) == ("idle", ["leave", "ready"], [0, 1, 2])
    assert next_due_work(table.state).due == table.now + 7 * 86_400_000


def test_ready_resumes_it_ends_that_players_run_of_misses_and_adds_no_entropy():
    table = idle_table()
    assert types(table.move("ready", seat=1, entropy="chosen with care")) == ["ruling_made"]
    assert [(player.misses, player.entropy) for player in table.state.players] == [(1, None), (0, None), (1, None)]
    assert next_due_work(table.state).due == table.now + 30_000


def test_a_player_who_stays_away_while_another_plays_is_still_removed():
    table = thirteen_card(turn_seconds=30, pause_when_idle=True)
    for _ in range(2):
        table.miss()
        table.draw_and_throw()
    assert types(table.miss()) == ["turn_missed", "player_removed"]


def test_a_player_who_has_dropped_does_not_get_the_others_removed_unless_they_resume_the_game():
    table = thirteen_card(players=3, turn_seconds=30, pause_when_idle=True)
    table.move("drop")
    for _ in range(4):
        table.miss()
    for _ in range(2):
        assert types(table.miss()) == ["turn_missed", "ruling_made"]
        table.move("ready", seat=0)
    assert types(table.miss()) == ["turn_missed", "player_removed"]


def test_players_cannot_end_an_idle_pause_that_the_operator_has_taken_over():
    table = idle_table()
    table.rule("pause")
    with refusal("game_paused"):
        table.move("ready", seat=0)


@pytest.mark.parametrize(
    "go",
    [
        lambda table: table.move("leave", seat=0),
        lambda table: table.rule("substitute", seat=0, player={"id": "a", "bot": "easy"}),
    ],
)
def test_an_idle_pause_ends_when_only_bots_are_left(go):
    table = Table("deals", HUMAN_AND_BOTS, turn_seconds=30, pause_when_idle=True)
    assert table.miss()[-1]["data"]["kind"] == "pause"
    assert go(table)[-1]["data"]["kind"] == "resume"
    assert next_due_work(table.state).work == "bot"
