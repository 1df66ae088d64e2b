"""Counts each ended game exactly once in its app's tallies and leads, wherever the game is kept.

What a game added is its *contribution*, and counting it again applies only the difference. The contribution is recorded
with the tallies, as a *mark*, so that both change in one step. An archived game keeps no mark: to be in the archive is
to have been counted as it stands. On its way there or back, a *note* beside its log says so. A mark overrides a note.

A rebuild empties the tallies and recounts the archive in order of id. Until it has passed a game, that game's note
means nothing, and its mark must stay.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import orjson

from rummy.reports.signs import can_show_signs, find_chances
from rummy.rules.table.state import State
from rummy.stats import leads, tallies
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.log import head_key, only_if
from rummy.store.redis.connection import Store, StoreUnavailable
from rummy.store.redis.scripts import Script, Write, with_writes

ANY_NOTE = keyspace.of_any_game("counted")

_COUNT = Script("count")
_MAX_ATTEMPTS = 50


class Contribution(NamedTuple):
    version: int = 0
    counts: Sequence[dict[str, int]] = ()  # by seat
    has_signs: bool = False

    @classmethod
    def of(cls, state: State) -> "Contribution":
        return cls(state.version, tallies.counts_by_seat(state), can_show_signs(state))


class Record(NamedTuple):
    """How one game stands in its app's counts."""

    app: str
    game: str
    rebuild: bytes
    # Every change raises the revision of the game's bucket. A game cannot have its own, as it may leave nothing behind.
    revision: bytes
    counted: Contribution | None  # None if it was counted as its log will read once that has been restored
    in_redis: bool
    awaits_recount: bool

    def write(self, store: Store, writes: Sequence[Write]) -> bool:
        """False if the record may be out of date, or if a condition at the start of `writes` fails."""
        key, bucket = counting_key(self.app), _bucket(self.game)
        conditions = [only_if(self.rebuild, "HGET", key, "rebuild"), only_if(self.revision, "HGET", key, bucket)]
        writes = [*conditions, *writes, Write("HINCRBY", [key], [bucket, 1])]
        return bool(store.call(*_COUNT(*with_writes([], [], writes))))


def count_game(store: Store, game: Game, rebuild: str | None = None) -> None:
    """Safe to repeat. Only a rebuild that is walking the archive gives its id, and counts a game that is not in Redis.

    `game` has all its events if it can show signs, or is void.
    """
    if game.damage or not tallies.is_counted(game.state):
        return
    app, new, chances = game.state.app, Contribution.of(game.state), cache(lambda: find_chances(game.events))
    for record in records(store, app, game.id, rebuild):
        old, writes = record.counted or new, []
        if not record.in_redis and not rebuild:
            return
        changes = old.version <= new.version and record.counted != new
        changes_signs = changes and old.has_signs != new.has_signs
        if changes_signs:
            writes += leads.change_writes(store, game, chances(), 1 if new.has_signs else -1)
        if changes:
            writes += tallies.change_writes(game.state, old.counts, new.counts) + mark_writes(app, game.id, new)
        if rebuild:
            writes += [] if record.in_redis or old.version > new.version else unmark_writes(app, game.id)
            writes.append(Write("HSET", [counting_key(app)], ["recounted_to", game.id]))
        if not writes or record.write(store, writes):
            if changes_signs:
                leads.rescore(store, app, chances())
            return


def records(store: Store, app: str, game: str, rebuild: str | None = None) -> Iterator[Record]:
    """The game's record, read afresh each time that the caller's write does not go through."""
    for _ in range(_MAX_ATTEMPTS):
        record = _read_record(store, app, game)
        if rebuild and record.rebuild != rebuild.encode():
            raise StoreUnavailable("Another rebuild has begun, and will do the counting. Let it finish")
        yield record
    raise StoreUnavailable("Too many writers want this app's tallies at once")


def mark_writes(app: str, game: str, counted: Contribution) -> list[Write]:
    return [
        Write("HSET", [_marks_key(app)], [game, orjson.dumps({"version": counted.version, "counts": counted.counts})]),
        Write("SADD" if counted.has_signs else "SREM", [_signs_key(app)], [game]),
    ]


def unmark_writes(app: str, game: str) -> list[Write]:
    return [Write("HDEL", [_marks_key(app)], [game]), Write("SREM", [_signs_key(app)], [game])]


def note_writes(game: Game) -> list[Write]:
    note = orjson.dumps({"app": game.state.app, "counted": [*Contribution.of(game.state)]})
    return [Write("SET", [note_key(game.id)], [note])] if tallies.is_counted(game.state) else []


def damaged_note_writes(game: str) -> list[Write]:
    return [Write("SET", [note_key(game)], [orjson.dumps({"counted": None})])]


def note_key(game: str) -> str:
    return keyspace.of_game(game, "counted")


def counting_key(app: str) -> str:
    return keyspace.of_app(app, "counting")


def _read_record(store: Store, app: str, game: str) -> Record:
    # The revision first, so that it covers all that is read after it.
    rebuild, revision, recounted_to = store.call("HMGET", counting_key(app), "rebuild", _bucket(game), "recounted_to")
    mark, has_signs, (head, note) = store.batch(
        [
            ("HGET", _marks_key(app), game),
            ("SISMEMBER", _signs_key(app), game),
            ("MGET", head_key(game), note_key(game)),
        ]
    )
    awaits_recount = recounted_to is not None and game.encode() > recounted_to
    if note and not mark and not awaits_recount:
        noted = orjson.loads(note)["counted"]
        counted = Contribution(*noted) if noted else None
    else:
        counted = Contribution(**orjson.loads(mark or b"{}"), has_signs=bool(has_signs))
    return Record(app, game, rebuild or b"", revision or b"", counted, head is not None, awaits_recount)


def _bucket(game: str) -> str:
    return game[-2:]


def _marks_key(app: str) -> str:
    return keyspace.of_app(app, "tally:games")


def _signs_key(app: str) -> str:
    return keyspace.of_app(app, "leads:games")
