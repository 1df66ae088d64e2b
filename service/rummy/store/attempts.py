"""Refused moves. Each seat has a bounded list of its own, so that no seat can flush out another's."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NotRequired, TypedDict, cast

import orjson

from rummy.proofs.chain import canonical
from rummy.rules.table.commands import MoveType
from rummy.rules.table.times import read_time
from rummy.store import keyspace
from rummy.store.due import ARCHIVE, DueSet
from rummy.store.log import EventLog, head_key
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Script

MAX_FOR_A_SEAT = 200

_FIELDS = {"at": str, "seat": int, "code": str, "version": int}
_RECORD = Script("attempt")
_READ = Script("read_attempts")
_MERGE = Script("merge_attempts")


class Attempt(TypedDict):
    at: str
    seat: int
    code: str
    version: int
    type: MoveType | None
    move: Mapping[str, object] | None  # None, like `type`, if the move could not be read
    detail: str | None  # None, like `move`, once it is redacted
    deadline: NotRequired[str]  # with `late_ms`, for a move that came after its turn was missed
    late_ms: NotRequired[int]


def attempts_key(game: str, seat: int) -> str:
    return keyspace.of_game(game, f"attempts:{seat}")


def record_attempt(store: Store, game: str, attempt: Attempt) -> None:
    keys = [attempts_key(game, attempt["seat"]), head_key(game), DueSet.of_game(ARCHIVE, game).key]
    store.call(*_RECORD(keys, [canonical(attempt), MAX_FOR_A_SEAT, game, read_time(attempt["at"])]))


def merge_attempts(store: Store, game: str, attempts: Iterable[Attempt]) -> None:
    """Adds those of a backup, or of the archive, to those in Redis. Safe to repeat."""
    by_seat: dict[int, list[bytes]] = {}
    for attempt in attempts:
        by_seat.setdefault(attempt["seat"], []).append(canonical(attempt))
    store.batch([_MERGE([attempts_key(game, seat)], [MAX_FOR_A_SEAT, *each]) for seat, each in by_seat.items()])


def attempts_of(log: EventLog, game: str, seats: Sequence[int]) -> list[Attempt]:
    """Returns the seats' refused moves, oldest first. They name hidden cards, so redact before showing them."""
    is_in_redis, lists = stored_attempts(log.store, game, seats)
    if not is_in_redis and log.archive:
        lists = joined_attempts(log.archive.attempts(game), seats, lists)
    return sorted(readable(chain(*lists)), key=lambda attempt: (attempt["at"], attempt["version"]))


def stored_attempts(store: Store, game: str, seats: Sequence[int]) -> tuple[bool, list[list[bytes]]]:
    """Returns whether the game is in Redis, and each seat's list of refused moves there."""
    has_head, *lists = store.call(*_READ([head_key(game), *(attempts_key(game, seat) for seat in seats)]))
    return bool(has_head), lists


def readable(entries: Iterable[bytes]) -> list[Attempt]:
    """Parses stored refused moves. An unreadable one is left out, so that it stops no backup."""
    return list(filter(None, map(_read, entries)))


def joined_attempts(archived: list[bytes], seats: Sequence[int], in_redis: list[list[bytes]]) -> list[list[bytes]]:
    """Returns each seat's latest refused moves from both stores, which may hold some of the same."""
    whose = [(attempt["seat"], line) for line in archived if (attempt := _read(line))]
    earlier = ([line for owner, line in whose if owner == seat] for seat in seats)
    return [
        [*old, *(Counter(new) - Counter(old)).elements()][-MAX_FOR_A_SEAT:]
        for old, new in zip(earlier, in_redis, strict=True)
    ]


def _read(entry: bytes) -> Attempt | None:
    try:
        fields = orjson.loads(entry)
        return cast(Attempt, fields) if all(isinstance(fields[name], kind) for name, kind in _FIELDS.items()) else None
    except (ValueError, TypeError, KeyError):
        return None
