"""The games that wait to be entered. An append cannot enter one itself, since the ledger is in another Cluster slot."""

from collections.abc import Iterable

from rummy.store import due
from rummy.store.game import Game
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Write

LEDGER = "ledger"


def ledger_writes(before: Game, after: Game, now: int) -> list[Write]:
    if before.head is None or after.state.ended:
        return [Write("ZADD", [due.due_key(LEDGER, after.id[0])], [now, after.id])]
    return []


def make_due(store: Store, games: Iterable[str], now: int) -> None:
    store.batch([("ZADD", due.due_key(LEDGER, game[0]), "NX", now, game) for game in games])
