"""Every game that the store has any trace of, found without the indexes."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from rummy.proofs.keyring import Keyring
from rummy.settings import SetupError
from rummy.store import keyspace
from rummy.store.entries import unpack_head
from rummy.store.log import EventLog
from rummy.store.redis.connection import StoreUnavailable


def every_game(log: EventLog) -> Iterator[str]:
    """Those with a log, then those whose log has gone and left its head. An id may come twice."""
    yield from log.game_ids()
    yield from _without_log(log, log.ids_with_head())


def listed_without_log(log: EventLog) -> Iterator[str]:
    """The games that have a summary, and no log."""
    return _without_log(log, keyspace.game_ids_in(log.store.scan(keyspace.of_any_game("summary"))))


def require_the_stores_secret(log: EventLog, keyring: Keyring) -> None:
    """Under another secret every log would look damaged."""
    if fault := _wrong_secret(log, keyring, log.game_ids()):
        raise SetupError(f"{fault}, so nothing was done. Give the service's RUMMY_SECRET and RUMMY_RETIRED_SECRETS.")


def secret_warnings(log: EventLog, keyring: Keyring) -> list[str]:
    """For a process that is starting, so it looks at only a few games."""
    with suppress(StoreUnavailable):
        if fault := _wrong_secret(log, keyring, islice(log.game_ids(), 100)):
            return [f"{fault}, and will look damaged to this process. Check RUMMY_SECRET and RUMMY_RETIRED_SECRETS."]
    return []


def _wrong_secret(log: EventLog, keyring: Keyring, games: Iterator[str]) -> str | None:
    fault = None
    for id in games:
        [stored] = log.stored_heads([id])
        if head := unpack_head(id, stored):
            if head["key_id"] in keyring.public_keys:
                return None
            fault = f"The stored games were signed under another secret (key {head['key_id']})"
    return fault


def _without_log(log: EventLog, ids: Iterator[str]) -> Iterator[str]:
    while batch := list(islice(ids, 500)):
        yield from log.missing(batch)
