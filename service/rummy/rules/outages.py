"""When a clock is owed time because the service was away."""

from rummy.rules.state import State
from rummy.rules.times import write_time
from rummy.rules.waiting import deadline, full_time_from, waiting_on

# For one turn. Without a bound, a service that keeps restarting would keep an absent player in for ever.
MAX_OUTAGE_NOTES = 5


def is_owed_time(state: State, since: int, until: int) -> bool:
    """Whether the outage began before a human's deadline, and left them less than their full time."""
    ends_at, renewed = deadline(state), full_time_from(state, write_time(until))
    if ends_at is None or renewed is None or state.turn.outages >= MAX_OUTAGE_NOTES:
        return False
    is_human = not all(state.players[seat].bot for seat in waiting_on(state))
    return is_human and since <= until and write_time(since) < ends_at < renewed
