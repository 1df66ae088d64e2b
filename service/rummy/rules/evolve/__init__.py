"""Folds events into state. It never validates, shuffles or reads a clock, so an old log always replays the same."""

from collections.abc import Iterable
from typing import assert_never

from rummy.rules.events import EVENT_TYPES, Event
from rummy.rules.events.data import Progress
from rummy.rules.evolve import game, rounds, rulings
from rummy.rules.evolve.rounds import HIDDEN
from rummy.rules.state import State, Turn

__all__ = ["HIDDEN", "apply_progress", "evolve", "replay"]


def replay(events: Iterable[Event]) -> State:
    state = State()
    for event in events:
        evolve(state, event)
    return state


def evolve(state: State, event: Event) -> None:
    """Changes `state` in place. Copy a state that anyone else holds."""
    state.version = event["seq"]
    state.at = event["at"]
    match event["type"]:
        case "card_drawn":
            rounds.card_drawn(state, event)
        case "card_discarded":
            rounds.card_discarded(state, event)
        case "game_created":
            game.game_created(state, event)
        case "player_ready":
            game.player_ready(state, event)
        case "entropy_revealed":
            game.entropy_revealed(state, event)
        case "hand_dealt":
            rounds.hand_dealt(state, event)
        case "round_dealt":
            rounds.round_dealt(state, event)
        case "hand_declared":
            rounds.hand_declared(state, event)
        case "stock_reshuffled":
            rounds.stock_reshuffled(state, event)
        case "player_dropped":
            rounds.player_dropped(state, event)
        case "turn_missed":
            rounds.turn_missed(state, event)
        case "player_removed":
            game.player_removed(state, event)
        case "token_reissued":
            game.token_reissued(state, event)
        case "ruling_made":
            rulings.ruling_made(state, event)
        case "round_scored":
            rounds.round_scored(state, event)
        case "game_finished":
            game.game_finished(state, event)
        case "game_aborted":
            game.game_aborted(state, event)
        case _ if event["type"] not in EVENT_TYPES:  # a damaged log, or one from a later release
            raise ValueError("The event is of an unknown type.")
        case _:
            assert_never(event)
    apply_progress(state, event["data"])


def apply_progress(state: State, data: Progress) -> None:
    if "turn" in data:
        turn = data["turn"]
        if turn["number"] == state.turn.number:
            state.turn = state.turn._replace(deadline=turn["deadline"])
            return
        state.status = "playing"
        state.turn = Turn(turn["number"], turn["seat"], turn["deadline"])
        state.round.turns += 1
        state.players[turn["seat"]].turns += 1
    elif "round_over" in data:
        state.status = "scoring"
    elif "ready_by" in data:
        state.ready_by = data["ready_by"]
