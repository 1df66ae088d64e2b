"""Recreates what is derived from each game's log, and removes what no log accounts for.

Every step is safe to repeat, and safe while games are played.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import chain

from rummy.archive.archive import ArchivedLog
from rummy.archive.inventory import listed_without_log
from rummy.ledger.enter_game import LEDGER
from rummy.listing import index
from rummy.listing.index import Summary, read_summaries
from rummy.proofs.keyring import Keyring
from rummy.store import due, keyspace
from rummy.store.due import DueSet
from rummy.store.game import Game
from rummy.store.games import read_game
from rummy.store.log import EventLog
from rummy.store.log_check import caught_up
from rummy.store.redis.connection import Store, StoreUnavailable
from rummy.store.redis.scripts import Write
from rummy.webhooks.messages import read_cursor

_MAX_ATTEMPTS = 200
_INDEXES = keyspace.in_shard("?", "index:*")
_DUE_BY_APP = keyspace.in_shard("?", "due:*:app:*")
_DUE = [each.key for kind in (due.WEBHOOKS, LEDGER) for each in DueSet.in_every_shard(kind)]


def derive(log: EventLog, keyring: Keyring, id: str, now: int) -> Game | None:
    """Writes the game's summary, indexes and due work, unless it is damaged or not in Redis. Returns the game."""
    game = read_game(log, keyring, id)
    for _ in range(_MAX_ATTEMPTS):
        if game is None or game.archived or game.damage:
            return game
        if log.write_if_unmoved(id, game.stored_head, _derived_writes(log.store, game, now)):
            return game
        game = _read_again(log, keyring, game)
    raise StoreUnavailable(f"Game {id} moves too fast to be rebuilt")


def clear_wrong_types(store: Store) -> None:
    """Deletes each index or due set that is not a sorted set, since it would refuse every write."""
    for key in chain([due.TALLIED_APPS.key], _sorted_sets(store)):
        if store.call("TYPE", key) not in (b"zset", b"none"):
            store.call("UNLINK", key)


def clear_vanished(log: ArchivedLog) -> Iterator[str]:
    """Removes the summary of each game that has neither a log nor a head, and yields its id."""
    for id in listed_without_log(log):
        if log.write_if_unmoved(id, b"", [index.summary_removal(id)]):
            yield id


def clear_stale_entries(log: EventLog) -> int:
    """Removes the entries of indexes and due sets that the summaries do not call for. Returns how many there were."""
    pages = ((key, page) for key in _sorted_sets(log.store) for page in log.store.pages("ZSCAN", key))
    return sum(_clear_page(log, key, [*page]) for key, page in pages)


def _derived_writes(store: Store, game: Game, now: int) -> list[Write]:
    writes = index.index_writes(game) + due.play_writes(game, now) + due.archive_writes(game)
    # With no cursor there is no telling what was sent, and a whole history must not go out again.
    if 0 < read_cursor(store, game.id) < game.state.version:
        writes.append(DueSet.of_game(due.WEBHOOKS, game.id).add(game.id, now, "NX"))
    return writes


def _read_again(log: EventLog, keyring: Keyring, game: Game) -> Game | None:
    """Reads only the new events, so as to keep pace with a table of bots."""
    later = caught_up(game, log.read(game.id, after=game.state.version), keyring)
    if later is None or later is game:
        return read_game(log, keyring, game.id)
    later.events = [*game.events, *later.events]
    return later


def _sorted_sets(store: Store) -> Iterator[str]:
    yield from store.scan(_INDEXES)
    yield from store.scan(_DUE_BY_APP)
    yield from _DUE


def _clear_page(log: EventLog, key: str, members: list[bytes]) -> int:
    # Every member ends with its game's id.
    names = {member: member[-24:].decode(errors="replace") for member in members}
    ids = {
        member: id
        for member, id in names.items()
        if keyspace.is_game_id(id) and key.startswith(keyspace.in_shard(id[0], ""))
    }
    removed: int = sum(log.store.batch([("ZREM", key, member) for member in members if member not in ids]))
    # Heads are read before summaries, so a move made in between changes the head and stops the removal.
    heads = log.stored_heads([*ids.values()])
    summaries = read_summaries(log, [*ids.values()])
    for (member, id), head, summary in zip(ids.items(), heads, summaries, strict=True):
        if not _belongs(key, member, id, head, summary):
            removed += log.write_if_unmoved(id, head, [Write("ZREM", [key], [member])])
    return removed


def _belongs(key: str, member: bytes, id: str, head: bytes, summary: Summary | None) -> bool:
    if not fnmatchcase(key, _INDEXES):
        return member == id.encode() and bool(head or summary)
    try:
        entries = index.entries(id, summary.app, summary.row) if summary else set()
    except (ValueError, LookupError, TypeError, AttributeError):
        return False
    return any(entry.key == key and entry.member.encode() == member for entry in entries)
