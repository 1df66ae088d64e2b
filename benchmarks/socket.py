"""Moves a second over sockets, against boardgame.io on PostgreSQL (`bgio-postgres`) and in memory.

Each contender plays 32 new games a round, with one move in flight in each. Each of a game's two seats has a socket, and
is told of every move. A move is done when its own seat has the answer. Every move of ours is signed, and synced to disk
before anyone hears of it; the peer's are neither. Figures are medians of interleaved rounds, after a warm-up.

The judged moves carry no idempotency key, since the peer has none. Two more lines show ours with a key on every move,
and with two API processes that each hold one seat of every game. Those two share the one server core, so that line
shows what it costs to cross processes, and not what a second core would add. See `rig` and `peer` for what runs where.
"""

from contextlib import ExitStack

from benchmarks import peer
from benchmarks.rig import service
from benchmarks.rounds import Result, interleave, judged, throughput_row
from benchmarks.socket_tables import socket_round


def measure(quick: bool) -> Result:
    rounds, seconds = (3, 0.7) if quick else (11, 1)
    with ExitStack() as stack:
        rig = stack.enter_context(service())
        memory = stack.enter_context(peer.boardgame_io(on_postgres=False))
        postgres = stack.enter_context(peer.boardgame_io(on_postgres=True))
        for each in (memory, postgres):
            each.round(5)  # Node's compiler takes some seconds to warm up.
        contenders = {
            "ours": lambda: socket_round(rig, seconds),
            "peer_memory": lambda: memory.round(seconds),
            "peer_postgres": lambda: postgres.round(seconds),
        }
        seen = interleave(contenders, rounds)
        seen |= interleave({"ours_with_keys": lambda: socket_round(rig, seconds, keyed=True)}, rounds // 2)
        # The second process starts only now, since even an idle one hears of every append once it has held a socket.
        second = stack.enter_context(service(rig.redis, workers=False))
        seen |= interleave({"two_processes": lambda: socket_round(rig, seconds, second=second)}, rounds // 2)
    ours, in_memory, on_postgres = (seen[name] for name in contenders)
    rate = ours["per_second"]
    rows = [
        judged("Socket moves, to boardgame.io on PostgreSQL", rate / on_postgres["per_second"], "at least", 5),
        judged("Socket moves, to boardgame.io in memory", rate / in_memory["per_second"], "at least", 1),
        judged("Their p99, to boardgame.io's in memory", ours["p99_ms"] / in_memory["p99_ms"], "at most", 1),
        throughput_row("  ours", ours),
        throughput_row("  ours, with idempotency keys", seen["ours_with_keys"]),
        throughput_row("  ours, with the seats on two processes", seen["two_processes"]),
        throughput_row("  boardgame.io on PostgreSQL", on_postgres),
        throughput_row("  boardgame.io in memory", in_memory),
    ]
    return Result(rows, {"round_seconds": seconds, **peer.VERSIONS, **seen})
