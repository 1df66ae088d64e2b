"""Whom a game is waiting for, and for how long."""

from rummy.rules.state import State
from rummy.rules.times import seconds_after


def waiting_on(state: State) -> list[int]:
    """The seats that must act for the game to go on. In an idle pause, any one of them will do."""
    if state.paused:
        return [player.seat for player in state.remaining if state.paused == "idle" and not player.bot]
    if state.status == "waiting":
        unready = [player.seat for player in state.players if not player.ready]
        return unready or [player.seat for player in state.players if player.has_to_reveal]
    return [state.turn.seat] if state.status == "playing" else []


def deadline(state: State) -> str | None:
    """None if no clock is running."""
    if state.status == "waiting" and not state.paused:
        return state.ready_by
    return state.turn.deadline if state.status == "playing" else None


def full_time_from(state: State, start: str) -> str | None:
    """The deadline that the turn, or the wait before the first deal, would have if it began again at `start`."""
    seconds = state.options["ready_seconds"] if state.status == "waiting" else state.options["turn_seconds"]
    return seconds_after(start, seconds) if seconds else None
