"""The event log: one Redis stream for each game, under a signed head. Only this module knows their keys.

A game that Redis does not have is read from the archive. Everything else here is about Redis alone.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from enum import Enum
from typing import NamedTuple, Protocol

from rummy.pacing import give_way
from rummy.rules.table.events import Event
from rummy.store import keyspace
from rummy.store.entries import pack_event, unpack_head
from rummy.store.game import Damage, Game
from rummy.store.redis.connection import Argument, OpenBatch, RedisCommand, Store, StoreUnavailable
from rummy.store.redis.scripts import Script, Write, with_writes

_APPEND = Script("append")
_READ = Script("read")
_CONFIRM = Script("confirm")
_IF_UNMOVED = Script("if_unmoved")
_LAST_SEQ = Script("last_seq")
_SET_ASIDE = Script("set_aside")

_ENTRIES_IN_A_PART = 250  # Redis does nothing else while it reads one


class LogPage(NamedTuple):
    """Part of a log and its head, as they stood at one moment. Nothing in it has been checked."""

    stored_head: bytes
    length: int  # of the whole log
    entries: list[bytes]
    archived: bool = False
    fault: str | None = None  # what is wrong with the rows that the archive keeps beside the log

    @property
    def exists(self) -> bool:
        return bool(self.stored_head or self.length)


class Append(NamedTuple):
    """Adds `after.events` to a log that is still `before`, and makes the projections' writes in the same step."""

    before: Game
    after: Game
    writes: Sequence[Write]
    unless_exists: str | None = None  # the key of an idempotency record


class AppendResult(Enum):
    APPENDED = 1
    CONFLICT = 0  # the log has moved on, or the idempotency record exists
    TRUNCATED = -1  # events were deleted from the log's end


class Appends(OpenBatch):
    def append(self, append: Append) -> None:
        self.add(_append_command(append))

    def results(self) -> list[AppendResult | Exception]:
        return [reply if isinstance(reply, Exception) else AppendResult(reply) for reply in self.replies()]


class ArchiveReader(Protocol):
    """Where a game is read from if Redis does not have it."""

    def page(self, game: str, after: int, limit: int | None) -> LogPage | None: ...
    def attempts(self, game: str) -> list[bytes]: ...
    def app_of(self, game: str) -> str | None: ...


class LedgerReader(Protocol):
    """What shows that a log has lost events, or that a game has been lost or purged."""

    def damage_to(self, game: Game) -> Damage | None: ...
    def purged(self, app: str, games: Sequence[str]) -> set[str]: ...
    def app_of(self, game: str) -> str | None: ...


class EventLog:
    def __init__(self, store: Store, archive: ArchiveReader | None = None, ledger: LedgerReader | None = None) -> None:
        self.store, self.archive, self.ledger = store, archive, ledger

    def read(self, game: str, after: int = 0, limit: int | None = None) -> LogPage:
        """Reads the entries after that seq. A game that does not exist has an empty head and no entries."""
        page = self.read_in_redis(game, after, limit)
        return page if page.exists else self._read_archived(game, after, limit)

    def read_in_redis(self, game: str, after: int = 0, limit: int | None = None) -> LogPage:
        if not after and limit is None and (page := self._read_without_script(game)):
            return page
        return LogPage(*self.store.call(*_read_command(game, after, limit)))

    def read_all(self, positions: Sequence[tuple[str, int]]) -> list[LogPage | Exception]:
        """As `read` for each game and seq, in one round trip."""
        replies = self.store.try_batch([_read_command(game, after, None) for game, after in positions])
        pages: list[LogPage | Exception] = []
        for (game, after), reply in zip(positions, replies, strict=True):
            page = reply if isinstance(reply, Exception) else LogPage(*reply)
            try:
                pages.append(page if isinstance(page, Exception) or page.exists else self._read_archived(game, after))
            except StoreUnavailable as outage:
                pages.append(outage)
        return pages

    def entries_after(self, game: str, after: int, through: int) -> Iterator[bytes]:
        """Yields entries with no head. They are read a part at a time, so a caller's pauses spare Redis too."""
        for start in range(after, through, _ENTRIES_IN_A_PART):
            [part] = self.entries_between([(game, start + 1, min(start + _ENTRIES_IN_A_PART, through))])
            if not part:  # the game may be in the archive
                yield from self.read(game, start, limit=through - start).entries
                return
            yield from part

    def entries_between(self, spans: Sequence[tuple[str, int, int]]) -> list[list[bytes]]:
        """Reads what Redis has of each game from the first seq through the last, with no head."""
        replies = self.store.try_batch([("XRANGE", _log_key(game), first, last) for game, first, last in spans])
        for reply in replies:
            if isinstance(reply, StoreUnavailable):
                raise reply
        return [[fields[1] for _, fields in reply] if isinstance(reply, list) else [] for reply in replies]

    def append(self, append: Append) -> AppendResult:
        return AppendResult(self.store.call(*_append_command(append)))

    def appending(self) -> "closing[Appends]":
        """Opens a batch of appends, which share one round trip. Each succeeds or fails alone."""
        return closing(Appends(self.store))

    def await_replicas(self, game: str, event: Event, replicas: int) -> None:
        # The primary may have changed since the append, so the wait counts only on a server that has the event.
        keys, hash = [_log_key(game), keyspace.in_shard(game[0], "confirmations")], bytes.fromhex(event["hash"])
        if not self.store.call_and_replicate(_CONFIRM(keys, [event["seq"], hash]), replicas):
            page = self.read(game, event["seq"] - 1, limit=1)
            if not (page.archived and page.entries and page.entries[0].startswith(hash)):
                raise StoreUnavailable("Redis failed over before its replicas had the move")

    def write_if_unmoved(self, game: str, stored_head: bytes, writes: Iterable[Write]) -> bool:
        """Writes what was derived from a log, or returns False if its head has changed since."""
        return bool(self.store.call(*_IF_UNMOVED(*with_writes([head_key(game)], [stored_head], writes))))

    def remove(self, game: Game, writes: Sequence[Write]) -> bool:
        """Deletes the log and makes the writes in one step. False if Redis's log has changed, or a condition fails."""
        unlink = Write("UNLINK", [_log_key(game.id), head_key(game.id)])
        return self.write_if_unmoved(game.id, b"" if game.archived else game.stored_head, [*writes, unlink])

    def erase(self, games: Mapping[str, Sequence[Write]]) -> None:
        """Deletes each game's log, whatever it holds, and makes that game's writes in the same step."""
        commands = []
        for game, writes in games.items():
            unlink = Write("UNLINK", [_log_key(game), head_key(game)])
            commands.append(_IF_UNMOVED(*with_writes([keyspace.of_game(game, "never-set")], [b""], [*writes, unlink])))
        self.store.batch(commands)

    def put_back(self, game: str, page: LogPage, conditions: Sequence[Write], writes: Sequence[Write]) -> bool:
        """Stores a whole log as it is. False if Redis has the game, or a condition fails."""
        entries = (Write("XADD", [_log_key(game)], [f"{n}-0", "e", entry]) for n, entry in enumerate(page.entries, 1))
        head = Write("SET", [head_key(game)], [page.stored_head])
        return self.write_if_unmoved(game, b"", [*conditions, *entries, head, *writes])

    def replace_head(self, game: Game, stored_head: bytes) -> bool:
        """Stores another head for the same events. False if the log has moved on since the game was read."""
        return self.write_if_unmoved(game.id, game.stored_head, [Write("SET", [head_key(game.id)], [stored_head])])

    def stored_heads(self, games: Sequence[str]) -> list[bytes]:
        """Returns each game's head in Redis, which is empty if it has none."""
        # Unlike GET, MGET takes a key of the wrong type for a missing one.
        return [head or b"" for [head] in self.store.batch([("MGET", head_key(game)) for game in games])]

    def highest_seq(self, game: str) -> int:
        """Returns the highest seq that the log has ever held, even if that entry has since been deleted."""
        return int(self.store.call(*_LAST_SEQ([_log_key(game)])))

    def set_aside(self, game: Game, now: int) -> bool:
        """Renames a damaged log and its head. False if the head has changed since the game was read."""
        aside = [keyspace.of_game(game.id, f"set-aside:{now}:{name}") for name in ("log", "head")]
        return bool(self.store.call(*_SET_ASIDE([_log_key(game.id), head_key(game.id), *aside], [game.stored_head])))

    def game_ids(self) -> Iterator[str]:
        """Yields every game that has a log, found without the indexes. An id may come twice."""
        return keyspace.game_ids_in(self.store.scan(keyspace.of_any_game("log")))

    def ids_with_head(self) -> Iterator[str]:
        return keyspace.game_ids_in(self.store.scan(keyspace.of_any_game("head")))

    def missing(self, games: Sequence[str]) -> list[str]:
        """Returns the games that have no log in Redis."""
        found = self.store.batch([("EXISTS", _log_key(game)) for game in games])
        return [game for game, has_log in zip(games, found, strict=True) if not has_log]

    def _read_archived(self, game: str, after: int, limit: int | None = None) -> LogPage:
        page = self.archive.page(game, after, limit) if self.archive else None
        # `rummy archive --restore` may just have moved the game back to Redis and ended the use of the archive.
        return page or self.read_in_redis(game, after, limit)

    def _read_without_script(self, game: str) -> LogPage | None:
        """Reads a whole log in parts, since a script is slow on a long one. None if it changed between them."""
        entries: list[bytes] = []
        while True:
            # Parts overlap by one entry, which shows that the log was not replaced between them.
            part = ("XRANGE", _log_key(game), len(entries), "+", "COUNT", _ENTRIES_IN_A_PART)
            stored_head, found = self.store.try_batch([("GET", head_key(game)), part])
            for reply in (stored_head, found):
                if isinstance(reply, StoreUnavailable):
                    raise reply
            if not (isinstance(stored_head, bytes) and isinstance(found, list) and found):
                return None
            if entries and entries.pop() != found[0][1][1]:
                return None
            entries += [fields[1] for _, fields in found]
            if found[-1][0] != b"%d-0" % len(entries):
                return None
            if len(found) < _ENTRIES_IN_A_PART:
                head = unpack_head(game, stored_head)
                return LogPage(stored_head, len(entries), entries) if head and head["seq"] == len(entries) else None
            give_way()


def only_if(expected: bytes | int, command: str, key: str, *args: Argument) -> Write:
    """Makes a condition for `write_if_unmoved`, which must come before the writes. A reply of nil counts as empty."""
    return Write("only_if", [key], [expected, command, *args])


def _read_command(game: str, after: int, limit: int | None) -> RedisCommand:
    return _READ([_log_key(game), head_key(game)], [after + 1] if limit is None else [after + 1, "COUNT", limit])


def _append_command(append: Append) -> RedisCommand:
    before, after, writes, unless_exists = append
    absent = [unless_exists] if unless_exists else []
    args: list[Argument] = [after.id, before.stored_head, before.state.version, after.stored_head, len(absent)]
    args += [len(after.events), *map(pack_event, after.events)]
    return _APPEND(*with_writes([_log_key(after.id), head_key(after.id), *absent], args, writes))


def _log_key(game: str) -> str:
    return keyspace.of_game(game, "log")


def head_key(game: str) -> str:
    return keyspace.of_game(game, "head")
