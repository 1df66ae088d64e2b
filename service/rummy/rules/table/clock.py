"""A game's clock: whom the game waits for, until when, what an outage gives back, and what work falls due."""

from typing import Literal, NamedTuple

from rummy.rules.table.state import State
from rummy.rules.table.times import read_time, write_time


def waiting_on(state: State) -> list[int]:
    """Lists the seats that must act for the game to go on. In an idle pause, any one of them will do."""
    if state.paused:
        humans = [player.seat for player in state.remaining if not player.bot]
        return sorted([*humans, *state.may_rejoin]) if state.paused == "idle" else []
    return on_the_clock(state)


def on_the_clock(state: State) -> list[int]:
    """Lists the seats that the turn or the wait is for, even while it is paused."""
    if state.in_break:
        return list(state.may_rejoin)
    if state.status == "waiting":
        unready = [player.seat for player in state.players if not player.ready]
        return unready or [player.seat for player in state.players if player.has_to_reveal]
    return [state.turn.seat] if state.status == "playing" else []


def deadline(state: State) -> str | None:
    """Returns when the turn or the wait for players ends, or None if no clock is running."""
    if state.status == "waiting" and not state.paused:
        return state.ready_by
    return state.turn.deadline if state.status == "playing" else None


def time_left(state: State, at: str) -> int | None:
    """Returns the milliseconds from `at` to the deadline, or None if no clock is running."""
    ends_at = deadline(state)
    return None if ends_at is None else max(0, read_time(ends_at) - read_time(at))


def _seconds_allowed(state: State) -> int:
    if state.status == "waiting":
        return state.options["rejoin_seconds"] if state.in_break else state.options["ready_seconds"]
    return state.options["turn_seconds"] or 0


def full_time(state: State) -> int:
    """Returns the milliseconds that the wait, or the turn with its seat's time bank, has in all. 0 is no limit."""
    bank = state.players[state.turn.seat].time_bank_ms if state.status == "playing" else 0
    return 1000 * _seconds_allowed(state) + bank


def full_time_from(state: State, start: str) -> str | None:
    """Returns the deadline that the turn or the wait would have if it began at `start`."""
    return write_time(read_time(start) + allowed) if (allowed := full_time(state)) else None


def reading_seconds(state: State) -> int:
    """Returns the extra time that the first turn of the round on the table has, for reading the scores."""
    return state.options["round_break_seconds"] if state.round.number > 1 else 0


LEAST_SECONDS_ON_RESUMING = 10


def deadline_on_resuming(state: State, at: str) -> str | None:
    """Returns the deadline that the turn or the wait of a paused game gets if it is resumed at `at`."""
    if state.rules_version < 3 or not full_time(state):
        return full_time_from(state, at)
    left = state.stoppages.left_ms
    if left is None:
        left = full_time(state) + (1000 * reading_seconds(state) if state.round.turns == 1 else 0)
    if not state.stoppages.resumes:  # only once, or pauses could stretch a turn for ever
        left = max(left, 1000 * min(LEAST_SECONDS_ON_RESUMING, _seconds_allowed(state)))
    return write_time(read_time(at) + left)


def bank_left(state: State, at: str) -> int:
    """Returns the time bank of the seat whose turn it is. It is the last part of the turn's time, and bots use none."""
    player = state.players[state.turn.seat]
    left = time_left(state, at) if player.time_bank_ms and state.status == "playing" and not player.bot else None
    return player.time_bank_ms if left is None else min(player.time_bank_ms, left)


def has_counted_time(before: State, after: State) -> bool:
    """Says whether a command has used some of a time bank, or fixed the time that a paused game has left."""
    seat = before.turn.seat
    is_paused = after.rules_version >= 3 and after.paused is not None and before.paused is None
    return is_paused or after.players[seat].time_bank_ms < before.players[seat].time_bank_ms


# How many outages can restart one turn. Later ones give back only the time that they took, or a failing service would
# keep an absent player in for ever.
MAX_FRESH_STARTS = 5


def starts_afresh(state: State) -> bool:
    """Says whether the next outage gives the clock its full time again."""
    return state.stoppages.outages < MAX_FRESH_STARTS


def deadline_after(state: State, since: int, until: int) -> str | None:
    """Returns the deadline that a human is owed for an outage, or None if it took no time that is still owed."""
    ends_at, renewed = deadline(state), full_time_from(state, write_time(until))
    if ends_at is None or renewed is None or all(state.players[seat].bot for seat in waiting_on(state)):
        return None
    if not starts_afresh(state):
        lost = until - max(since, state.stoppages.back_at)
        renewed = min(renewed, write_time(read_time(ends_at) + lost))
    return renewed if since <= until and write_time(since) < ends_at < renewed else None


class DueWork(NamedTuple):
    work: Literal["score", "bot", "clock"]
    due: int  # milliseconds since 1970


def next_due_work(state: State) -> DueWork | None:
    if state.status == "scoring":
        return DueWork("score", read_time(state.at))
    if state.paused:
        return DueWork("clock", read_time(state.resumes_at)) if state.resumes_at else None
    ends_at = deadline(state)
    if state.status == "playing" and state.players[state.turn.seat].bot:
        # A bot cuts its wait short rather than run over.
        due = read_time(state.at) + state.options["bot_delay_ms"]
        bank = state.players[state.turn.seat].time_bank_ms
        return DueWork("bot", min(due, read_time(ends_at) - bank) if ends_at else due)
    return DueWork("clock", read_time(ends_at)) if ends_at else None
