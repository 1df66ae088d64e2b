"""Cold replay of a 1,000-event game, against the `eventsourcing` package on SQLite.

Ours is `Games.load_whole` on an empty cache: it reads a real game's log from Redis, hashes every event, checks the
chain against the stored head (by the service's MAC on it, as every load does, not by Ed25519), and folds the rules'
state without judging the moves again. Our Redis is on the other core.

The peer rebuilds an aggregate from as many events of two small fields, from a SQLite file, with its defaults: no cache,
no snapshot and nothing to check. Both run on the server's core with their connections open and their data in memory.
Figures are medians of elapsed time.
"""

import time
from collections.abc import Callable
from functools import partial

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from benchmarks.direct import create, draw_or_throw, step
from benchmarks.machine import SERVER_CORE, on_cores
from benchmarks.rig import disk_folder, redis_on_disk, referee_on
from benchmarks.rounds import Figures, Result, expect, interleave, judged
from rummy.rules.cards.notation import DECK
from rummy.store.games import Games

EVENTS = 1000


class Pile(Aggregate):
    @event("Thrown")
    def throw(self, seat: int, card: str) -> None:
        self.seat, self.top = seat, card


def measure(quick: bool) -> Result:
    with redis_on_disk() as redis, disk_folder() as folder, on_cores(SERVER_CORE):
        referee = referee_on(redis.url)
        game = create(referee, "deals")
        while game.state.version < EVENTS:
            [game] = step(referee, [game], draw_or_throw)

        def ours() -> int:
            loaded = Games(referee.log, referee.keyring, 1, referee.catch_up).load_whole(game.id)
            expect(not loaded.damage and loaded.head == game.head, "the game did not replay to its head")
            return loaded.state.version

        theirs = Application(env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": f"{folder}/events"})
        pile = Pile()
        for number in range(EVENTS - 1):
            pile.throw(number % 2, DECK[number % len(DECK)])
        theirs.save(pile)

        contenders = {"ours": ours, "eventsourcing": lambda: theirs.repository.get(pile.id).version}
        seen = interleave({name: partial(_timed, replay) for name, replay in contenders.items()}, 7 if quick else 41)
        theirs.close()
    mine, peers = seen["ours"]["ms"], seen["eventsourcing"]["ms"]
    note = f"{mine:.1f} ms against {peers:.1f} ms"
    return Result([judged("Speed of a cold replay, to eventsourcing's", peers / mine, "at least", 2, note=note)], seen)


def _timed(replay: Callable[[], int]) -> Figures:
    began = time.perf_counter()
    for _ in range(3):
        expect(replay() == EVENTS, f"a replay did not end at event {EVENTS}")
    return {"ms": (time.perf_counter() - began) / 3 * 1000}
