"""The way into the rules: `decide` turns a command into events or a `Refusal`, and `evolve` folds events into state."""

from collections.abc import Iterable
from typing import assert_never

from rummy.rules.games import VARIANTS
from rummy.rules.table import moves, rulings, scoring, seating, timeouts
from rummy.rules.table.commands import (
    CallTime,
    Command,
    CreateGame,
    MakeRuling,
    Move,
    NoteOutage,
    ReissueToken,
    ScoreRound,
)
from rummy.rules.table.decision import Decision
from rummy.rules.table.events import Event
from rummy.rules.table.evolve import apply_event
from rummy.rules.table.state import State


def decide(state: State, command: Command | CreateGame, now: int) -> list[Event]:
    """Returns the events that a command leads to at `now`, in milliseconds. `CreateGame` takes an empty `State()`."""
    return decision_on(state, command, now).events


def decision_on(state: State, command: Command | CreateGame, now: int) -> Decision:
    """Decides a command, and returns its events with the state that they lead to."""
    decision = Decision(state, now)
    apply(decision, command)
    return decision


def apply(decision: Decision, command: Command | CreateGame) -> None:
    """Adds the command's events to `decision`. The verifier calls this with a `Decision` of its own."""
    match command:
        case Move():
            moves.play(decision, command)
        case CreateGame():
            seating.create_game(decision, command, VARIANTS[command.variant])
        case CallTime():
            timeouts.call_time(decision)
        case NoteOutage():
            timeouts.note_outage(decision, command)
        case ScoreRound():
            scoring.score_round(decision)
        case MakeRuling():
            rulings.make_ruling(decision, command)
        case ReissueToken():
            rulings.reissue_token(decision, command)
        case _:
            assert_never(command)
    timeouts.resume_if_no_human_plays_on(decision)


def evolve(state: State, event: Event) -> None:
    """Applies one event to `state`, in place. Copy a state that anyone else holds first."""
    if event["type"] == "game_created":
        state.rules = VARIANTS[event["data"]["variant"]]
    apply_event(state, event)


def replay(events: Iterable[Event]) -> State:
    state = State()
    for event in events:
        evolve(state, event)
    return state
