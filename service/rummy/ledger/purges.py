"""A game's `purged` entry, and the games that wait for a worker to remove them.

The entry is the purge: once it is in the ledger the game is never served, whatever the stores still hold. It is also
the only thing that lets a worker delete a game, so whoever can write to Redis cannot have one deleted from the archive.
"""

from collections.abc import Sequence

from rummy.ledger.stored import Ledger
from rummy.proofs.keyring import Keyring
from rummy.proofs.ledger import RESULT_TYPES, Leaf
from rummy.rules.table.times import write_time
from rummy.store import keyspace
from rummy.store.due import TALLIED_APPS, DueSet
from rummy.store.redis.connection import Store, StoreUnavailable
from rummy.store.redis.scripts import Write, even_if_full

PURGES = "purges"
PURGING_APPS = DueSet(PURGES, keyspace.SHARDS[0])  # the apps that have purged games to remove
_MAX_ATTEMPTS = 50


def enter_purges(store: Store, keyring: Keyring, app: str, games: Sequence[str], now: int, replicas: int) -> list[str]:
    """Adds a `purged` entry for each game that the ledger shows as ended and not yet purged. Returns those games."""
    for _ in range(_MAX_ATTEMPTS):
        ledger, at = Ledger(store, keyring, app, games), write_time(now)
        leaves: list[Leaf] = [
            {"type": "purged", "game": game, "seq": last["seq"], "hash": last["hash"], "at": max(last["at"], at)}
            for game, last in ledger.last_entries(games).items()
            if last["type"] in RESULT_TYPES
        ]
        # An empty append still waits for the replicas, which may lack the entries that an earlier try wrote.
        if not (leaves or replicas) or ledger.append(leaves, replicas):
            TALLIED_APPS.wake(store, app)
            return [leaf["game"] for leaf in leaves]
    raise StoreUnavailable("Too many writers want this ledger at once")


def to_remove_key(app: str) -> str:
    """Names the purged games that the stores may still hold, each with the number of times that it was asked for."""
    return keyspace.of_app(app, "purged:to-remove")


def removal_write(app: str, game: str) -> Write:
    return Write("ZINCRBY", [to_remove_key(app)], [1, game])


def remove_again(store: Store, app: str, games: Sequence[str]) -> None:
    """Has a worker remove purged games that have turned up in a store, as from an archive that was put back."""
    if games:
        store.batch([even_if_full("ZINCRBY", to_remove_key(app), 1, game) for game in games])
        PURGING_APPS.wake(store, app)
