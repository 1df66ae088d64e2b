"""A leave, a miss, a pause, a substitution, a rejoin and a split, each put in at every point of random games."""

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
from rummy.rules.table.times import read_time
from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility
from tests.support.random_play import random_steps, random_table
from tests.support.wallet import Wallet

CARD = re.compile(r'"([A2-9TJQK][SHDC]|JK)"')
SEEDS = {"three_thirteen": range(4), "deals": range(2), "points": range(4), "pool": range(1)}
TURN_ENDINGS = ("card_discarded", "hand_declared", "player_dropped", "turn_missed", "discard_passed", "player_knocked")
PAYMENTS = Wallet().code["amounts"]


GAMES = [(name, seed, {}) for name in VARIANTS for seed in SEEDS.get(name, [0])]
# A cheap drop lets players rejoin on higher totals.
EXTRAS = {"seats": 3, "rejoins": 1, "split": True, "time_bank_seconds": 20, "on_misses": "sit_out", "first_drop": 5}
GAMES.append(("pool", 6, {**EXTRAS, "turn_seconds": 1}))


@pytest.fixture(scope="module", params=GAMES, ids=lambda game: str(game[:2]))
def game(request):
    """A whole game that nobody left and no ruling touched, with its state at each point."""
    variant, seed, options = request.param
    table, dice = random_table(variant, seed, **options)
    points = [table.state.copy()]
    points += [table.state.copy() for _ in random_steps(table, dice, upsets=0)]
    if options:
        assert table.state.rejoins and any(state.split_offers for state in points)
        assert any(0 < player.time_bank_ms < 20_000 for state in points for player in state.players)
    return table, points[:-1], dice


def ruling(kind, **more):
    return MakeRuling(kind, "A reason.", "default", **more)


def after(state, command):
    """None if it is refused."""
    due = next_due_work(state)
    try:
        return decision_on(state, command, due.due if due and command == CallTime() else read_time(state.at) + 35_000)
    except Refusal:
        return None


def split(state):
    """The last offer's decision, once everyone who may has offered a split. None if nobody may."""
    decision = None
    for player in state.remaining:
        decision = after(decision.state if decision else state, Move(player.seat, "offer_split")) or decision
    return decision


def cards_of(state):
    hands = [card for player in state.players for card in player.hand]
    return Counter([*hands, *state.round.stock, *state.round.discards, state.round.cut_card])


def check_nothing_is_lost(before, state):
    if before.round.number and state.round.number:
        assert cards_of(state) == cards_of(before)
    if state.variant in ("deals", "points"):
        assert sum(state.totals) == sum(before.totals)
    assert all(
        0 <= now.time_bank_ms <= then.time_bank_ms for then, now in zip(before.players, state.players, strict=True)
    )


def check_nothing_leaks(decision, seat):
    state, table = decision.state, decision.state.round
    known = {*table.discards, table.cut_card, *state.players[seat].hand}
    for player in state.players:
        was_shown = len(state.scored) == table.number and player.in_round
        known.update(player.hand if was_shown or player.outcome in ("declared", "knocked") else player.taken)
    visibility = Visibility(seat)
    seen = {**view(state, visibility), "options": None}  # `card_points` may name the joker
    shown = orjson.dumps([seen, [visibility.redact(event) for event in decision.events]])
    assert set(CARD.findall(shown.decode())) <= known


def walk_away(state, dice):
    """To the end, with nobody playing on: each human misses or leaves, and a bot throws what it drew if it may."""
    for _ in range(200):
        if state.ended:
            return state
        due, seat = next_due_work(state), state.turn.seat
        if state.in_break and not state.paused:
            command = CallTime() if dice.random() < 0.5 else Move(state.may_rejoin[0], "rejoin")
        elif due is None:
            assert state.paused
            command = ruling("resume")
        elif due.work == "score":
            command = ScoreRound()
        elif due.work == "bot":
            moves = [Move(seat, "draw_stock"), Move(seat, "pass")]
            moves += [Move(seat, "discard", card) for card in reversed(state.players[seat].hand)]
            command = next(move for move in moves if after(state, move))
        else:
            command = CallTime() if state.paused or dice.random() < 0.2 else Move(seat, "leave")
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
        commands = Move(seat, "leave"), CallTime(), ruling("pause"), substitute
        answers = [Move(each, kind) for each in state.may_rejoin for kind in ("rejoin", "pass")]
        for number, decision in enumerate([*(after(state, each) for each in (*commands, *answers)), split(state)]):
            if decision:
                taken[number] += 1
                check_nothing_is_lost(state, decision.state)
                check_nothing_leaks(decision, viewer)
                end = walk_away(decision.state, dice)
                check_nothing_is_lost(state, end)
                firsts = [row["seat"] for row in result_of(end)["standings"] if row["place"] == 1]
                assert firsts == list(end.winners) and bool(firsts) == (end.status == "finished")
                assert not any(end.players[first].gone for first in firsts)
                assert sum(PAYMENTS(result_of(end))) == 0
    assert taken.keys() >= {0, 1, 2, 3}


def test_nobody_with_no_play_left_can_change_the_result_and_anyone_with_a_turn_to_come_may_leave(game):
    """Who had play left is read from how the game went on, not from the rules."""
    table, points, _ = game
    last_turn, last_deal = {}, {}
    for event in table.events:
        if event["type"] == "hand_dealt":
            last_deal[event["data"]["seat"]] = event["seq"]
        if event["type"] in TURN_ENDINGS:
            last_turn[event["data"]["seat"]] = event["seq"]

    done, was_split = 0, bool(table.state.shares)
    # A split cuts short the deal in which it is agreed, so the game does not show who had play left in that one.
    for state in (each for each in points if not was_split or each.round.number < table.state.round.number):
        for player in state.remaining:
            seat = player.seat
            ways_out = (
                Move(seat, "leave"),
                ruling("remove", seat=seat),
                ruling("substitute", seat=seat, player={"id": "new"}),
                Move(seat, "offer_split"),
                Move(seat, "rejoin"),
            )
            plays_again = last_turn.get(seat, 0) > state.version
            is_dealt_again = last_deal.get(seat, 0) > state.version or state.in_break
            # Until someone goes out, a player who is still in the round cannot know that they will have no turn.
            is_over = state.status == "scoring" or state.round.first_out is not None or not player.in_round
            if is_over and not plays_again and not is_dealt_again:
                done += 1
                assert [after(state, command) for command in ways_out] == [None] * len(ways_out)
            elif plays_again and not is_dealt_again:
                assert after(state, ways_out[0])
    assert done or was_split
