"""Reads a page of places from the indexes in Redis. Each shard has its own, and they are merged here."""

from collections.abc import Sequence
from itertools import chain
from typing import TypeAlias

from rummy.listing.index import REFERENCES, index_key, named
from rummy.listing.search import Place, Search, Window
from rummy.rules.table.state import STATUSES
from rummy.store import keyspace
from rummy.store.redis.connection import Argument, Store
from rummy.store.redis.scripts import Script

_PAGE = Script("page")
# A prefix that one game in this many has is found sooner by going through the games than through its matches.
_COMMON = 10

# A time and a game, as Redis gives them. Most are not on the page, and need never be made into places.
_Entry: TypeAlias = tuple[float, bytes]


def indexes_for(store: Store, app: str, search: Search) -> list[str]:
    """Returns the narrowest indexes that together hold every game that matches."""
    if search.reference is not None:
        return [named("reference", search.reference)]
    if search.waiting_on is not None:
        return [named("waiting_on", search.waiting_on)]
    if search.player is not None:
        return [named("live" if search.only_live else "player", search.player)]

    statuses = search.statuses
    if len(statuses) < len(STATUSES) and not ("finished" in statuses and search.variant):
        names = [f"status:{status}" for status in statuses]
    else:
        names = [f"variant:{search.variant}" if search.variant else "all"]
    if search.reference_prefix:
        matches = _size(store, app, "ZLEXCOUNT", [REFERENCES], *_starting_with(search.reference_prefix))
        if matches * _COMMON < _size(store, app, "ZCARD", names):
            return [REFERENCES]
    return names


def places_in(store: Store, app: str, indexes: Sequence[str], window: Window) -> list[Place]:
    def read(shards: Sequence[str], each: int) -> dict[str, list[list[_Entry]]]:
        args: list[Argument] = [*window.times, int(window.newest_first), each, *(window.after or Place(-1, ""))]
        replies = store.batch([_PAGE([index_key(shard, app, name) for name in indexes], args) for shard in shards])
        return {shard: list(map(_entries, reply)) for shard, reply in zip(shards, replies, strict=True)}

    # Games spread evenly, so each shard is asked for little more than its share, and for more only if all of that fits.
    share = 2 * window.size // len(keyspace.SHARDS) + 4
    found = read(keyspace.SHARDS, share)
    page = window.first_of(*chain(*found.values()))
    full = [shard for shard, parts in found.items() if any(len(part) == share and part[-1] in page for part in parts)]
    if full:
        page = window.first_of(*chain(*(found | read(full, window.size)).values()))
    return [Place(int(time), game.decode(errors="replace")) for time, game in page]


def places_with_prefix(store: Store, app: str, prefix: str, window: Window) -> list[Place]:
    """Returns a page of the games whose reference has the prefix. It reads every match, since they are not in order."""
    bounds, (earliest, latest) = _starting_with(prefix), window.times
    replies = store.batch([("ZRANGEBYLEX", index_key(shard, app, REFERENCES), *bounds) for shard in keyspace.SHARDS])
    tails = (member.rpartition(b"\0")[2].decode(errors="replace") for member in chain(*replies))
    places = (Place(int(tail[:15]), tail[15:]) for tail in tails if tail[:15].isdecimal())
    end = min(window.after or Place(latest + 1, ""), Place(latest + 1, ""))
    return window.first_of([place for place in places if Place(earliest, "") <= place < end])


def _starting_with(prefix: str) -> tuple[bytes, bytes]:
    return b"[" + prefix.encode(), b"(" + prefix.encode() + b"\xff"


def _size(store: Store, app: str, command: str, indexes: Sequence[str], *args: Argument) -> int:
    keys = [index_key(shard, app, name) for shard in keyspace.SHARDS for name in indexes]
    return int(sum(store.batch([(command, key, *args) for key in keys])))


def _entries(reply: list[bytes]) -> list[_Entry]:
    return list(zip(map(float, reply[1::2]), reply[::2], strict=True))
