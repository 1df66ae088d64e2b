"""Properties of whole games. What each viewer may know is worked out here from the events, not by the engine."""

import copy
import re
from collections import Counter

import orjson
import pytest

from rummy.api.problems import STATUS_OF
from rummy.rules.decider import decide, evolve, replay
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import MOVE_TYPES, Move
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.score_sheet import score_sheet
from rummy.rules.table.state import State
from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility, visibility_of
from tests.support.random_play import random_steps, random_table

games = pytest.mark.parametrize(("variant", "seed"), [(variant, seed) for variant in VARIANTS for seed in range(8)])
CARD = re.compile(r'"([A2-9TJQK][SHDC]|JK)"')


@games
def test_after_every_event_every_card_is_accounted_for_and_chips_add_up(variant, seed):
    table, dice = random_table(variant, seed)
    list(random_steps(table, dice))
    decks, jokers = table.state.options.get("decks", 1), table.state.options.get("jokers_per_deck", 0)
    pack = Counter({rank + suit: decks for rank in "A23456789TJQK" for suit in "SHDC"})
    pack["JK"] = decks * jokers
    state, chips = State(), {"deals": 80 * len(table.state.players) ** 2, "points": 0}.get(variant)
    for event in table.events:
        evolve(state, event)
        cards = Counter(card for player in state.players for card in player.hand)
        cards.update([*state.round.stock, *state.round.discards, *filter(None, [state.round.cut_card])])
        # While hands are being dealt, the rest of the pack is not yet on the table.
        assert cards == pack if state.round.number else cards <= pack
        assert chips is None or sum(state.totals) == chips
    assert bool(state.winners) == (state.status == "finished")
    assert not any(state.players[seat].gone for seat in state.winners)


@games
def test_replaying_the_stored_events_gives_the_live_state(variant, seed):
    table, dice = random_table(variant, seed)
    replayed = State()
    for _ in random_steps(table, dice):
        for event in table.events[replayed.version :]:
            evolve(replayed, orjson.loads(orjson.dumps(event)))
        assert replayed == table.state


@games
def test_a_kind_of_move_is_refused_with_a_conflict_exactly_when_it_is_outside_legal_moves(variant, seed):
    table, dice = random_table(variant, seed)
    for _ in random_steps(table, dice):
        player = dice.choice([dice.choice(table.state.players), table.state.players[table.state.turn.seat]])
        before, legal = copy.deepcopy(table.state) if dice.random() < 0.05 else None, []
        for kind in MOVE_TYPES:
            try:
                decide(table.state, Move(player.seat, kind, next(iter(player.hand), "AS")), table.now)
                legal.append(kind)
            except Refusal as refusal:
                legal += [kind] * (STATUS_OF[refusal.code] != 409)
        assert table.view(player.seat)["legal_moves"] == legal
        assert before is None or table.state == before


def everything_shown(events, state, visibility):
    return orjson.dumps(
        [view(state, visibility), score_sheet(state, visibility), [visibility.redact(event) for event in events]]
    )


@games
def test_what_a_viewer_is_shown_can_be_made_from_what_they_may_know(variant, seed):
    """The log is replayed with the viewer's hidden secrets struck out. If they are shown the same, nothing leaked."""
    table, dice = random_table(variant, seed)
    for _ in random_steps(table, dice):
        if table.state.ended or dice.random() > 0.1:
            continue
        scored = max((event["seq"] for event in table.events if event["type"] == "round_scored"), default=0)
        for role, seat in [("spectator", None), ("auditor", None), ("seat", dice.randrange(len(table.state.players)))]:

            def may_know(event, role=role, seat=seat, scored=scored):
                if role == "auditor":
                    return event["type"] != "game_created" and event["seq"] < scored
                return role == "seat" and event["data"].get("seat") == seat

            known = [event if may_know(event) else {**event, "secret": None} for event in table.events]
            visibility = visibility_of(role, seat, table.state)
            assert everything_shown(table.events, table.state, visibility) == everything_shown(
                known, replay(known), visibility
            )
            at = dice.randint(1, len(known))
            assert view(replay(table.events[:at]), visibility) == view(replay(known[:at]), visibility)


@games
def test_the_only_cards_in_public_data_are_those_that_the_rules_lay_face_up(variant, seed):
    table, dice = random_table(variant, seed)
    list(random_steps(table, dice))
    state = State()
    for event in table.events:
        data, before = event["data"], state.copy()
        evolve(state, event)
        face_up = []
        if event["type"] == "round_dealt":
            face_up = [state.round.discards[0], *filter(None, [state.round.cut_card])]
        elif data.get("from") == "discard":
            face_up = [before.round.discards[-1]]
        elif event["type"] == "player_knocked" or data.get("verdict") == "valid":
            face_up = before.players[data["seat"]].hand
        elif event["type"] in ("card_discarded", "hand_declared"):
            face_up = state.round.discards[-1:]
        elif event["type"] == "round_scored":
            shown = ["declared", "shown", "knocked", "gin", "big_gin", "undercut"]
            shown += ["last_left"] * (variant == "three_thirteen")
            face_up = [
                card for row in data["players"] if row["outcome"] in shown for card in before.players[row["seat"]].hand
            ]
        data = {**data, "options": None}  # `card_points` may name the joker
        assert sorted(CARD.findall(orjson.dumps(data).decode())) == sorted(face_up)
    public = [{**event, "secret": None} for event in table.events]
    assert everything_shown(table.events, state, visibility_of("spectator", None, state)) == everything_shown(
        public, replay(public), Visibility()
    )
