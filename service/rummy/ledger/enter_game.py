"""Enters a game in its app's ledger, exactly once.

An append only makes the game due, since the ledger is in another Cluster slot. The job then asks the ledger what it
lacks, and adds that unless the ledger has changed meanwhile, so a crash leaves no cursor behind or ahead.
"""

from rummy.ledger.results import cache_results
from rummy.ledger.stored import Ledger
from rummy.proofs.keyring import Keyring
from rummy.proofs.ledger import outcomes
from rummy.store.due import TALLIED_APPS, DueSet
from rummy.store.game import Game
from rummy.store.log import EventLog
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.scripts import Write

LEDGER = "ledger"
_MAX_ATTEMPTS = 50


def ledger_writes(before: Game, after: Game, now: int) -> list[Write]:
    if before.head is None or after.state.ended:
        return [DueSet.of_game(LEDGER, after.id).add(after.id, now)]
    return []


def enter_game(log: EventLog, keyring: Keyring, whole: Game, replicas: int) -> None:
    """Adds whatever entries a sound game lacks. With `replicas`, that many have all of them when it returns."""
    found = list(outcomes(whole.id, whole.events, whole.state))
    for _ in range(_MAX_ATTEMPTS):
        ledger = Ledger(log.store, keyring, whole.state.app, [whole.id])
        if ledger.purges_of([whole.id]):  # since the game was read
            return
        # By hash and not by seq: after a failover that lost events, one seq can stand for another event.
        entered = {entry["hash"] for entry in ledger.entries_of(whole.id)}
        missing = [leaf for leaf, _ in found if leaf["hash"] not in entered]
        # An empty append still waits for the replicas, which may lack the entries that an earlier try wrote.
        if not (missing or replicas) or ledger.append(missing, replicas):
            break
    else:
        raise StoreUnavailable("Too many writers want this ledger at once")
    if whole.state.ended:
        TALLIED_APPS.wake(log.store, whole.state.app)
    if results := {leaf["hash"]: result for leaf, result in found if result}:
        cache_results(log, keyring, whole, results)
