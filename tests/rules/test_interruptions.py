"""A leave, a miss, a pause and a substitution, each put in at every point of random games."""

import re
from collections import Counter

import orjson
import pytest

from rummy.rules.decider import decision_on
from rummy.rules.games import VARIANTS
from rummy.rules.table.clock import next_due_work
from rummy.rules.table.commands import CallTime, MakeRuling, Move, ScoreRound
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.result import result_of
from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility
from tests.support.random_play import random_steps, random_table

CARD = re.compile(r'"([A2-9TJQK][SHDC]|JK)"')
SEEDS = {"three_thirteen": range(4), "deals": range(2), "points": range(4), "pool": range(1)}
TURN_ENDINGS = ("card_discarded", "hand_declared", "player_dropped", "turn_missed", "discard_passed", "player_knocked")
LATER = 3_000_000_000_000


@pytest.fixture(scope="module", params=[(name, seed) for name in VARIANTS for seed in SEEDS.get(name, [0])], ids=str)
def game(request):
    """A whole game that nobody left and no ruling touched, with its state at each point."""
    table, dice = random_table(*request.param)
    points = [table.state.copy()]
    points += [table.state.copy() for _ in random_steps(table, dice, upsets=0)]
    return table, points[:-1], dice


def ruling(kind, **more):
    return MakeRuling(kind, "A reason.", "default", **more)


def after(state, command):
    """None if it is refused."""
    try:
        return decision_on(state, command, LATER + 1_000_000 * state.version)
    except Refusal:
        return None


def cards_of(state):
    hands = [card for player in state.players for card in player.hand]
    return Counter([*hands, *state.round.stock, *state.round.discards, state.round.cut_card])


def check_nothing_is_lost(before, state):
    if before.round.number:
        assert cards_of(state) == cards_of(before)
    if state.variant in ("deals", "points"):
        assert sum(state.totals) == sum(before.totals)


def check_nothing_leaks(decision, seat):
    state, table = decision.state, decision.state.round
    known = {*table.discards, table.cut_card, *state.players[seat].hand}
    for player in state.players:
        known.update(player.hand if player.outcome in ("declared", "knocked") else player.taken)
    visibility = Visibility(seat)
    shown = orjson.dumps([view(state, visibility), [visibility.redact(event) for event in decision.events]])
    assert set(CARD.findall(shown.decode())) <= known


def walk_away(state, dice):
    """To the end, with nobody playing on: each human misses or leaves, and a bot throws what it drew if it may."""
    for _ in range(200):
        if state.ended:
            return state
        due, seat = next_due_work(state), state.turn.seat
        if due is None:
            assert state.paused
            command = ruling("resume")
        elif due.work == "score":
            command = ScoreRound()
        elif due.work == "bot":
            moves = [Move(seat, "draw_stock"), Move(seat, "pass")]
            moves += [Move(seat, "discard", card) for card in reversed(state.players[seat].hand)]
            command = next(move for move in moves if after(state, move))
        else:
            command = CallTime() if dice.random() < 0.2 else Move(seat, "leave")
        before, state = state, after(state, command).state
        if command == ScoreRound():
            check_nothing_is_lost(before, state)
    raise AssertionError("The game does not end.")


def test_chips_add_up_no_card_leaks_or_is_lost_and_the_game_can_still_end(game):
    _, points, dice = game
    taken = Counter()
    for state in points:
        seat, viewer = dice.choices(range(len(state.players)), k=2)
        substitute = ruling("substitute", seat=seat, player={"id": "new", "bot": dice.choice([None, "easy"])})
        for number, command in enumerate((Move(seat, "leave"), CallTime(), ruling("pause"), substitute)):
            if decision := after(state, command):
                taken[number] += 1
                check_nothing_is_lost(state, decision.state)
                check_nothing_leaks(decision, viewer)
                end = walk_away(decision.state, dice)
                check_nothing_is_lost(state, end)
                firsts = [row["seat"] for row in result_of(end)["standings"] if row["place"] == 1]
                assert firsts == list(end.winners) and bool(firsts) == (end.status == "finished")
                assert not any(end.players[first].gone for first in firsts)
    assert len(taken) == 4


def test_nobody_with_no_play_left_can_change_the_result_and_anyone_with_a_turn_to_come_may_leave(game):
    """Who had play left is read from how the game went on, not from the rules."""
    table, points, _ = game
    last_turn, last_deal = {}, {}
    for event in table.events:
        if event["type"] == "hand_dealt":
            last_deal[event["data"]["seat"]] = event["seq"]
        if event["type"] in TURN_ENDINGS:
            last_turn[event["data"]["seat"]] = event["seq"]

    done = 0
    for state in points:
        for player in state.remaining:
            seat = player.seat
            ways_out = (
                Move(seat, "leave"),
                ruling("remove", seat=seat),
                ruling("substitute", seat=seat, player={"id": "new"}),
            )
            plays_again = last_turn.get(seat, 0) > state.version
            is_dealt_again = last_deal.get(seat, 0) > state.version
            # Until someone goes out, a player who is still in the round cannot know that they will have no turn.
            is_over = state.status == "scoring" or state.round.first_out is not None or not player.in_round
            if is_over and not plays_again and not is_dealt_again:
                done += 1
                assert [after(state, command) for command in ways_out] == [None] * 3
            elif plays_again and not is_dealt_again:
                assert after(state, ways_out[0])
    assert done
