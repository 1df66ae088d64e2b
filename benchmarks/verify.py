"""The memory that `rummy verify` takes for a ledger of 500,000 entries, against one of 50,000.

Each ledger is of made-up games, two entries each, and is checked against a checkpoint from halfway. Memory is the peak
resident size of the command's process, as Linux reports it when the process ends.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.rounds import Figures, Result, expect, judged
from rummy.proofs.ledger import LEDGER_FORMAT, LEDGER_KIND, Checkpoint, hash_entry, write_note
from rummy.proofs.merkle import root_of
from tests.support.forging import KEYRING
from tests.support.ledgers import made_up_leaf

# `getrusage` would count the memory of the process that started it.
_WATCHED = """
import atexit, re, runpy
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
runpy.run_module("rummy", run_name="__main__")
"""


def measure(quick: bool) -> Result:
    sizes = (1000, 10_000) if quick else (50_000, 500_000)
    small, large = map(_verify, sizes)
    name = f"Memory to verify a ledger, {sizes[1]:,} entries to {sizes[0]:,}"
    note = f"{large['mib']:.0f} against {small['mib']:.0f} MiB; {large['per_second']:,.0f} entries a second"
    row = judged(name, large["mib"] / small["mib"], "at most", 1.25, note=note)
    return Result([row], {str(sizes[0]): small, str(sizes[1]): large})


def _verify(size: int) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "keys").write_text(json.dumps(KEYRING.jwks()))
        Path(folder, "checkpoint").write_bytes(_note(size // 2).encode())
        with Path(folder, "ledger").open("w") as file:
            print(json.dumps({"kind": LEDGER_KIND, "format": LEDGER_FORMAT, "checkpoint": _note(size)}), file=file)
            for number in range(size):
                print(json.dumps({"position": number + 1, **made_up_leaf(number)}), file=file)
        options = [f"--{name}={Path(folder, name)}" for name in ("keys", "checkpoint", "ledger")]
        began = time.perf_counter()
        done = subprocess.run([sys.executable, "-c", _WATCHED, "verify", *options], capture_output=True, text=True)
        elapsed = time.perf_counter() - began
    expect(done.returncode == 0, done.stdout + done.stderr)
    return {"mib": int(done.stdout.split()[-1]) / 1024, "per_second": size / elapsed}


def _note(size: int) -> str:
    root = root_of(hash_entry(made_up_leaf(number)) for number in range(size))
    return write_note(Checkpoint("default", size, root), KEYRING)
