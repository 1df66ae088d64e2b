"""Removes derived data that no log accounts for."""

import re
from collections.abc import Iterator

import orjson

from rummy.rules.state import Player, State
from rummy.store import due, keyspace
from rummy.store.log import EventLog
from rummy.store.projections import index
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Script, Write
from rummy.store.scan import listed_without_log

_CLEAR_COUNTS = Script("clear_counts")
_COUNTS = ("tally:", "leads:")
_INDEXES = keyspace.in_shard("?", "index:*")
_DUE = [due.due_key(kind, shard) for kind in (due.PLAY, due.TALLIES, due.WEBHOOKS) for shard in keyspace.SHARDS]


def clear_counts(store: Store) -> None:
    """Tallies and leads are sums, so they cannot be mended, only counted again."""
    app_in = re.compile(r"\{app:([\w.-]+)\}")
    found = (app_in.search(key) for name in _COUNTS for key in store.scan(keyspace.of_app("*", f"{name}*")))
    for app in {match[1] for match in found if match}:
        prefixes = [keyspace.of_app(app, name) for name in _COUNTS]
        store.call(*_CLEAR_COUNTS(prefixes[:1], [keyspace.of_app(app, "*"), *prefixes]))


def clear_wrong_types(store: Store) -> None:
    """A key of the wrong type would refuse every write."""
    for key in _sorted_sets(store):
        if store.call("TYPE", key) not in (b"zset", b"none"):
            store.call("UNLINK", key)


def clear_vanished(log: EventLog) -> Iterator[str]:
    """Removes the summary of each game that has neither a log nor a head, and gives its id."""
    for id in listed_without_log(log):
        if log.write_if_unmoved(id, b"", [Write("DEL", [index.summary_key(id)])]):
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
    yield from _DUE


def _clear_page(log: EventLog, key: str, members: list[bytes]) -> int:
    names = {member: member.decode(errors="replace") for member in members}
    ids = [id for id in names.values() if keyspace.is_game_id(id) and key.startswith(keyspace.in_shard(id[0], ""))]
    removed: int = sum(log.store.batch([("ZREM", key, member) for member in members if names[member] not in ids]))
    # Heads first: a move between the two reads then changes the head, and nothing is removed.
    heads = log.stored_heads(ids)
    summaries = log.store.batch([("MGET", index.summary_key(id)) for id in ids])
    for id, head, [summary] in zip(ids, heads, summaries, strict=True):
        if not _belongs(key, id, head, summary):
            removed += log.write_if_unmoved(id, head, [Write("ZREM", [key], [id])])
    return removed


def _belongs(key: str, id: str, head: bytes, summary: bytes | None) -> bool:
    if key in _DUE:
        return bool(head or summary)
    try:
        fields = orjson.loads(summary or b"")
        players = tuple(Player(each["seat"], each["id"], None, 0, True) for each in fields.pop("players"))
        known = {name: fields[name] for name in ("app", "variant", "status", "reference", "created_at", "ended_at")}
        writes = index.index_writes(id, State(players=players, **known), is_new=True)
    except (ValueError, LookupError, TypeError, AttributeError):
        return False
    return any(write.name == "ZADD" and key in write.keys for write in writes)
