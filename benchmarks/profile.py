"""Where the server spends its time under the load of `moves` or `batch`, sampled by py-spy.

The sampler runs on the load's core and does not pause the server. Time in C is charged to the Python line that called
it, and time spent waiting is left out or falls to gevent's hub.
"""

import signal
import subprocess
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.rig import service
from benchmarks.rounds import expect
from benchmarks.tables import batch_round, single_round

LOADS = {"moves": single_round, "batch": batch_round}

_SHOWN = 45


def profile(load: str, quick: bool) -> str:
    with service() as rig, tempfile.NamedTemporaryFile("r") as samples:
        LOADS[load](rig, 0.5)
        argv = [Path(sysconfig.get_path("scripts"), "py-spy"), "record", "--pid", str(rig.pid), "--rate", "400"]
        argv += ["--nonblocking", "--format", "raw", "--output", samples.name]
        with subprocess.Popen(argv, stdout=subprocess.DEVNULL) as sampler:
            try:
                seen = LOADS[load](rig, 3 if quick else 12)
            finally:
                sampler.send_signal(signal.SIGINT)
        stacks = [line.rsplit(" ", 1) for line in samples.read().splitlines()]
    expect(stacks, "py-spy took no samples. It needs leave to trace another process")

    lines, own, within = Counter(), Counter(), Counter()
    for stack, count in stacks:
        frames = stack.split(";")
        functions = [frame.rpartition(":")[0] + ")" for frame in frames]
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
