"""Decides what a passed deadline leads to. Time is called only on a player who could have moved."""

import time
from typing import NamedTuple

from rummy.referee import Referee
from rummy.rules.table.clock import deadline_after, next_due_work, starts_afresh
from rummy.rules.table.commands import CallTime, NoteOutage
from rummy.rules.table.times import read_time
from rummy.store.game import Game
from rummy.store.outages import (
    HEARTBEAT_MS,
    MAX_STEADY_GAP_MS,
    Heartbeat,
    ask_for_heartbeat,
    read_heartbeat,
    read_outages,
)

# After any gap, the moves that were held up get this long to arrive.
GRACE_MS = 1000
_POLL_SECONDS = (0.001, 0.002, 0.004, 0.008)


class Wait(NamedTuple):
    until: int


def when_time_is_up(referee: Referee, game: Game) -> CallTime | NoteOutage | Wait:
    work = next_due_work(game.state)
    assert work
    heartbeat = _heartbeat_since(referee, game, work.due)
    if not _is_answering(heartbeat, referee.clock()):
        return Wait(referee.clock() + HEARTBEAT_MS)
    if heartbeat.at < work.due:
        # The API may have stopped just before the deadline. Its next heartbeat will tell.
        return Wait(referee.clock() + min(referee.clock() - work.due, HEARTBEAT_MS))

    created_at = read_time(game.state.created_at)
    outages = read_outages(referee.store, game.id, ended_after=created_at)
    # A fresh start makes up for every earlier outage too. Otherwise each is made up for in its turn.
    for outage in reversed(outages) if starts_afresh(game.state) else outages:
        if deadline_after(game.state, *outage):
            # The first heartbeat of all ends an outage that has no known start.
            note = NoteOutage(max(outage.since, created_at), outage.until)
            # This process's reading of Redis's clock may be a moment behind.
            return note if note.until <= referee.clock() else Wait(note.until)
    if heartbeat.at < heartbeat.steady_since + GRACE_MS:
        return Wait(max(heartbeat.steady_since + GRACE_MS, referee.clock()) + HEARTBEAT_MS)
    return CallTime()


def _heartbeat_since(referee: Referee, game: Game, deadline: int) -> Heartbeat:
    """Asks for a heartbeat if the latest is from before the deadline, and waits a moment for it."""
    heartbeat = read_heartbeat(referee.store, game.id)
    if heartbeat.at < deadline and _is_answering(heartbeat, referee.clock()):
        ask_for_heartbeat(referee.store)
        for seconds in _POLL_SECONDS:
            time.sleep(seconds)
            if (heartbeat := read_heartbeat(referee.store, game.id)).at >= deadline:
                break
    return heartbeat


def _is_answering(heartbeat: Heartbeat, now: int) -> bool:
    return not heartbeat.has_stopped and now - heartbeat.at <= MAX_STEADY_GAP_MS
