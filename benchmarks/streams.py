"""5,000 open streams on one process: the memory of each, and the time from a move to its event.

Both seats of 2,500 games follow their game. Memory is the growth of the server's resident set, from before the first
stream opens to the larger of two readings: when all have had their logs, and after the moves. The kernel's socket
buffers are not in it. Then 200 moves a second are made, at random times and across all the games, for long enough to
take in a heartbeat. Latency runs from sending a move to its event's arrival on each of the two streams. Every stream
must get every event once and in order.
"""

import time
from functools import partial
from itertools import cycle

from benchmarks.machine import resident_bytes
from benchmarks.rig import service
from benchmarks.rounds import Result, Row, judged, percentile
from benchmarks.tables import GAMES, Table, at_random, new_tables
from benchmarks.wire import Script
from rummy.server.gunicorn_master import allow_open_files

_MOVES_A_SECOND = 200
_OPENED_AT_ONCE = 50


def measure(quick: bool) -> Result:
    streams, seconds = (500, 2) if quick else (5000, 20)
    allow_open_files(streams + 1000)
    sent: dict[tuple[Table, int], float] = {}
    latencies: list[float] = []
    awaited = 0

    def hear(table: Table, seq: int) -> None:
        nonlocal awaited
        awaited -= 1
        if at := sent.get((table, seq)):
            latencies.append((time.perf_counter() - at) * 1000)

    def all_heard() -> bool:
        return not awaited

    def play(tables: list[Table]) -> Script:
        nonlocal awaited
        for table, due in zip(cycle(tables), at_random(_MOVES_A_SECOND / GAMES, seconds)):
            yield due
            before = table.version
            sent[table, before + 1] = time.perf_counter()
            table.take((yield table.request()).body)
            awaited += 2 * (table.version - before)

    with service() as rig:
        tables = new_tables(rig, streams // 2)
        bare = resident_bytes(rig.pid)
        for first in range(0, len(tables), _OPENED_AT_ONCE):
            for table in tables[first : first + _OPENED_AT_ONCE]:
                for token in table.tokens["seats"]:
                    rig.load.follow(table.stream(token), partial(hear, table))
                    awaited += table.version
            rig.load.run([], all_heard)
        opened = resident_bytes(rig.pid)
        rig.load.run([play(tables[first::GAMES]) for first in range(GAMES)], all_heard)
        played = resident_bytes(rig.pid)

    shares = {"p50_ms": 0.5, "p99_ms": 0.99, "worst_ms": 1}
    delay = {name: round(percentile(latencies, share), 1) for name, share in shares.items()}
    rows = [
        judged(
            f"Memory for each of {streams:,} streams", (max(opened, played) - bare) / streams / 1000, "under", 40, "KB"
        ),
        Row("  move to event", "median {p50_ms} ms, p99 {p99_ms} ms, worst {worst_ms} ms".format(**delay)),
    ]
    resident = {"bare": bare, "opened": opened, "played": played}
    return Result(rows, {"streams": streams, "resident_bytes": resident, "deliveries": len(latencies), **delay})
