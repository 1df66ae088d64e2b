"""Whether webhooks keep up with 100 turns a second, to a receiver that takes 250 ms.

Two hundred moves a second are made at random times in 32 games, and every second move starts a turn. A message's lag
is from its event's time to its arrival. The same play at a tenth of the pace gives the unloaded lag. The backlog is the
turns that have started and whose message has not arrived, averaged over the second and the last quarter of the run; the
first is left for the worker to add threads. It counts as steady if it gains under one message a second.
"""

import time
from collections.abc import Iterator
from statistics import fmean

from benchmarks.rig import Rig, service
from benchmarks.rounds import Figures, Result, Row, expect, judged, percentile
from benchmarks.tables import GAMES, at_random, new_tables, singly
from benchmarks.wire import post
from rummy.rules.table.times import read_time
from tests.support.receiver import Receiver, reply

_TURNS_A_SECOND = 100
_ANSWER_SECONDS = 0.25
_SAMPLES = 100


def measure(quick: bool) -> Result:
    unloaded_seconds, seconds = (2, 6) if quick else (5, 24)
    with Receiver(_slowly) as receiver, service() as rig:
        rig.load.ask([post("/v1/webhooks", rig.key, {"url": receiver.url, "events": ["turn_started"]})])
        unloaded = _round(rig, receiver, _TURNS_A_SECOND / 10, unloaded_seconds)
        loaded = _round(rig, receiver, _TURNS_A_SECOND, seconds)
    expect(loaded["per_second"] > 0.85 * _TURNS_A_SECOND, f"only {loaded['per_second']:.0f} turns a second were made")
    backlog = f"from {loaded['early_backlog']:.1f} to {loaded['late_backlog']:.1f}, at {loaded['per_second']:.0f}/s"
    lags = [f"median {each['p50_ms']:.0f} ms, p99 {each['p99_ms']:.0f} ms" for each in (loaded, unloaded)]
    rows = [
        judged("Webhooks: growth of the backlog", loaded["growth"], "under", 1, "a second", backlog),
        Row("  event to receiver", "{}; unloaded, {}".format(*lags)),
    ]
    return Result(rows, {"unloaded": unloaded, "loaded": loaded})


def _slowly() -> Iterator[bytes]:
    time.sleep(_ANSWER_SECONDS)
    yield reply(204)


def _round(rig: Rig, receiver: Receiver, turns_a_second: float, seconds: float) -> Figures:
    before = len(receiver.received)
    tables = new_tables(rig)
    before = len(receiver.wait_for(before + GAMES))  # each game's first turn
    began = time.time()
    rig.load.run(singly(tables, place, at_random(2 * turns_a_second / GAMES, seconds), []) for place in range(GAMES))
    turns = sum(table.moves // 2 for table in tables)
    arrived = receiver.wait_for(before + turns)[before:]
    expect(len({each.id for each in arrived}) == turns, "a message came twice")
    spans = [(read_time(each.message["timestamp"]) / 1000, each.at) for each in arrived]

    def backlog(quarter: int) -> float:
        moments = (began + seconds * (quarter + sample / _SAMPLES) / 4 for sample in range(_SAMPLES))
        return fmean(sum(start <= moment < end for start, end in spans) for moment in moments)

    early, late, lags = backlog(1), backlog(3), [1000 * (end - start) for start, end in spans]
    return {
        "per_second": turns / seconds,
        "early_backlog": early,
        "late_backlog": late,
        "growth": (late - early) / (seconds / 2),
        "p50_ms": percentile(lags, 0.5),
        "p99_ms": percentile(lags, 0.99),
    }
