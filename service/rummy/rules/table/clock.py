"""A game's clock: whom the game waits for, until when, what an outage gives back, and what work falls due."""

from typing import Literal, NamedTuple

from rummy.rules.table.state import State
from rummy.rules.table.times import read_time, seconds_after, write_time


def waiting_on(state: State) -> list[int]:
    """Lists the seats that must act for the game to go on. In an idle pause, any one of them will do."""
    if state.paused:
        return [player.seat for player in state.remaining if state.paused == "idle" and not player.bot]
    if state.status == "waiting":
        unready = [player.seat for player in state.players if not player.ready]
        return unready or [player.seat for player in state.players if player.has_to_reveal]
    return [state.turn.seat] if state.status == "playing" else []


def deadline(state: State) -> str | None:
    """Returns when the turn or the wait for players ends, or None if no clock is running."""
    if state.status == "waiting" and not state.paused:
        return state.ready_by
    return state.turn.deadline if state.status == "playing" else None


def full_time_from(state: State, start: str) -> str | None:
    """Returns the deadline that the turn, or the wait before the first deal, would have if it began at `start`."""
    seconds = state.options["ready_seconds"] if state.status == "waiting" else state.options["turn_seconds"]
    return seconds_after(start, seconds) if seconds else None


# How many outages can restart one turn. Later ones give back only the time that they took, or a failing service would
# keep an absent player in for ever.
MAX_FRESH_STARTS = 5


def starts_afresh(state: State) -> bool:
    """Says whether the next outage gives the clock its full time again."""
    return state.turn.outages < MAX_FRESH_STARTS


def deadline_after(state: State, since: int, until: int) -> str | None:
    """Returns the deadline that a human is owed for an outage, or None if it took no time that is still owed."""
    ends_at, renewed = deadline(state), full_time_from(state, write_time(until))
    if ends_at is None or renewed is None or all(state.players[seat].bot for seat in waiting_on(state)):
        return None
    if not starts_afresh(state):
        lost = until - max(since, state.turn.back_at)
        renewed = min(renewed, write_time(read_time(ends_at) + lost))
    return renewed if since <= until and write_time(since) < ends_at < renewed else None


class DueWork(NamedTuple):
    work: Literal["score", "bot", "clock"]
    due: int  # milliseconds since 1970


def next_due_work(state: State) -> DueWork | None:
    if state.status == "scoring":
        return DueWork("score", read_time(state.at))
    if state.paused:
        return None
    ends_at = deadline(state)
    if state.status == "playing" and state.players[state.turn.seat].bot:
        # A bot cuts its wait short rather than miss.
        due = read_time(state.at) + state.options["bot_delay_ms"]
        return DueWork("bot", min(due, read_time(ends_at)) if ends_at else due)
    return DueWork("clock", read_time(ends_at)) if ends_at else None
