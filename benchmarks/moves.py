"""Moves a second, one per request, against boardgame.io's file store and an empty route with one append.

Each contender plays 32 new games a round, with one move in flight in each; new games suit the file store, which slows
as a game grows. Figures are medians of interleaved rounds, after one to warm up. The empty route gets the same requests
from the same load, and uses the same Redis. The judged moves carry no Idempotency-Key, since the peer has none. Two
more lines show ours with a key on every move, and with a stream on every game, as the peer also tells the opponent.

A slow disk can stall the file store with its core idle, which flatters us. So we are also judged against only those of
its rounds in which its core was 90% busy. See `rig` for what runs where.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from benchmarks import peer
from benchmarks.machine import CHECKOUT, SERVER_CORE, on_cores
from benchmarks.rig import Rig, service
from benchmarks.rounds import Figures, Result, expect, interleave, judged, medians, throughput_row
from benchmarks.tables import GAMES, lasting, single_round
from benchmarks.wire import Script, post
from tests.support.redis_server import RedisServer
from tests.support.service import Api


def measure(quick: bool) -> Result:
    rounds, seconds = (2, 0.7) if quick else (21, 1)
    with service() as rig, _empty_route(rig.redis) as empty, peer.boardgame_io(on_files=True) as files:
        contenders = {
            "ours": lambda: single_round(rig, seconds),
            "peer_files": lambda: files.round(seconds),
            "empty_route": lambda: _empty_round(empty, seconds),
            "ours_with_keys": lambda: single_round(rig, seconds, keyed=True),
            "ours_with_streams": lambda: single_round(rig, seconds, watched=True),
        }
        seen = interleave(contenders, rounds)
    ours, theirs = seen["ours"], seen["peer_files"]
    rate = ours["per_second"]
    rows = [
        judged("Single moves, to boardgame.io on files", rate / theirs["per_second"], "at least", 1.5),
        judged("Their p99, to boardgame.io's", ours["p99_ms"] / theirs["p99_ms"], "under", 1),
        judged("Single moves, to the empty route", 100 * rate / seen["empty_route"]["per_second"], "at least", 70, "%"),
        throughput_row("  ours", ours),
        throughput_row("  ours, with Idempotency-Key", seen["ours_with_keys"]),
        throughput_row("  ours, with a stream on each game", seen["ours_with_streams"]),
        throughput_row("  boardgame.io on files", theirs),
        throughput_row("  empty route", seen["empty_route"]),
    ]
    if unstalled := _unstalled(theirs["rounds"]):
        best = seen["peer_files_unstalled"] = medians(unstalled)
        rows += [
            judged("Single moves, to boardgame.io unstalled", rate / best["per_second"], "at least", 1.5),
            judged("Their p99, to boardgame.io's unstalled", ours["p99_ms"] / best["p99_ms"], "under", 1),
            throughput_row(f"  its {len(unstalled)} unstalled rounds of {rounds}", best),
        ]
    return Result(rows, {"round_seconds": seconds, "boardgame.io": peer.VERSION, **seen})


def _unstalled(columns: dict[str, list[float]]) -> list[Figures]:
    rounds = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    return [figures for figures in rounds if figures["server_core"] >= 0.9]


@contextmanager
def _empty_route(redis: RedisServer) -> Iterator[Rig]:
    program = (sys.executable, "-m", "benchmarks.empty_route")
    with ExitStack() as stack:
        with on_cores(SERVER_CORE):
            api = stack.enter_context(Api(redis.url, env={"PYTHONPATH": CHECKOUT}, sandbox=False, program=program))
        yield stack.enter_context(closing(Rig(api, redis)))


def _empty_round(rig: Rig, seconds: float) -> Figures:
    waits: list[float] = []

    def script(game: str) -> Script:
        request = post(f"/v1/games/{game}/moves", f"rt_{game}_0_0_{'x' * 32}", {"type": "draw_stock"})
        for _ in lasting(seconds):
            reply = yield request
            expect(reply.body["entry"], reply)
            waits.append(reply.seconds)

    meter = rig.meter()
    rig.load.run([script(os.urandom(12).hex()) for _ in range(GAMES)])
    return meter.figures(waits)
