"""The Redis memory that is left for each archived game, over 20,000 played games among 200 players.

Each is a game of Points between two players drawn at random, who choose as the easy bot does. The rules play it to its
end in memory, and its log is stored in one append. It is then counted, entered in the ledger and archived, with the
code that a worker uses. To save time the games share 500 shuffles, and the answers of the bot and the solver, which
follow from the cards alone, are remembered. What a game leaves does not name its cards.

The figure is the growth of Redis's `used_memory`, so it holds everything. Its parts are sums of `MEMORY USAGE`, which
leaves out Redis's own tables. The easy bot never feeds or throws, so these leads cite no events.
"""

import multiprocessing
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from unittest.mock import patch

from benchmarks.archive.stores import archive_all, new_archive, referee_with
from benchmarks.direct import count_all
from benchmarks.machine import LOAD_CORE, SERVER_CORE, on_cores
from benchmarks.memory import ONLY_DATA, used_memory
from benchmarks.rig import redis_on_disk
from benchmarks.rounds import Result, Row, expect, judged
from rummy.bots import choose_move
from rummy.ledger.stored import Ledger
from rummy.on_append import projection_writes
from rummy.proofs.chain import link
from rummy.referee import Referee
from rummy.reports import signs
from rummy.rules.decider import decision_on
from rummy.rules.table.commands import Command, CreateGame, ScoreRound
from rummy.rules.table.state import State
from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility
from rummy.stats.tallies import leaderboard
from rummy.store import keyspace
from rummy.store.entries import pack_head
from rummy.store.game import Game, empty_game
from rummy.store.log import Append, AppendResult
from rummy.store.redis.connection import Store

_SHUFFLES = 500
_PARTS = {
    ":ledger": "the ledger",
    ":tally:": "tallies",
    ":leads:partners:": "leads: each pair's record",
    ":leads:scores": "leads: the ranking",
    ":leads:": "leads: each player's counts",
    "": "other keys",
}


def measure(quick: bool) -> Result:
    games, players = (400, 28) if quick else (20_000, 200)
    with redis_on_disk(*ONLY_DATA) as redis, new_archive("SQLite") as url:
        referee = referee_with(redis.url, url)
        store, before = referee.store, used_memory(redis, referee.store)
        with on_cores(SERVER_CORE, LOAD_CORE), ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
            list(pool.map(partial(_play, redis.url, url, games, players), range(2)))
        expect(referee.log.archive.start_using("0").count() == games, "some games are not in the archive")
        expect(Ledger(store, referee.keyring, "default").size == 2 * games, "the ledger lacks some games")
        count_all(referee, [])
        board = leaderboard(store, "default", None, players)
        expect(sum(row["games"] for row in board) == 2 * games, "the tallies lack some games")
        left = (used_memory(redis, store) - before) / games
        parts = {name: round(size / games) for name, size in _sizes(store).most_common()}
    name = f"Redis memory left for each of {games:,} played games among {players} players"
    rows = [judged(name, left, "under", 200, "bytes")]
    rows += [Row(f"  {part}", f"{size:,} bytes") for part, size in parts.items()]
    return Result(rows, {"games": games, "players": players, "bytes": round(left), "parts": parts})


@patch.multiple(signs, best_discard=cache(signs.best_discard), least_points=cache(signs.least_points))
def _play(redis_url: str, archive_url: str, games: int, players: int, half: int) -> None:
    """Each of the two processes has half of the shards, and half of the shuffles."""
    dice, referee = random.Random(half), referee_with(redis_url, archive_url)
    for place, shard in [*enumerate(keyspace.SHARDS)][half::2]:
        for number in range(place, games, len(keyspace.SHARDS)):
            table = [f"player-{each}" for each in dice.sample(range(players), 2)]
            _store(referee, keyspace.new_game_id(shard), table, number % _SHUFFLES)
        archive_all(referee, shard)


def _store(referee: Referee, id: str, table: list[str], shuffle: int) -> None:
    now, state, events = referee.clock(), State(), []
    for command in (_creation(table, shuffle), *_commands(shuffle)):
        decision = decision_on(state, command, now)
        state, events = decision.state, events + decision.events
    link(id, events, None, state.seed)
    head = referee.keyring.sign_head(id, state.version, events[-1]["hash"])
    before, after = empty_game(id), Game(id, state, head, pack_head(head, referee.keyring), events)
    appended = referee.log.append(Append(before, after, projection_writes(before, after, now)))
    expect(appended is AppendResult.APPENDED and state.status == "finished", "a game was not played and stored")


@cache
def _commands(shuffle: int) -> list[Command]:
    state, commands = decision_on(State(), _creation(["one", "other"], shuffle), 0).state, []
    while not state.ended:
        scoring = state.status == "scoring"
        commands.append(ScoreRound() if scoring else choose_move("easy", view(state, Visibility(state.turn.seat))))
        state = decision_on(state, commands[-1], 0).state
    return commands


def _creation(table: list[str], shuffle: int) -> CreateGame:
    return CreateGame("default", "points", [{"id": id} for id in table], f"{shuffle:064x}")


def _sizes(store: Store) -> Counter[str]:
    keys, sizes = list(set(store.scan("*"))), Counter[str]()
    for key, size in zip(keys, store.batch([("MEMORY", "USAGE", key, "SAMPLES", 0) for key in keys]), strict=True):
        sizes[next(name for mark, name in _PARTS.items() if mark in key)] += size or 0
    return sizes
