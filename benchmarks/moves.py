"""Moves a second over HTTP: one in each request, and 32 in each batch.

Each round plays 32 new games, with one move in flight in each. A batch holds a move of every game, so only one request
is in flight, and the server waits while Redis and the load do their part. Figures are medians of interleaved rounds.
"""

from benchmarks.rig import service
from benchmarks.rounds import Result, interleave, throughput_row
from benchmarks.tables import batch_round, single_round


def measure(quick: bool) -> Result:
    rounds, seconds = (2, 0.7) if quick else (11, 1)
    with service() as rig:
        contenders = {
            "Single moves": lambda: single_round(rig, seconds),
            "Single moves, with idempotency keys": lambda: single_round(rig, seconds, keyed=True),
            "Batched moves": lambda: batch_round(rig, seconds),
            "Batched moves, with idempotency keys": lambda: batch_round(rig, seconds, keyed=True),
        }
        seen = interleave(contenders, rounds)
    return Result([throughput_row(name, figures) for name, figures in seen.items()], {"round_seconds": seconds, **seen})
