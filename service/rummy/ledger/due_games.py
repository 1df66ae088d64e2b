"""The games that wait to be entered. An append cannot enter one itself, since the ledger is in another Cluster slot."""

from collections.abc import Iterable

from rummy.store.due import DueSet
from rummy.store.game import Game
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Write

LEDGER = "ledger"


def ledger_writes(before: Game, after: Game, now: int) -> list[Write]:
    if before.head is None or after.state.ended:
        return [DueSet.of_game(LEDGER, after.id).add(after.id, now)]
    return []


def make_due(store: Store, games: Iterable[str], now: int) -> None:
    store.batch([("ZADD", DueSet.of_game(LEDGER, game).key, "NX", now, game) for game in games])
