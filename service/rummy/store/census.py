"""Every game that the store has any trace of, found without the indexes."""

from collections.abc import Iterator
from itertools import islice

from rummy.audit.keyring import Keyring
from rummy.settings import SetupError
from rummy.store import keyspace, log
from rummy.store.connection import Store
from rummy.store.entries import unpack_head


def every_game(store: Store) -> Iterator[str]:
    """Those with a log, then those whose log has gone and left its head. An id may come twice."""
    yield from log.stored_games(store)
    yield from without_log(store, "head")


def require_the_stores_secret(store: Store, keyring: Keyring) -> None:
    """Under another secret every log would look damaged."""
    foreign = None
    for id in log.stored_games(store):
        [stored] = store.call("MGET", keyspace.of_game(id, "head"))
        if head := unpack_head(id, stored or b""):
            if head["key_id"] in keyring.public_keys:
                return
            foreign = head["key_id"]
    if foreign:
        raise SetupError(
            f"The stored games were signed under another secret (key {foreign}), so nothing was done. "
            "Give the service's RUMMY_SECRET, and its RUMMY_RETIRED_SECRETS."
        )


def without_log(store: Store, name: str) -> Iterator[str]:
    """The games that have a key of that name, and no log."""
    keys = store.scan(keyspace.in_shard("?", f"{name}:*"))
    ids = filter(keyspace.is_game_id, (key.rpartition(":")[2] for key in keys))
    while batch := list(islice(ids, 500)):
        logs = store.batch([("EXISTS", keyspace.of_game(id, "log")) for id in batch])
        yield from (id for id, has_log in zip(batch, logs, strict=True) if not has_log)
