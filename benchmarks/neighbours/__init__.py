"""What one caller's load does to another's. Each figure is set against the same run's unloaded one.

Each part is a module of this folder, and gives its own method. `neighbours.reads`, say, runs one alone.
"""

from importlib import import_module

from benchmarks.rounds import Result

PARTS = ("reads", "workers", "streams", "webhooks")


def measure(quick: bool) -> Result:
    results = {part: import_module(f"benchmarks.neighbours.{part}").measure(quick) for part in PARTS}
    rows = [row for result in results.values() for row in result.rows]
    return Result(rows, {part: result.details for part, result in results.items()})
