"""What becomes of players who stay away: `on_misses`, idle pauses that end, and games that nobody played."""

import pytest

from rummy.rules.table.commands import CallTime
from rummy.rules.table.result import result_of
from rummy.rules.table.times import write_time
from tests.support.staging import go_out, refusal, rows, staged, thirteen_card, types
from tests.support.table import Table

BOT, HUMAN = {"id": "bot", "bot": "easy"}, {"id": "asha"}


def miss_twice_while_the_others_play(table):
    for _ in range(2):
        table.miss()
        while table.state.turn.seat:
            table.draw_and_throw()


def nobody_moves(table):
    while not table.state.ended:
        table.score() if table.state.status == "scoring" else table.miss()
    return result_of(table.state)


def test_with_sit_out_a_third_miss_costs_the_penalty_and_only_this_deal():
    table = thirteen_card("pool", turn_seconds=30, on_misses="sit_out", miss_penalty=60)
    miss_twice_while_the_others_play(table)
    assert table.view(0)["next_miss"] == {"effect": "sits_out", "points": 60}
    table.move("draw_stock")
    assert types(table.miss()) == ["turn_missed", "card_discarded", "player_sat_out"]
    seen = table.view()["players"][0]
    assert (seen["state"], seen["owes"], seen["misses"]) == ("sitting_out", 60, 0)
    assert rows(table.score()) == {0: ("sat_out", 60, 60), 1: ("last_left", 0, 0)}
    assert table.state.players[0].in_round


@pytest.mark.parametrize(("on_misses", "state"), [("skip", "playing"), (" Remove ", "removed")])
def test_three_thirteen_removes_a_player_for_three_misses_only_if_asked(on_misses, state):
    table = Table("three_thirteen", 3, turn_seconds=30, on_misses=on_misses)
    miss_twice_while_the_others_play(table)
    table.miss()
    assert [player["state"] for player in table.view()["players"]] == [state, "playing", "playing"]


@pytest.mark.parametrize(
    ("variant", "value", "message"),
    [
        ("three_thirteen", "sit_out", "Must be skip or remove."),
        ("pool", "skip", "Must be remove or sit_out."),
        ("points", 1, "Must be remove or sit_out."),
        ("gin", "remove", "Unknown option."),
    ],
)
def test_each_variant_takes_only_its_own_kinds_of_on_misses(variant, value, message):
    with refusal("invalid_request") as raised:
        Table(variant, on_misses=value)
    assert raised.value.detail.startswith(f"options.on_misses: {message}")


@pytest.mark.parametrize("pause_when_idle", [False, True])
@pytest.mark.parametrize(
    ("variant", "seats", "on_misses"),
    [
        *((variant, 3, kind) for variant in ("points", "deals", "pool") for kind in ("remove", "sit_out")),
        ("three_thirteen", 3, "skip"),
        ("three_thirteen", 3, "remove"),
        ("gin", 2, None),
    ],
)
def test_nobody_wins_a_game_that_nobody_played(variant, seats, on_misses, pause_when_idle):
    options = {"on_misses": on_misses} if on_misses else {}
    result = nobody_moves(Table(variant, seats, turn_seconds=30, pause_when_idle=pause_when_idle, **options))
    assert (result["status"], result["reason"]) == ("aborted", "abandoned")
    assert {(seat["net"], seat["entries"], seat["shares"]) for seat in result["standings"]} == {(0, 0, 0)}


def test_one_move_makes_it_a_game_and_under_rules_2_none_is_needed():
    table = Table("points", 3, turn_seconds=30)
    table.move("draw_stock")
    for game in (table, Table("points", 3, turn_seconds=30, rules=2)):
        assert [seat["net"] for seat in nobody_moves(game)["standings"]] == [-80, -80, 160]


@pytest.mark.parametrize(("rounds", "rules", "paused"), [(1, 3, None), (2, 3, "idle"), (1, 2, "idle")])
def test_a_missed_final_turn_pauses_the_game_only_if_a_human_has_a_turn_to_come(rounds, rules, paused):
    options = {"rounds": rounds, "rules": rules, "turn_seconds": 30, "pause_when_idle": True}
    players = [BOT, HUMAN, {**BOT, "id": "other"}]
    table = Table("three_thirteen", players, stacked=[staged("5S 6S 7S", "KS QH 9D", "AH 2D 5C")], **options)
    effects = [table.view(1)["next_miss"]["effect"]]
    go_out(table)
    effects.append(table.view(1)["next_miss"]["effect"])
    table.miss()
    assert (effects, table.state.paused) == (["pauses", "pauses" if paused else "skips"], paused)
    if not paused:
        assert table.play_out().state.status == "finished"


def test_an_idle_pause_ends_once_no_human_who_is_left_has_a_turn_to_come():
    table = thirteen_card("points", 4, turn_seconds=30, pause_when_idle=True)
    for seat in (2, 3):
        table.rule("substitute", seat=seat, player={**BOT, "id": f"bot {seat}"})
    table.move("drop")
    while not table.state.paused:
        table.miss() if table.state.turn.seat == 1 else table.draw_and_throw()
    table.move("leave", seat=1)
    assert table.state.paused is None


@pytest.mark.parametrize("variant", ["pool", "gin"])
def test_an_idle_pause_ends_after_7_days_and_misses_then_count_in_full(variant):
    table = Table(variant, [HUMAN, BOT], turn_seconds=30, pause_when_idle=True)
    table.miss()
    assert table.view()["resumes_at"] == write_time(table.now + 7 * 86_400_000)
    table.now += 7 * 86_400_000 - 1
    with refusal("wrong_phase"):
        table.do(CallTime())
    [resumed] = table.miss()
    assert (resumed["actor"], resumed["data"]["kind"], table.view()["resumes_at"]) == ("clock", "resume", None)
    for _ in range(2):
        table.move("pass") if table.state.phase == "offer" else table.draw_and_throw()
        table.miss()
    assert (table.state.players[0].removed_for, table.state.paused) == ("misses", None)


def test_a_human_who_plays_again_is_paused_for_again():
    table = Table("pool", [HUMAN, BOT], turn_seconds=30, pause_when_idle=True)
    table.miss()
    table.miss()
    for _ in range(3):
        table.draw_and_throw()
    table.miss()
    assert table.state.paused == "idle"


def test_an_operators_pause_never_ends_by_itself():
    table = Table("pool", [HUMAN, BOT], turn_seconds=30, pause_when_idle=True)
    table.miss()
    table.rule("pause")
    table.now += 8 * 86_400_000
    with refusal("wrong_phase"):
        table.do(CallTime())


@pytest.mark.parametrize(("total", "eliminates"), [(20, False), (21, True)])
def test_the_view_says_whether_sitting_out_would_eliminate(total, eliminates):
    table = Table("pool", 2, turn_seconds=30, on_misses="sit_out")
    table.rule("adjust", seat=0, amount=total)
    for _ in range(2):
        assert not table.view(0)["miss_eliminates"]
        table.miss()
        table.draw_and_throw()
    assert table.view(0)["miss_eliminates"] is eliminates
