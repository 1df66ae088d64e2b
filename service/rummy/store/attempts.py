"""Refused moves. Each seat has a bounded list of its own, so that no seat can flush out another's."""

from collections.abc import Mapping
from typing import TypedDict, cast

import orjson

from rummy.proofs.chain import canonical
from rummy.rules.commands import MoveType
from rummy.store import keyspace
from rummy.store.redis.connection import Store, StoreUnavailable
from rummy.store.redis.scripts import Script

MAX_FOR_A_SEAT = 200

_FIELDS = {"at": str, "seat": int, "code": str, "version": int}
_RECORD = Script("attempt")
_MERGE = Script("merge_attempts")


class Attempt(TypedDict):
    at: str
    seat: int
    code: str
    version: int
    type: MoveType | None
    move: Mapping[str, object] | None  # None, like `type`, if the move could not be read
    detail: str | None  # None, like `move`, once it is redacted


def attempts_key(game: str, seat: int) -> str:
    return keyspace.of_game(game, f"attempts:{seat}")


def record_attempt(store: Store, game: str, attempt: Attempt) -> None:
    store.call(*_RECORD([attempts_key(game, attempt["seat"])], [canonical(attempt), MAX_FOR_A_SEAT]))


def merge_attempts(store: Store, game: str, attempts: list[Attempt]) -> None:
    """Adds those of a backup to those that are stored. Safe to repeat."""
    by_seat: dict[int, list[bytes]] = {}
    for attempt in attempts:
        by_seat.setdefault(attempt["seat"], []).append(canonical(attempt))
    store.batch([_MERGE([attempts_key(game, seat)], [MAX_FOR_A_SEAT, *each]) for seat, each in by_seat.items()])


def read_attempts(store: Store, game: str, seats: range | list[int]) -> list[Attempt]:
    """Oldest first, and with each seat's cards: redact before showing them."""
    attempts: list[Attempt] = []
    for entries in store.try_batch([("LRANGE", attempts_key(game, seat), 0, -1) for seat in seats]):
        if isinstance(entries, StoreUnavailable):
            raise entries
        # What cannot be read is passed over, so that it stops no backup.
        if isinstance(entries, list):
            attempts += filter(None, map(_read, entries))
    return sorted(attempts, key=lambda attempt: (attempt["at"], attempt["version"]))


def _read(entry: bytes) -> Attempt | None:
    try:
        fields = orjson.loads(entry)
        return cast(Attempt, fields) if all(isinstance(fields[name], kind) for name, kind in _FIELDS.items()) else None
    except (ValueError, TypeError, KeyError):
        return None
