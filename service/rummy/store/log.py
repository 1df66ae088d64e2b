"""The event log: one Redis stream for each game, under a signed head. Only this module knows their keys."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from rummy.rules.events import Event
from rummy.store import keyspace
from rummy.store.entries import pack_event, unpack_head
from rummy.store.game import Game
from rummy.store.redis.connection import Argument, RedisCommand, Store, StoreUnavailable
from rummy.store.redis.scripts import Script, Write, with_writes

_APPEND = Script("append")
_READ = Script("read")
_CONFIRM = Script("confirm")
_IF_UNMOVED = Script("if_unmoved")
_LAST_SEQ = Script("last_seq")
_SET_ASIDE = Script("set_aside")


class LogPage(NamedTuple):
    """Part of a log and its head, as they stood at one moment. Nothing in it has been checked."""

    stored_head: bytes
    length: int  # of the whole log
    entries: list[bytes]
    archived: bool = False
    fault: str | None = None  # what is wrong with the rows that the archive keeps beside the log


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


class EventLog:
    def __init__(self, store: Store) -> None:
        self.store = store

    def read(self, game: str, after: int = 0, limit: int | None = None) -> LogPage:
        """The entries after that seq. A game that does not exist has an empty head and no entries."""
        if not after and limit is None and (page := self._read_without_script(game)):
            return page
        return LogPage(*self.store.call(*_read_command(game, after, limit)))

    def read_all(self, positions: Sequence[tuple[str, int]]) -> list[LogPage | Exception]:
        """As `read` for each game and seq, in one round trip."""
        replies = self.store.try_batch([_read_command(game, after, None) for game, after in positions])
        return [reply if isinstance(reply, Exception) else LogPage(*reply) for reply in replies]

    def append(self, append: Append) -> AppendResult:
        return AppendResult(self.store.call(*_append_command(append)))

    def append_all(self, appends: Sequence[Append]) -> list[AppendResult | Exception]:
        """In one round trip. Each succeeds or fails alone."""
        replies = self.store.try_batch([_append_command(append) for append in appends])
        return [reply if isinstance(reply, Exception) else AppendResult(reply) for reply in replies]

    def await_replicas(self, game: str, event: Event, replicas: int) -> None:
        # The primary may have changed since the append, so the wait counts only on a server that has the event.
        keys = [_log_key(game), keyspace.in_shard(game[0], "confirmations")]
        if not self.store.call_and_replicate(_CONFIRM(keys, [event["seq"], bytes.fromhex(event["hash"])]), replicas):
            raise StoreUnavailable("Redis failed over before its replicas had the move")

    def write_if_unmoved(self, game: str, stored_head: bytes, writes: Iterable[Write]) -> bool:
        """For what was derived from a log, and must not undo a move made since. False if the head has changed."""
        return bool(self.store.call(*_IF_UNMOVED(*with_writes([_head_key(game)], [stored_head], writes))))

    def stored_heads(self, games: Sequence[str]) -> list[bytes]:
        """Empty for a game that has none."""
        # Unlike GET, MGET takes a key of the wrong type for a missing one.
        return [head or b"" for [head] in self.store.batch([("MGET", _head_key(game)) for game in games])]

    def highest_seq(self, game: str) -> int:
        """The highest that the log has ever held, even if that entry has since been deleted."""
        return int(self.store.call(*_LAST_SEQ([_log_key(game)])))

    def set_aside(self, game: Game, now: int) -> bool:
        """Renames a damaged log and its head. False if the head has changed since the game was read."""
        aside = [keyspace.of_game(game.id, f"set-aside:{now}:{name}") for name in ("log", "head")]
        return bool(self.store.call(*_SET_ASIDE([_log_key(game.id), _head_key(game.id), *aside], [game.stored_head])))

    def game_ids(self) -> Iterator[str]:
        """Every game that has a log, found without the indexes. An id may come twice."""
        return keyspace.game_ids_in(self.store.scan(keyspace.of_any_game("log")))

    def ids_with_head(self) -> Iterator[str]:
        return keyspace.game_ids_in(self.store.scan(keyspace.of_any_game("head")))

    def missing(self, games: Sequence[str]) -> list[str]:
        """Those of the games that have no log."""
        found = self.store.batch([("EXISTS", _log_key(game)) for game in games])
        return [game for game, has_log in zip(games, found, strict=True) if not has_log]

    def _read_without_script(self, game: str) -> LogPage | None:
        """A script is slow on a long log. None if the log does not fit its head, as when it grew between the reads."""
        stored_head, found = self.store.try_batch([("GET", _head_key(game)), ("XRANGE", _log_key(game), "-", "+")])
        for reply in (stored_head, found):
            if isinstance(reply, StoreUnavailable):
                raise reply
        if not (isinstance(stored_head, bytes) and isinstance(found, list) and found):
            return None
        head, last_id = unpack_head(game, stored_head), found[-1][0]
        if head is None or head["seq"] != len(found) or last_id != b"%d-0" % len(found):
            return None
        return LogPage(stored_head, len(found), [fields[1] for _, fields in found])


def _read_command(game: str, after: int, limit: int | None) -> RedisCommand:
    return _READ([_log_key(game), _head_key(game)], [after + 1] if limit is None else [after + 1, "COUNT", limit])


def _append_command(append: Append) -> RedisCommand:
    before, after, writes, unless_exists = append
    absent = [unless_exists] if unless_exists else []
    args: list[Argument] = [after.id, before.stored_head, before.state.version, after.stored_head, len(absent)]
    args += [len(after.events), *map(pack_event, after.events)]
    return _APPEND(*with_writes([_log_key(after.id), _head_key(after.id), *absent], args, writes))


def _log_key(game: str) -> str:
    return keyspace.of_game(game, "log")


def _head_key(game: str) -> str:
    return keyspace.of_game(game, "head")
