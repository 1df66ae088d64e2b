"""Ledgers as a backup's records. They hold no results, which come from the games."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from rummy.ledger.stored import Ledger, LedgerDamaged, apps_with_ledger, ledger_key
from rummy.proofs.keyring import Keyring
from rummy.proofs.ledger import hash_entry
from rummy.proofs.merkle import Frontier
from rummy.rules.table.events import Json
from rummy.store.due import TALLIED_APPS
from rummy.store.redis.connection import Store

LEDGER, DAMAGED_LEDGER = "ledger", "damaged_ledger"
PURGE = "purge"


def export_ledgers(store: Store, keyring: Keyring) -> Iterator[Json]:
    """Yields each ledger's records. They go before the games, or a worker would give those new positions."""
    for app in apps_with_ledger(store):
        try:
            yield from _records(Ledger(store, keyring, app))
        except LedgerDamaged as damage:
            yield {"kind": DAMAGED_LEDGER, "app": app, "reason": damage.reason}


def export_purges(store: Store, keyring: Keyring, sizes: Mapping[str, int]) -> Iterator[Json]:
    """Yields the entries of each game that was purged after its ledger was exported at that size.

    The backup may lack such a game, which would otherwise be restored as lost.
    """
    for app, size in sizes.items():
        with suppress(LedgerDamaged):
            while page := Ledger(store, keyring, app).page(size):
                size += len(page)
                games = [entry["game"] for entry in page if entry["type"] == "purged"]
                ledger = Ledger(store, keyring, app, games)
                yield from ({"kind": PURGE, "app": app, "entries": ledger.entries_of(game)} for game in games)


def import_purge(store: Store, keyring: Keyring, record: Json) -> str:
    """Adds those of a purged game's entries that the ledger lacks, at its end. Raises `ValueError` if it cannot."""
    app, entries = record["app"], record["entries"]
    game = entries[0]["game"]
    try:
        ledger = Ledger(store, keyring, app, [game])
        if ledger.purges_of([game]):
            return "present"
        if not ledger.append(entries[min(len(ledger.entries_of(game)), len(entries) - 1) :]):
            raise ValueError(f"The ledger of app {app} changed meanwhile. Stop the workers, and import again.")
    except LedgerDamaged as damage:
        raise ValueError(f"The stored ledger of app {app} is damaged. {damage.reason} {_advice(app)}") from None
    TALLIED_APPS.wake(store, app)
    return "restored"


def import_ledger(store: Store, keyring: Keyring, record: Json) -> str:
    """Says what became of the record, or raises `ValueError`. An entry goes to its own position or nowhere."""
    app = record["app"]
    if record["kind"] == DAMAGED_LEDGER:
        raise ValueError(f"The ledger of app {app} was already damaged. {record['reason']} Import an earlier backup.")
    try:
        ledger = Ledger(store, keyring, app, {entry["game"] for entry in record["entries"]})
        outcome = _extend(ledger, record)
        TALLIED_APPS.wake(store, app)
        return outcome
    except LedgerDamaged as damage:
        raise ValueError(f"The stored ledger of app {app} is damaged. {damage.reason} {_advice(app)}") from None


def _records(ledger: Ledger) -> Iterator[Json]:
    """Yields a record for each page, with the root as of its last entry, so that it fits no other history."""
    tree = Frontier()
    for entries in ledger.pages():
        after = tree.size
        for entry in entries:
            tree.append(hash_entry(entry))
        yield {"kind": LEDGER, "app": ledger.app, "after": after, "entries": entries, "root": tree.root().hex()}


def _extend(ledger: Ledger, record: Json) -> str:
    app, after, entries = ledger.app, record["after"], record["entries"]
    if after > ledger.size:
        raise ValueError(f"The ledger of app {app} lacks the entries before position {after + 1:,}.")
    stored = ledger.page(after, len(entries))
    for ours, theirs in zip(stored, entries, strict=False):
        if ours != theirs:
            raise ValueError(f"The ledger of app {app} has another entry {ours['position']:,}. {_advice(app)}")
    missing = entries[len(stored) :]
    if not missing:
        return "present"
    tree = ledger.frontier()
    for entry in missing:
        tree.append(hash_entry(entry))
    if tree.root().hex() != record["root"]:
        raise ValueError(f"The ledger of app {app} has other entries before position {after + 1:,}. {_advice(app)}")
    if not ledger.append(missing):
        raise ValueError(f"The ledger of app {app} changed meanwhile. Stop the workers, and import again.")
    return "restored"


def _advice(app: str) -> str:
    return f"To set it aside, stop the workers, RENAME {ledger_key(app)}, import again and run `rummy rebuild`."
