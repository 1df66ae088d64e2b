"""Removes derived data that no log accounts for."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from rummy.archive.inventory import listed_without_log
from rummy.ledger.entering import LEDGER
from rummy.listing import index
from rummy.listing.summaries import Summary, read_summaries
from rummy.store import due, keyspace
from rummy.store.due import DueSet
from rummy.store.log import EventLog
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Write

_INDEXES = keyspace.in_shard("?", "index:*")
_DUE_BY_APP = keyspace.in_shard("?", "due:*:app:*")
_DUE = [DueSet(kind, shard).key for kind in (due.PLAY, due.TALLIES, due.WEBHOOKS, LEDGER) for shard in keyspace.SHARDS]


def clear_wrong_types(store: Store) -> None:
    """A key of the wrong type would refuse every write."""
    for key in _sorted_sets(store):
        if store.call("TYPE", key) not in (b"zset", b"none"):
            store.call("UNLINK", key)


def clear_vanished(log: EventLog) -> Iterator[str]:
    """Removes the summary of each game that has neither a log nor a head, and gives its id."""
    for id in listed_without_log(log):
        if log.write_if_unmoved(id, b"", [index.summary_removal(id)]):
            yield id


def clear_stale_entries(log: EventLog) -> int:
    """Run once the summaries are right. Gives the number of entries removed from indexes and due work."""
    store, removed = log.store, 0
    for key in _sorted_sets(store):
        cursor = None
        while cursor != b"0":
            cursor, page = store.call("ZSCAN", key, cursor or 0, "COUNT", 500)
            removed += _clear_page(log, key, page[::2])
    return removed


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
    # Heads first: a move between the two reads then changes the head, and nothing is removed.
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
