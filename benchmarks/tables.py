"""The play that the load makes: two players draw from the stock and throw the card that they drew.

Every move goes under its seat's token, and every reply is checked. Games are created before a round's clock starts,
with spares that take over just short of the turn limit.
"""

import math
import os
import random
import time
from collections.abc import Iterator
from typing import Any

from benchmarks.rig import Rig
from benchmarks.rounds import Figures, expect
from benchmarks.wire import Script, post
from rummy.rules.table.legal_moves import MAX_TURNS_IN_A_ROUND

GAMES = 32

MAX_MOVES = 2 * MAX_TURNS_IN_A_ROUND - 2
# Spares are made for this pace. A faster server runs out of them, which stops the run.
_MAX_MOVES_A_SECOND = 40_000


class Table:
    def __init__(self, created: dict[str, Any]) -> None:
        self.id, self.tokens, self.version = created["id"], created["tokens"], created["version"]
        self.seat = created["turn"]["seat"]
        self.moves = 0
        self.drawn: str | None = None

    def request(self, keyed: bool = False, move: dict[str, Any] | None = None) -> bytes:
        token = self.tokens["seats"][self.seat]
        return post(f"/v1/games/{self.id}/moves", token, move or self.next_move(), _key(keyed))

    def batch_item(self, keyed: bool) -> dict[str, Any]:
        item = {"game": self.id, "token": self.tokens["seats"][self.seat], "move": self.next_move()}
        return item | {"idempotency_key": _key(keyed)} if keyed else item

    def take(self, view: dict[str, Any]) -> None:
        """Checks the reply to a move."""
        event, head, hand = view["events"][0], view["head"], view["players"][self.seat]["hand"]
        wanted = ("card_discarded", 13) if self.drawn else ("card_drawn", 14)
        expect((event["type"], len(hand)) == wanted and event["seq"] == self.version + 1, view)
        expect(head["game"] == self.id and head["seq"] == view["version"] and head["signature"], view)
        self.drawn = None if self.drawn else event["secret"]["card"]
        self.version, self.seat = view["version"], view["turn"]["seat"]
        self.moves += 1

    def next_move(self) -> dict[str, Any]:
        return {"type": "discard", "card": self.drawn} if self.drawn else {"type": "draw_stock"}


def _key(keyed: bool) -> str | None:
    return os.urandom(16).hex() if keyed else None


def creation(rig: Rig, variant: str = "deals", **fields: Any) -> bytes:
    players = [{"id": os.urandom(6).hex()} for _ in range(2)]
    return post("/v1/games", rig.key, {"variant": variant, "players": players, **fields})


def new_tables(rig: Rig, games: int = GAMES) -> list[Table]:
    return [Table(created) for created in rig.load.ask(creation(rig) for _ in range(games))]


def tables_for(rig: Rig, seconds: float) -> list[Table]:
    """The games in play, then their spares."""
    return new_tables(rig, GAMES * math.ceil(seconds * _MAX_MOVES_A_SECOND / GAMES / MAX_MOVES))


def lasting(seconds: float) -> Iterator[None]:
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        yield None


def at_random(per_second: float, seconds: float) -> Iterator[float]:
    """The times of a Poisson process. They are fixed beforehand, so a slow reply does not thin the load."""
    due = time.perf_counter()
    end = due + seconds
    while (due := due + random.expovariate(per_second)) < end:
        yield due


def singly(tables: list[Table], place: int, times: Iterator[Any], waits: list[float], keyed: bool = False) -> Script:
    """One game's moves: one for each of `times`, which is at once if it is None."""
    for due in times:
        if due:
            yield due
        table = _in_play(tables, place)
        reply = yield table.request(keyed)
        table.take(reply.body)
        waits.append(reply.seconds)


def in_batches(rig: Rig, tables: list[Table], times: Iterator[Any], waits: list[float], keyed: bool = False) -> Script:
    """A move of every game in each request."""
    for _ in times:
        playing = [_in_play(tables, place) for place in range(GAMES)]
        reply = yield post("/v1/moves", rig.key, {"moves": [table.batch_item(keyed) for table in playing]})
        for table, result in zip(playing, reply.body["results"], strict=True):
            expect(result["status"] == 200, result)
            table.take(result["body"])
        waits.append(reply.seconds)


def _in_play(tables: list[Table], place: int) -> Table:
    if tables[place].moves == MAX_MOVES:
        expect(len(tables) > GAMES, "the spare games ran out")
        tables[place] = tables.pop()
    return tables[place]


def single_round(rig: Rig, seconds: float, *, keyed: bool = False) -> Figures:
    tables, waits = tables_for(rig, seconds), []
    rig.await_ledger()
    meter = rig.meter()
    rig.load.run([singly(tables, place, lasting(seconds), waits, keyed) for place in range(GAMES)])
    return meter.figures(waits)


def batch_round(rig: Rig, seconds: float, *, keyed: bool = False) -> Figures:
    tables, waits = tables_for(rig, seconds), []
    rig.await_ledger()
    meter = rig.meter()
    rig.load.run([in_batches(rig, tables, lasting(seconds), waits, keyed)])
    return meter.figures(waits, each=GAMES)
