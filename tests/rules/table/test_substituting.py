import pytest

from rummy.rules.table.clock import next_due_work
from tests.support.staging import go_out, refusal, thirteen_card, types, win_round
from tests.support.table import START, Table, commitment_to


def substitute(table, seat, id, bot=None):
    return table.rule("substitute", seat=seat, player={"id": id, "bot": bot})


@pytest.mark.parametrize("rules", [1, 2])
def test_a_substitute_takes_the_cards_and_the_total_but_not_the_misses_and_the_old_token_ends(rules):
    table = thirteen_card(turn_seconds=30, rules=rules)
    win_round(table, 0)
    table.miss()
    before = table.view(1)["players"][1]
    [ruling] = substitute(table, 1, "zoë")
    assert before["misses"] == 1
    former = [{"id": "p1", "bot": None, "until": ruling["seq"]}]
    assert table.view(1)["players"][1] == {**before, "id": "zoë", "misses": 0, "former": former}
    assert ruling["data"]["previous"] == {"id": "p1", "bot": None}
    assert (table.state.reissues, table.state.player_ids) == ((1,), ["p0", "zoë", "p1"])


def test_a_substitute_whose_turn_it_is_has_the_full_time_and_nobody_elses_clock_moves():
    table = thirteen_card(turn_seconds=30)
    table.now += 29_000
    substitute(table, 1, "ben")
    assert next_due_work(table.state).due == START + 30_000
    substitute(table, 0, "asha")
    assert next_due_work(table.state).due == START + 59_000


def test_a_bot_stands_in_and_hands_the_seat_back_even_when_no_play_is_left():
    table = thirteen_card("points")
    substitute(table, 0, "p0", "hard")
    assert next_due_work(table.state).work == "bot"
    assert go_out(table)[0]["actor"] == "bot"
    substitute(table, 0, "p0")
    table.score()
    assert table.view()["result"]["standings"][0].items() >= {"id": "p0", "bot": None, "place": 1}.items()
    assert table.state.player_ids == ["p0", "p1"]


def test_a_bot_cannot_stand_in_for_a_player_with_no_play_left_and_so_take_their_winnings():
    table = thirteen_card("points")
    go_out(table)
    with refusal("wrong_phase"):
        substitute(table, 0, "p0", "hard")


def test_a_bot_in_place_of_the_last_player_to_be_ready_starts_the_game():
    table = Table(wait_for_ready=True)
    table.move("ready", seat=0)
    assert types(substitute(table, 1, "b", "easy"))[-1] == "round_dealt"


def test_nobody_takes_a_seat_that_is_theirs_already_a_second_seat_or_one_that_is_out():
    table = thirteen_card(players=3)
    substitute(table, 0, "asha")
    table.move("leave", seat=2)
    for seat, id, field in ((0, "asha", "player"), (0, "p1", "player.id"), (1, "p0", "player.id"), (2, "ben", "seat")):
        with refusal("invalid_request") as raised:
            substitute(table, seat, id)
        assert raised.value.extra["errors"][0]["field"] == field


def test_a_substitution_cannot_drop_a_commitment_and_so_choose_between_deals():
    table = Table(sealed_entropy=True)
    for seat in range(2):
        table.move("ready", seat=seat, commitment=commitment_to(f"dice {seat}"))
    table.move("reveal", seat=0, entropy="dice 0")
    with refusal("wrong_phase"):
        substitute(table, 1, "p1", "easy")
    with refusal("wrong_phase"):
        substitute(table, 0, "asha")
    substitute(table, 0, "asha", "easy")
    with refusal("wrong_phase"):
        table.move("ready", seat=0, commitment=commitment_to("second thoughts"))
    assert table.state.players[0].entropy == "dice 0"


@pytest.mark.parametrize(("rules", "status"), [(3, "waiting"), (2, "playing")])
def test_being_ready_stays_with_the_person_so_the_deal_waits_for_a_newcomer(rules, status):
    table = Table(wait_for_ready=True, rules=rules)
    table.move("ready", seat=0, entropy="the first player's")
    substitute(table, 0, "asha")
    table.move("ready", seat=1)
    assert table.state.status == status
    if status == "waiting":
        assert table.view()["waiting_on"] == [0]
        table.move("ready", seat=0, entropy="her own")
        assert (table.state.status, table.state.players[0].entropy) == ("playing", "her own")


def test_a_human_who_takes_a_bots_seat_before_the_deal_must_be_ready():
    table = Table(players=[{"id": "bo", "bot": "easy"}, {"id": "chen"}], wait_for_ready=True)
    substitute(table, 0, "asha")
    assert table.view()["waiting_on"] == [0, 1]


@pytest.mark.parametrize("variant", ["deals", "gin"])
def test_a_substitute_is_told_of_a_turn_that_is_theirs_even_with_no_clock(variant):
    table = Table(variant)
    table.rule("substitute", seat=1, player={"id": "bo"})
    table.rule("substitute", seat=0, player={"id": "asha"})
    assert [event["data"].get("turn") for event in table.events[-2:]] == [None, table.view()["turn"]]
