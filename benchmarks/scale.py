"""The cost of a move, a list page and a player's tallies with 100,000 stored games against 10,000.

Two stores stand side by side, each with its own API, and their rounds interleave. Every game is created by the referee.
One in five is then ended by a drop, scored, and counted by the tally job; the rest stay as dealt. Both stores have the
same players, so each has ten times the games in the larger. Redis syncs nothing while it is filled, and every write
afterwards. No workers run, since no work is due.

Cost is the processor time of the server and Redis for each request, with 32 in flight; elapsed time is shown beside it.
A list page holds 50 games, or 10 that wait on a player, and is checked to be full. A tournament has 200 games, and the
one asked for is the oldest. Figures are medians. A quick run's small store is too small to fill a page from each
shard, so its list pages look cheaper than they are.
"""

import random
import secrets
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any

from benchmarks.direct import count_all, step
from benchmarks.machine import LOAD_CORE, SERVER_CORE, on_cores
from benchmarks.rig import Rig, redis_on_disk, referee_on, service
from benchmarks.rounds import Figures, Result, cost_row, expect, interleave
from benchmarks.tables import GAMES, lasting, single_round
from benchmarks.wire import Script, get
from rummy.migrations import migrate
from rummy.rules.table.commands import CreateGame, Move, ScoreRound
from tests.support.redis_server import RedisServer
from tests.support.waiting import wait_until

_PAGE = 50
_TURNS = 10
_LOT = 250
_TOURNAMENT = 200


def measure(quick: bool) -> Result:
    small, rounds, seconds = (_LOT, 2, 0.2) if quick else (10_000, 5, 0.3)
    sizes, players = (small, 10 * small), [f"player-{number}" for number in range(small // _PAGE)]
    pages, turns = f"/v1/games?limit={_PAGE}", f"/v1/games?limit={_TURNS}&waiting_on"
    has_turns = partial(_is_full, size=_TURNS)
    work: dict[str, Callable[[Rig, float], Figures]] = {
        "A move": single_round,
        "A list page": partial(_reads, [pages], _is_full),
        "A page of finished games": partial(_reads, [f"{pages}&status=finished"], _is_full),
        "A page of one player's games": partial(_reads, [f"{pages}&player={id}" for id in players], _is_full),
        "A page of live games": partial(_reads, [f"{pages}&status=waiting,playing,scoring"], _is_full),
        "A page of games waiting on a player": partial(_reads, [f"{turns}={id}" for id in players], has_turns),
        "A page of one tournament's games": partial(_reads, [f"{pages}&reference_prefix=cup-0-"], _is_full),
        "A page for a prefix that all games have": partial(_reads, [f"{pages}&reference_prefix=cup-"], _is_full),
        "A player's tallies": partial(_reads, [f"/v1/players/{id}" for id in players], lambda body: body["games"]),
    }
    with ExitStack() as stack:
        stores = {size: stack.enter_context(redis_on_disk("--appendonly", "no")) for size in sizes}
        _fill(stores, players)
        rigs = {size: stack.enter_context(service(redis, workers=False)) for size, redis in stores.items()}
        # Last first, since the rounds of moves add games.
        seen = {
            name: interleave({str(size): partial(work[name], rig, seconds) for size, rig in rigs.items()}, rounds)
            for name in reversed(work)
        }
    rows = [
        cost_row(f"{name}, {sizes[1]:,} games to {small:,}", seen[name][str(sizes[1])], seen[name][str(small)], 1.2)
        for name in work
    ]
    return Result(rows, seen)


def _fill(stores: dict[int, RedisServer], players: list[str]) -> None:
    for redis in stores.values():
        migrate(referee_on(redis.url))  # or the API would take the full store for an earlier release's
    lots = [(redis.url, lot) for size, redis in stores.items() for lot in range(size // _LOT)]
    with on_cores(SERVER_CORE, LOAD_CORE), ProcessPoolExecutor(3) as pool:
        list(pool.map(partial(_add_lot, players), *zip(*lots, strict=True)))
    for redis in stores.values():
        with redis.client() as client:
            client.config_set("appendonly", "yes")
            wait_until(lambda client=client: _has_written(client.info("persistence")), 300, what="Redis to write")


def _has_written(info: dict[str, Any]) -> bool:
    return not info["aof_rewrite_in_progress"] and not info["aof_rewrite_scheduled"]


def _add_lot(players: list[str], url: str, lot: int) -> None:
    referee = referee_on(url)
    games = []
    for number in range(lot * _LOT, (lot + 1) * _LOT):
        # Five games running have the same pair, so that every player has ended games.
        seats = [{"id": players[(number // 5 + seat) % len(players)]} for seat in (0, 1)]
        reference = f"cup-{number // _TOURNAMENT}-{number}"
        games.append(referee.create(CreateGame("default", "points", seats, secrets.token_hex(32), reference=reference)))
    dropped = step(referee, games[::5], lambda game: Move(game.state.turn.seat, "drop"))
    count_all(referee, [game.id for game in step(referee, dropped, lambda _: ScoreRound())])


def _is_full(page: dict[str, Any], size: int = _PAGE) -> bool:
    return len(page["games"]) == size


def _reads(paths: list[str], is_right: Callable[[Any], object], rig: Rig, seconds: float) -> Figures:
    requests, waits = [get(path, rig.key) for path in paths], []

    def script() -> Script:
        for _ in lasting(seconds):
            reply = yield random.choice(requests)
            expect(is_right(reply.body), reply.body)
            waits.append(reply.seconds)

    meter = rig.meter()
    rig.load.run([script() for _ in range(GAMES)])
    return meter.figures(waits)
