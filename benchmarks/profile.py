"""Where the server spends its time under the load of single `moves`, a `batch` or a `socket`, sampled by py-spy.

The sampler runs on the load's core and does not pause the server. Time in C is charged to the Python line that called
it. Samples of gevent's loop, which is where the server waits, are left out.
"""

import signal
import subprocess
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.rig import Rig, service
from benchmarks.rounds import Figures, expect, medians
from benchmarks.socket_tables import socket_round
from benchmarks.tables import GAMES, Table, in_batches, lasting, single_round, singly, tables_for

LOADS = ("moves", "batch", "socket")

_SHOWN = 60


def profile(load: str, quick: bool) -> str:
    with service() as rig, tempfile.NamedTemporaryFile("r") as samples:
        seconds = 3 if quick else 12
        single_round(rig, 0.5)
        tables = tables_for(rig, seconds)
        argv = [Path(sysconfig.get_path("scripts"), "py-spy"), "record", "--pid", str(rig.pid), "--rate", "400"]
        argv += ["--nonblocking", "--format", "raw", "--output", samples.name]
        with subprocess.Popen(argv, stdout=subprocess.DEVNULL) as sampler:
            try:
                seen = _play(rig, load, tables, seconds)
            finally:
                sampler.send_signal(signal.SIGINT)
        stacks = [line.rsplit(" ", 1) for line in samples.read().splitlines()]
    expect(stacks, "py-spy took no samples. It needs leave to trace another process")

    lines, own, within = Counter(), Counter(), Counter()
    for stack, count in stacks:
        frames = stack.split(";")
        functions = [frame.rpartition(":")[0] + ")" for frame in frames]
        if frames[-1].startswith("Hub.run "):
            continue
        lines[frames[-1]] += int(count)
        own[functions[-1]] += int(count)
        within.update(dict.fromkeys(functions, int(count)))
    total, cost = own.total(), seen["server_us"]
    text = [f"{total:,} samples at {seen['per_second']:,.0f} moves a second, each {cost:.0f} µs of the server's time."]
    for title, counts in (("With callees", within), ("Own time", own), ("By line", lines)):
        text.append(f"\n{title}")
        for name, count in counts.most_common(_SHOWN):
            text.append(f"{count / total:6.1%} {count / total * cost:6.1f} µs  {name}")
    return "\n".join(text)


def _play(rig: Rig, load: str, tables: list[Table], seconds: float) -> Figures:
    if load == "socket":
        # A game's round lasts only so many moves.
        return medians([socket_round(rig, 1) for _ in range(round(seconds))])
    waits: list[float] = []
    meter = rig.meter()
    if load == "batch":
        rig.load.run([in_batches(rig, tables, lasting(seconds), waits)])
        return meter.figures(waits, each=GAMES)
    rig.load.run([singly(tables, place, lasting(seconds), waits) for place in range(GAMES)])
    return meter.figures(waits)
