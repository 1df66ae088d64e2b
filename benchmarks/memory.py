"""Redis memory for each stored move and each game, and for each idempotency record.

Seeded games of each variant, with default options and as few seats as it allows, are played to the end through the
referee, choosing as the easy bot does, and are then tallied. The figure is the growth of Redis's `used_memory`. So it
holds everything: logs with their deals and scores, heads, summaries, indexes and tallies. Every game has new players,
each with an index and tallies of their own. The judged figure is all the bytes over all the players' moves, with the
same number of games of each variant.

An idempotency record is the extra growth when moves carry keys. Records expire, so they are in no other figure.
"""

from hashlib import sha256

from benchmarks.direct import count_all, create, draw_or_throw, step
from benchmarks.rig import redis_on_disk, referee_on
from benchmarks.rounds import Result, Row, judged
from rummy.bots import choose_move
from rummy.referee import Referee
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import Command, ScoreRound
from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility
from rummy.store.game import Game
from rummy.store.idempotency import KEEP_SECONDS
from rummy.store.redis.connection import Store
from tests.support.redis_server import RedisServer
from tests.support.waiting import wait_until

# Or Redis would also grow a write buffer, a slow log, and a histogram for each command that it meets.
ONLY_DATA = ("--appendonly", "no", "--slowlog-max-len", "0", "--latency-tracking", "no")


def measure(quick: bool) -> Result:
    games, seen = 4 if quick else 50, {}
    with redis_on_disk(*ONLY_DATA) as redis:
        referee = referee_on(redis.url)
        play_out(referee, "points", 1)
        for variant in VARIANTS:
            before = used_memory(redis, referee.store)
            seen[variant] = {
                "games": games,
                "moves": play_out(referee, variant, games),
                "bytes": used_memory(redis, referee.store) - before,
            }
        plain, keyed = (_bytes_a_move(referee, redis, games, keyed) for keyed in (False, True))

    stored, moves = (sum(each[name] for each in seen.values()) for name in ("bytes", "moves"))
    rows = [judged("Redis memory for a stored move", stored / moves, "under", 400, "bytes")]
    for variant, each in seen.items():
        note = f"{each['bytes'] / games:,.0f} bytes and {each['moves'] / games:.0f} moves a game"
        rows.append(judged(f"  in {variant} alone", each["bytes"] / each["moves"], "under", 400, "bytes", note=note))
    rows.append(Row("  an idempotency record", f"{keyed - plain:.0f} bytes, for {KEEP_SECONDS // 3600} hours"))
    return Result(rows, {"variants": seen, "idempotency_record_bytes": round(keyed - plain)})


def used_memory(redis: RedisServer, store: Store) -> int:
    """Lua's garbage and the connections' buffers are freed first, and a new connection asks."""
    store.call("SCRIPT", "FLUSH", "SYNC")
    for pool in store.topology.primaries():
        pool.disconnect()
    with redis.client() as client:
        wait_until(lambda: client.info("clients")["connected_clients"] == 1)
        return client.info("memory")["used_memory"]


def play_out(referee: Referee, variant: str, games: int) -> int:
    """Returns the number of moves."""
    seeds = [sha256(f"{variant} {number}".encode()).hexdigest() for number in range(games)]
    return play_to_the_end(referee, [create(referee, variant, seed=seed) for seed in seeds])


def play_to_the_end(referee: Referee, live: list[Game]) -> int:
    """Also tallies the games. Returns the number of moves."""
    ids, moves = [game.id for game in live], 0
    while live:
        moves += sum(game.state.status == "playing" for game in live)
        live = [game for game in step(referee, live, _next_command) if not game.state.ended]
    count_all(referee, ids)
    return moves


def _next_command(game: Game) -> Command:
    state = game.state
    return ScoreRound() if state.status == "scoring" else choose_move("easy", view(state, Visibility(state.turn.seat)))


def _bytes_a_move(referee: Referee, redis: RedisServer, games: int, keyed: bool) -> float:
    live, moves = [create(referee, "deals") for _ in range(games)], 100
    before = used_memory(redis, referee.store)
    for _ in range(moves):
        live = step(referee, live, draw_or_throw, keyed)
    return (used_memory(redis, referee.store) - before) / games / moves
