"""Moves a second through `POST /v1/moves`, against boardgame.io's memory store.

Each request holds one move of each of 32 games, so one request is in flight, and the server waits while Redis and the
load do their part. The peer has no batches: it sends the moves of its 32 games singly, and writes nothing to disk.
Games are new each round. Figures are medians of interleaved rounds, after one to warm up. The judged moves carry no
idempotency key; another line shows ours with one on every move. See `rig` for what runs where.
"""

from benchmarks import peer
from benchmarks.rig import service
from benchmarks.rounds import Result, interleave, judged, throughput_row
from benchmarks.tables import batch_round


def measure(quick: bool) -> Result:
    rounds, seconds = (2, 1) if quick else (21, 1)
    with service() as rig, peer.boardgame_io(on_files=False) as memory:
        contenders = {
            "ours": lambda: batch_round(rig, seconds),
            "peer_memory": lambda: memory.round(seconds),
            "ours_with_keys": lambda: batch_round(rig, seconds, keyed=True),
        }
        seen = interleave(contenders, rounds)
    ratio = seen["ours"]["per_second"] / seen["peer_memory"]["per_second"]
    rows = [
        judged("Batched moves, to boardgame.io in memory", ratio, "at least", 1),
        throughput_row("  ours, 32 a request", seen["ours"]),
        throughput_row("  ours, with idempotency keys", seen["ours_with_keys"]),
        throughput_row("  boardgame.io in memory, singly", seen["peer_memory"]),
    ]
    return Result(rows, {"round_seconds": seconds, "boardgame.io": peer.VERSION, **seen})
