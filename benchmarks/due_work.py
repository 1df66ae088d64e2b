"""A load that gives the workers scores and misses, and times them.

About 10 rounds a second end in a valid declaration, for which the API must be a sandbox, and about 10 turns a second
run out. Each delay runs from the declaration or the deadline until a long poll delivers the worker's event.
"""

import random
import time
from collections.abc import Generator
from typing import Any

from benchmarks.rig import Rig
from benchmarks.rounds import expect
from benchmarks.tables import Table, creation, lasting
from benchmarks.wire import Reply, Script, get
from rummy.rules.cards.notation import DECK
from rummy.rules.table.times import read_time
from tests.support.http_game import WINNING_HAND

_A_SECOND = 10

Delays = dict[str, list[float]]


def scores_and_misses(rig: Rig, seconds: int, delays: Delays) -> list[Script]:
    """Scripts that end rounds and let turns run out, and add how long the worker took over each to `delays`."""
    winnable = [Table(created) for created in rig.load.ask(_winnable(rig) for _ in range(_A_SECOND * seconds))]
    scripts = [_declare(winnable[first::_A_SECOND], seconds, delays) for first in range(_A_SECOND)]
    return scripts + [_miss(rig, seconds, delays) for _ in range(_A_SECOND)]


def _winnable(rig: Rig) -> bytes:
    stacked = {"hands": [WINNING_HAND, random.sample(DECK, 13)], "cut": "2D"}
    return creation(rig, options={"first_dealer": 1}, stacked_rounds=[stacked])


def _declare(tables: list[Table], seconds: float, delays: Delays) -> Script:
    began = time.perf_counter()
    for table, due in zip(tables, sorted(random.uniform(0, seconds) for _ in tables), strict=True):
        yield began + due
        table.take((yield table.request()).body)
        view = (yield table.request(move={"type": "declare", "card": table.drawn})).body
        expect(view["status"] == "scoring", view)
        table.version = view["version"]
        yield from _next_event(table, "round_scored")
        _record(delays, "score", view["events"][-1]["at"])


def _miss(rig: Rig, seconds: float, delays: Delays) -> Script:
    """Lets turns run out while the load lasts. Each game is left after three, before the clock would end it."""
    loaded = lasting(seconds - 1)
    next(loaded, None)
    yield time.perf_counter() + random.random()
    table, missed = None, 0
    for _ in loaded:
        table = table or Table((yield creation(rig, "points", options={"turn_seconds": 1})).body)
        event = yield from _next_event(table, "turn_missed")
        _record(delays, "miss", event["data"]["deadline"])
        if (missed := missed + 1) % 3 == 0:
            yield table.request(move={"type": "leave"})
            table = None
    if table:
        yield table.request(move={"type": "leave"})


def _next_event(table: Table, kind: str) -> Generator[bytes, Reply, dict[str, Any]]:
    path = f"/v1/games/{table.id}/events?after={table.version}&wait=20"
    events = (yield get(path, table.tokens["spectator"])).body["events"]
    expect(events and events[0]["type"] == kind, f"no {kind} came")
    table.version = events[0]["seq"]
    return events[0]


def _record(delays: Delays, name: str, since: str) -> None:
    delays[f"{name}_client"].append(time.time() * 1000 - read_time(since))
