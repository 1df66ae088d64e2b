"""What time a clock is owed because the service was away."""

from rummy.rules.state import State
from rummy.rules.times import read_time, write_time
from rummy.rules.waiting import deadline, full_time_from, waiting_on

# For one turn. Later outages give back only the time that they took, or a service that keeps restarting would keep an
# absent player in for ever.
MAX_FRESH_STARTS = 5


def starts_afresh(state: State) -> bool:
    """Whether the next outage gives the clock its full time again."""
    return state.turn.outages < MAX_FRESH_STARTS


def deadline_after(state: State, since: int, until: int) -> str | None:
    """None unless the outage began before a human's deadline, and took time that they have not been given back."""
    ends_at, renewed = deadline(state), full_time_from(state, write_time(until))
    if ends_at is None or renewed is None or all(state.players[seat].bot for seat in waiting_on(state)):
        return None
    if not starts_afresh(state):
        lost = until - max(since, state.turn.back_at)
        renewed = min(renewed, write_time(read_time(ends_at) + lost))
    return renewed if since <= until and write_time(since) < ends_at < renewed else None
