"""The work that the service does for a game unasked, and when it is due."""

from typing import Literal, NamedTuple

from rummy.rules.state import State
from rummy.rules.times import read_time
from rummy.rules.waiting import deadline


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
