"""Every game that the store has any trace of, found without the indexes."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from rummy.proofs.keyring import Keyring
from rummy.settings import SetupError
from rummy.store import keyspace, log
from rummy.store.entries import unpack_head
from rummy.store.redis.connection import Store, StoreUnavailable


def every_game(store: Store) -> Iterator[str]:
    """Those with a log, then those whose log has gone and left its head. An id may come twice."""
    yield from log.stored_games(store)
    yield from without_log(store, "head")


def require_the_stores_secret(store: Store, keyring: Keyring) -> None:
    """Under another secret every log would look damaged."""
    if fault := _wrong_secret(store, keyring, log.stored_games(store)):
        raise SetupError(f"{fault}, so nothing was done. Give the service's RUMMY_SECRET and RUMMY_RETIRED_SECRETS.")


def secret_warnings(store: Store, keyring: Keyring) -> list[str]:
    """For a process that is starting, so it looks at only a few games."""
    with suppress(StoreUnavailable):
        if fault := _wrong_secret(store, keyring, islice(log.stored_games(store), 100)):
            return [f"{fault}, and will look damaged to this process. Check RUMMY_SECRET and RUMMY_RETIRED_SECRETS."]
    return []


def _wrong_secret(store: Store, keyring: Keyring, games: Iterator[str]) -> str | None:
    fault = None
    for id in games:
        [stored] = store.call("MGET", keyspace.of_game(id, "head"))
        if head := unpack_head(id, stored or b""):
            if head["key_id"] in keyring.public_keys:
                return None
            fault = f"The stored games were signed under another secret (key {head['key_id']})"
    return fault


def without_log(store: Store, name: str) -> Iterator[str]:
    """The games that have a key of that name, and no log."""
    keys = store.scan(keyspace.in_shard("?", f"{name}:*"))
    ids = filter(keyspace.is_game_id, (key.rpartition(":")[2] for key in keys))
    while batch := list(islice(ids, 500)):
        logs = store.batch([("EXISTS", keyspace.of_game(id, "log")) for id in batch])
        yield from (id for id, has_log in zip(batch, logs, strict=True) if not has_log)
