"""The work that the service does for a game unasked, and when it is due."""

from typing import Literal, NamedTuple

from rummy.rules.state import State
from rummy.rules.times import read_time, write_time


class DueWork(NamedTuple):
    work: Literal["score", "bot", "clock"]
    due: int  # milliseconds since 1970


def deadline(state: State) -> str | None:
    if state.status == "waiting":
        return write_time(read_time(state.created_at) + 1000 * state.options["ready_seconds"])
    return state.turn.deadline if state.status == "playing" else None


def next_due_work(state: State) -> DueWork | None:
    if state.status == "scoring":
        return DueWork("score", read_time(state.at))
    ends_at = deadline(state)
    if state.status == "playing" and state.players[state.turn.seat].bot:
        # A bot cuts its wait short rather than miss.
        due = read_time(state.at) + state.options["bot_delay_ms"]
        return DueWork("bot", min(due, read_time(ends_at)) if ends_at else due)
    return DueWork("clock", read_time(ends_at)) if ends_at else None
