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
    MIN_OUTAGE_MS,
    Heartbeats,
    ask_for_heartbeats,
    read_heartbeats,
    read_outages,
)

# After any gap in the heartbeats, the moves that were held up get this long to arrive.
GRACE_MS = 1000
_POLL_SECONDS = (0.001, 0.002, 0.004, 0.008)
_LONGEST_WAIT_MS = 1000


class Wait(NamedTuple):
    until: int


def when_time_is_up(referee: Referee, game: Game) -> CallTime | NoteOutage | Wait:
    work = next_due_work(game.state)
    assert work
    # Once a turn has had all its fresh starts, one process that answers is enough. Otherwise another that keeps
    # failing would keep an absent player in for ever.
    afresh = starts_afresh(game.state)
    heartbeats = _heartbeats_since(referee, work.due)
    now, answered_at = referee.clock(), heartbeats.oldest if afresh else heartbeats.newest
    if now - heartbeats.newest > MAX_STEADY_GAP_MS:
        return Wait(now + HEARTBEAT_MS)
    if answered_at < work.due:
        # A process may have gone silent before the deadline. Its next heartbeat, or its replacement, will tell.
        return Wait(now + min(now - work.due, _LONGEST_WAIT_MS))

    created_at = read_time(game.state.created_at)
    outages = read_outages(referee.store, game.id, ended_after=created_at, partial=afresh)
    # A fresh start makes up for every earlier outage too. Otherwise each is made up for in its turn.
    for outage in reversed(outages) if afresh else outages:
        if deadline_after(game.state, *outage):
            # The first heartbeat of all ends an outage that has no known start.
            note = NoteOutage(max(outage.since, created_at), outage.until)
            # This process's reading of Redis's clock may be a moment behind.
            return note if note.until <= referee.clock() else Wait(note.until)
    # A blip that ended any later than this began after the deadline, and so held up no move that was in time.
    grace_ends = min(heartbeats.steady_since, work.due + MIN_OUTAGE_MS) + GRACE_MS
    return CallTime() if heartbeats.newest >= grace_ends else Wait(max(grace_ends, now) + HEARTBEAT_MS)


def _heartbeats_since(referee: Referee, deadline: int) -> Heartbeats:
    """Reads the heartbeats. If one is from just before the deadline, it asks for new ones and waits a moment."""
    heartbeats = read_heartbeats(referee.store)
    if referee.clock() - MAX_STEADY_GAP_MS <= heartbeats.oldest < deadline:
        ask_for_heartbeats(referee.store)
        for seconds in _POLL_SECONDS:
            time.sleep(seconds)
            if (heartbeats := read_heartbeats(referee.store)).oldest >= deadline:
                break
    return heartbeats
