"""What followers cost: a crowd at one table, streams that never read, and paging a long log.

The crowd is 4,000 streams of one spectator token, against 10. The moves are appended by this process, so the server
has to read each one, and reads are Redis's count of XRANGE. Each move is followed at once by one at another table,
which is timed to its own stream.

The 1,000 streams that never read each ask for all of a 20,000-event log. Memory is the peak growth of the server's
resident set, plus what the kernel holds unsent for them. The write timeout is cut to 6 seconds, to keep the run short.

Paging reads that log in pages of 100, against one of 2,000 events, and gives the medians of 11 interleaved rounds. Cost
is the processor time of the server and Redis.
"""

import select
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from benchmarks.direct import create, draw_or_throw, step
from benchmarks.machine import SERVER_CORE, on_cores, resident_bytes
from benchmarks.rig import Rig, redis_on_disk, referee_on
from benchmarks.rounds import Figures, Result, Row, expect, interleave, judged
from benchmarks.wire import Connection, get
from rummy.api.auth.tokens import issue_token
from rummy.referee import Referee
from rummy.rules.table.commands import CreateGame, ScoreRound
from rummy.server.gunicorn_master import allow_open_files
from rummy.store.game import Game
from tests.support.service import Api

_MOVES = 20
_WRITE_TIMEOUT = 6
_PAGE = 100


def measure(quick: bool) -> Result:
    crowd, stalled, events = (400, 100, 4000) if quick else (4000, 1000, 20_000)
    allow_open_files(crowd + 1000)
    with ExitStack() as stack:
        redis = stack.enter_context(redis_on_disk())
        referee = referee_on(redis.url)
        with redis.client() as client:
            client.config_set("appendfsync", "no")
            short, long = _long_game(referee, events // 10), _long_game(referee, events)
            client.config_set("appendfsync", "always")
        with on_cores(SERVER_CORE):
            api = stack.enter_context(Api(redis.url, env={"RUMMY_WRITE_TIMEOUT": _WRITE_TIMEOUT}))
        rig = stack.enter_context(closing(Rig(api, redis)))
        paging = interleave({"short": lambda: _page(rig, short), "long": lambda: _page(rig, long)}, 11)
        # Before the crowd, whose freed memory these would reuse.
        held = _never_read(rig, _stream(referee, long), stalled)
        few, many = _watch(rig, referee, 10), _watch(rig, referee, crowd)

    reads = f"{many['reads_a_move']:.2f} against {few['reads_a_move']:.2f} with 10"
    memory = f"{held['process_kb']:.0f} in the process, {held['kernel_kb']:.0f} in the kernel"
    rows = [
        judged(
            f"Reads a move, with {crowd:,} spectators",
            many["reads_a_move"] / few["reads_a_move"],
            "at most",
            1.1,
            note=reads,
        ),
        Row("  another table's event", f"median {many['other_ms']:.1f} ms, against {few['other_ms']:.1f} ms"),
        Row("  the last spectator's event", f"median {many['last_ms']:.0f} ms"),
        judged(
            f"Memory for each of {stalled:,} unread streams",
            held["process_kb"] + held["kernel_kb"],
            "under",
            300,
            "KB",
            memory,
        ),
        judged("Those closed", 100 * held["closed"] / stalled, "at least", 100, "%", f"within {held['seconds']:.0f} s"),
        judged("Paging a log ten times as long", paging["long"]["ms"] / paging["short"]["ms"], "at most", 12),
    ]
    return Result(rows, {"few": few, "crowd": many, "never_read": held, "paging": paging})


def _long_game(referee: Referee, events: int) -> Game:
    game = referee.create(CreateGame("default", "deals", [{"id": "a"}, {"id": "b"}], "0" * 64, {"deals": 20}))
    while game.state.version < events:
        [game] = step(
            referee, [game], lambda now: ScoreRound() if now.state.status == "scoring" else draw_or_throw(now)
        )
    return game


def _stream(referee: Referee, game: Game) -> bytes:
    return get(f"/v1/games/{game.id}/stream", issue_token(referee.keyring, game.id, game.state, None))


def _page(rig: Rig, game: Game) -> Figures:
    meter, afters = rig.meter(), range(0, game.state.version, _PAGE)
    pages = rig.load.ask(get(f"/v1/games/{game.id}/events?after={after}&limit={_PAGE}", rig.key) for after in afters)
    expect(sum(len(page["events"]) for page in pages) == game.state.version, "the pages did not make the log")
    return {"ms": meter.figures([0])["cost_us"] / 1000}


def _never_read(rig: Rig, request: bytes, count: int) -> Figures:
    bare, began = resident_bytes(rig.pid), time.monotonic()
    process = kernel = closed = 0
    with ExitStack() as stack:
        resets = stack.enter_context(select.epoll())
        for _ in range(count):
            stream = Connection(rig.load.port)
            resets.register(stack.enter_context(stream.socket), select.EPOLLHUP | select.EPOLLONESHOT)
            stream.send(request)
        while closed < count and time.monotonic() - began < 5 * _WRITE_TIMEOUT:
            process, kernel = max(process, resident_bytes(rig.pid) - bare), max(kernel, _unsent_bytes(rig.load.port))
            time.sleep(0.25)
            closed += len(resets.poll(0, count))
    memory = {"process_kb": process / count / 1000, "kernel_kb": kernel / count / 1000}
    return {**memory, "closed": closed, "seconds": time.monotonic() - began}


def _unsent_bytes(port: int) -> int:
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return sum(int(row[4].partition(":")[0], 16) for row in rows if row[1].endswith(f":{port:04X}"))


def _watch(rig: Rig, referee: Referee, spectators: int) -> Figures:
    game, other = create(referee, "deals"), create(referee, "deals")
    heard: dict[str, list[float]] = {game.id: [], other.id: []}

    def follow(followed: Game) -> None:
        rig.load.follow(_stream(referee, followed), lambda _: heard[followed.id].append(time.perf_counter()))

    def await_events(opened: int) -> None:
        wanted = (opened * game.state.version, other.state.version)
        rig.load.run([], lambda: (len(heard[game.id]), len(heard[other.id])) == wanted)

    follow(other)
    for opened in range(1, spectators + 1):
        follow(game)
        if opened % 100 == 0 or opened == spectators:
            await_events(opened)
    before, others, lasts = _reads(rig), [], []
    for _ in range(_MOVES):
        began = time.perf_counter()
        [game], [other] = step(referee, [game], draw_or_throw), step(referee, [other], draw_or_throw)
        await_events(spectators)
        others.append(heard[other.id][-1] - began)
        lasts.append(heard[game.id][-1] - began)
    reads = _reads(rig) - before
    rig.load.close_streams()
    return {"reads_a_move": reads / _MOVES / 2, "other_ms": median(others) * 1000, "last_ms": median(lasts) * 1000}


def _reads(rig: Rig) -> int:
    with rig.redis.client() as client:
        return client.info("commandstats")["cmdstat_xrange"]["calls"]
