"""Round end to score, and deadline to miss, at half of full load.

Each round first measures full load, and then plays 32 games at half that rate, at random times. On top of that, about
10 rounds a second end in a valid declaration, which leaves the worker a random hand to score and a new deal to make;
and about 10 turns a second run out of their one second. The API is a sandbox, so that the winning hand can be stacked.

Both delays start at a time in the log: the declaration's, or the deadline. "In the log" ends at the time of the
worker's event, in whole milliseconds and before its sync. "To a client" ends when a long poll delivers that event. Each
p99 is set against the p99 of a move, at half load or at full load, whichever is lower. Figures are medians of rounds. A
miss is early if its event, or its delivery, comes before the deadline.
"""

import random
import time
from collections import defaultdict
from collections.abc import Generator
from typing import Any

from benchmarks.rig import Rig, service
from benchmarks.rounds import Figures, Result, Row, expect, judged, medians, percentile
from benchmarks.tables import GAMES, Table, at_random, creation, lasting, single_round, singly, tables_for
from benchmarks.wire import Reply, Script, get
from rummy.rules.cards.notation import DECK
from rummy.rules.table.times import read_time
from tests.support.http_game import WINNING_HAND

_A_SECOND = 10
_DELAYS = {
    "score_log": "Round end to score, p99 in the log",
    "score_client": "Round end to score, p99 to a client",
    "miss_log": "Deadline to miss, p99 in the log",
    "miss_client": "Deadline to miss, p99 to a client",
}

Delays = dict[str, list[float]]


def measure(quick: bool) -> Result:
    rounds, seconds = (1, 3) if quick else (5, 12)
    with service(sandbox=True) as rig:
        single_round(rig, 0.5)
        _round(rig, 2)
        timed = [_round(rig, seconds) for _ in range(rounds)]
    seen = medians(timed)
    rows, move_p99 = [], min(seen["p99_ms"], seen["full_p99_ms"])
    for name, title in _DELAYS.items():
        p99 = seen[f"{name}_p99_ms"]
        note = f"{p99:.1f} ms; median {seen[f'{name}_p50_ms']:.1f} ms"
        rows.append(judged(f"{title}, to a move's", p99 / move_p99, "under", 10, note=note))
    early, misses = (sum(figures[name] for figures in timed) for name in ("early", "misses"))
    load = f"{seen['p99_ms']:.1f} ms at {seen['per_second']:,.0f}/s"
    rows += [
        Row("Misses that came early", f"{early} of {misses:,}", "none", early == 0),
        Row("  a move's p99", f"{load}; {seen['full_p99_ms']:.1f} ms at {seen['full_per_second']:,.0f}/s"),
    ]
    return Result(rows, seen)


def _round(rig: Rig, seconds: int) -> Figures:
    full = single_round(rig, seconds / 6)
    tables, waits, delays = tables_for(rig, seconds), [], defaultdict(list)
    pace = full["per_second"] / 2 / GAMES
    scripts = [singly(tables, place, at_random(pace, seconds), waits) for place in range(GAMES)]
    scripts += scores_and_misses(rig, seconds, delays)
    meter = rig.meter()
    rig.load.run(scripts)
    figures = meter.figures(waits) | {"full_per_second": full["per_second"], "full_p99_ms": full["p99_ms"]}
    for name in _DELAYS:
        figures[f"{name}_p50_ms"], figures[f"{name}_p99_ms"] = (percentile(delays[name], at) for at in (0.5, 0.99))
    early = sum(min(pair) < 0 for pair in zip(delays["miss_log"], delays["miss_client"], strict=True))
    return figures | {"early": early, "misses": len(delays["miss_log"]), "scores": len(delays["score_log"])}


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
        _note(delays, "score", view["events"][-1]["at"], (yield from _next_event(table, "round_scored")))


def _miss(rig: Rig, seconds: float, delays: Delays) -> Script:
    """Lets turns run out while the load lasts. Each game is left after three, before the clock would end it."""
    loaded = lasting(seconds - 1)
    next(loaded, None)
    yield time.perf_counter() + random.random()
    table, missed = None, 0
    for _ in loaded:
        table = table or Table((yield creation(rig, "points", options={"turn_seconds": 1})).body)
        event = yield from _next_event(table, "turn_missed")
        _note(delays, "miss", event["data"]["deadline"], event)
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


def _note(delays: Delays, name: str, since: str, event: dict[str, Any]) -> None:
    delays[f"{name}_client"].append(time.time() * 1000 - read_time(since))
    delays[f"{name}_log"].append(read_time(event["at"]) - read_time(since))
