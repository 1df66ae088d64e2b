"""One app's moves, while 100 connections of another app loop on each read route in turn.

The reads are of a finished game of 20,000 events. They come from another process, which ignores Retry-After. It runs
at a low priority, since it shares a core with Redis and the moves, and the rate limit is too high for it to reach. Each
route is flooded for a second, and then until it has answered once, for 30 seconds at most. So are a refused move and an
unknown key. Each row says how many of the flood's own reads were answered, which may be none.

The moves come at random, 300 a second, at ten tables with two seconds a turn, so a p99 rests on as few as three moves.
A miss, a dropped connection, or a reply that is neither the expected one nor 429, voids the run. The unloaded figures
are from the same moves before and between the floods.
"""

import multiprocessing
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import takewhile
from typing import NamedTuple

import orjson

from benchmarks.direct import draw_or_throw, step
from benchmarks.machine import processor_seconds
from benchmarks.rig import Rig, redis_on_disk, referee_on, service
from benchmarks.rounds import Figures, Result, expect, judged, percentile
from benchmarks.tables import Table, at_random, creation, singly
from benchmarks.wire import get, post
from rummy.api.auth.tokens import issue_token
from rummy.referee import Referee
from rummy.rules.table.commands import CreateGame, ScoreRound
from rummy.store.api_keys import ApiKeys
from rummy.store.game import Game
from tests.support.waiting import wait_until

_APP = "busy"
_CONNECTIONS, _TABLES, _MOVES_A_SECOND = 100, 10, 300
_SECONDS, _PATIENCE_SECONDS = 1, 30
_DROPPED = 0  # in place of a status
_HAND = {
    "variant": "deals",
    "wild_rank": "2",
    "discard": True,
    "cards": "2S 2H 3S 4S 5S 6S 7S 8S 3H 4H 5H 6H 7H 8H".split(),
}
_OF_GAME = ("", "?at={middle}", "/events?after={middle}", "/scores", "/proof", "/how-to-play", "/stream")
_OF_WHOLE_LOG = ("/verification", "/transcript", "/declarations", "/evidence")
_OF_APP = ("games", "players/a", "leaderboard", "leads", "ledger", "ledger/checkpoint", "ledger/download")
_OF_SERVICE = ("variants", "credential", "webhooks")


class _Route(NamedTuple):
    path: str
    credential: str
    body: bytes | None = None
    status: int = 200


def measure(quick: bool) -> Result:
    with redis_on_disk() as redis:
        referee = referee_on(redis.url)
        with redis.client() as client:
            client.config_set("appendfsync", "no")
            game = _finished_game(referee, deals=2 if quick else 20)
            client.config_set("appendfsync", "always")
        key = ApiKeys(referee.store, referee.keyring).create(_APP, "operator")
        with service(redis) as rig:
            wait_until(
                lambda: rig.load.ask([get("/v1/leaderboard", key)])[0]["players"], interval=0.2, what="the tally"
            )
            unloaded, seen = _unloaded(rig, _SECONDS), {}
            for route in _routes(referee, game, key):
                unloaded += _unloaded(rig, 0.2)
                name = route.path.replace(game.id, "ID") + ("" if route.status == 200 else f" ({route.status})")
                seen[name] = _flooded(rig, route)
    base = _figures(unloaded)
    rows = [
        judged(f"Moves beside {path}: {name}", each[name] / base[name], "at most", limit, note=_note(each, base, name))
        for path, each in seen.items()
        for name, limit in (("median", 5), ("p99", 10))
    ]
    return Result(rows, {"events": game.state.version, "unloaded": base, **seen})


def _finished_game(referee: Referee, deals: int) -> Game:
    game = referee.create(CreateGame(_APP, "deals", [{"id": "a"}, {"id": "b"}], "0" * 64, {"deals": deals}))
    while not game.state.ended:
        [game] = step(
            referee, [game], lambda now: ScoreRound() if now.state.status == "scoring" else draw_or_throw(now)
        )
    return game


def _routes(referee: Referee, game: Game, key: str) -> list[_Route]:
    token, path = issue_token(referee.keyring, game.id, game.state, None), f"/v1/games/{game.id}"
    seat = issue_token(referee.keyring, game.id, game.state, 0)
    return [
        *(_Route(path + end.format(middle=game.state.version // 2), token) for end in _OF_GAME + _OF_WHOLE_LOG),
        _Route(f"{path}/attempts", key),
        *(_Route(f"/v1/{name}", key) for name in _OF_APP + _OF_SERVICE),
        _Route("/v1/hands/evaluate", token, orjson.dumps(_HAND)),
        _Route("/metrics", key),
        _Route(f"{path}/moves", seat, b'{"type": "draw_stock"}', status=409),
        _Route("/v1/games", "unknown", status=401),
        _Route("/v1/evidence", key),  # last, since its reads go on for long
    ]


def _unloaded(rig: Rig, seconds: float) -> list[float]:
    with _tables(rig) as tables:
        return _moves(rig, tables, _after(seconds))


def _flooded(rig: Rig, route: _Route) -> Figures:
    # The end of the process closes its connections.
    with _tables(rig) as tables, ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        flood = process.submit(_flood, rig.load.port, route)
        figures = _figures(_moves(rig, tables, flood.done))
        statuses = flood.result()
    expect(set(statuses) <= {429, route.status}, f"{route.path} was answered with {statuses}")
    return {**figures, "answered": statuses[route.status], "refused": statuses[429]}


def _flood(port: int, route: _Route) -> Counter[int]:
    os.nice(10)
    statuses: list[int] = []
    threading.excepthook = lambda _: statuses.append(_DROPPED)
    headers = {"Authorization": f"Bearer {route.credential}", "Content-Type": "application/json"}
    answered, sent = threading.Event(), threading.Semaphore(0)

    def loop() -> None:
        connection, is_first = HTTPConnection("127.0.0.1", port), True
        while True:
            connection.request("POST" if route.body else "GET", route.path, route.body, headers)
            if is_first:
                sent.release()
                is_first = False
            reply = connection.getresponse()
            statuses.append(reply.status)
            if reply.status != 429:
                answered.set()
            while reply.read(1 << 16):
                pass

    for _ in range(_CONNECTIONS):
        threading.Thread(target=loop, daemon=True).start()
    # The second starts once the whole crowd is there.
    expect(all(sent.acquire(timeout=_PATIENCE_SECONDS) for _ in range(_CONNECTIONS)), "the flood did not start")
    time.sleep(_SECONDS)
    answered.wait(_PATIENCE_SECONDS)
    return Counter(statuses.copy())


@contextmanager
def _tables(rig: Rig) -> Iterator[list[Table]]:
    """They are aborted afterwards. Left to run out, they would have the workers on the core during later floods."""
    wait_until(lambda: _is_idle(rig), timeout=120, what="the last flood's reads to end")
    tables = [Table(each) for each in rig.load.ask(creation(rig, options={"turn_seconds": 2}) for _ in range(_TABLES))]
    rig.await_ledger()
    yield tables
    abort = {"kind": "abort", "reason": "The measure is over."}
    rig.load.ask(post(f"/v1/games/{table.id}/rulings", rig.key, abort) for table in tables)
    rig.await_ledger()


def _moves(rig: Rig, tables: list[Table], is_over: Callable[[], bool]) -> list[float]:
    waits: list[float] = []
    times = [at_random(_MOVES_A_SECOND / _TABLES, _PATIENCE_SECONDS) for _ in tables]
    rig.load.run(
        singly(tables, place, takewhile(lambda _: not is_over(), each), waits) for place, each in enumerate(times)
    )
    return waits


def _after(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


def _is_idle(rig: Rig) -> bool:
    before = processor_seconds(rig.pid)
    time.sleep(0.1)
    return processor_seconds(rig.pid) - before < 0.005


def _figures(waits: list[float]) -> Figures:
    return {"median": percentile(waits, 0.5) * 1000, "p99": percentile(waits, 0.99) * 1000, "moves": len(waits)}


def _note(loaded: Figures, unloaded: Figures, name: str) -> str:
    reads = f"{loaded['answered']} reads answered, {loaded['refused']} refused"
    return f"{loaded[name]:.1f} against {unloaded[name]:.1f} ms; {reads}"
