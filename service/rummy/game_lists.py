"""Lists of games, across the shards of Redis and the archive.

A game is in the archive before it leaves Redis, and stays there if it comes back. So Redis is always read first: then
a game that moves meanwhile is seen at least once, and it sorts the same in both.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, TypeAlias

from rummy.archive.archive import ArchivedLog
from rummy.listing.index import REFERENCES, Summary, index_key, named, read_summaries
from rummy.listing.rows import Row
from rummy.listing.search import Cursor, Search, Window
from rummy.pacing import paced
from rummy.proofs.keyring import Keyring
from rummy.rules.table.state import STATUSES
from rummy.store import keyspace
from rummy.store.redis.connection import Argument, Store
from rummy.store.redis.scripts import Script

if TYPE_CHECKING:
    from rummy.archive.search import ArchivedGames

_MAX_BATCHES = 10
_BATCH = 200
_PAGE = Script("page")
# A prefix that one game in this many has is found sooner by going through the games than through its matches.
_COMMON = 10

# A time and a game, as Redis gives them. Most are not on the page, and need never be made into cursors.
_Entry: TypeAlias = tuple[float, bytes]


class ListedGame(Row):
    id: str


def find_games(
    log: ArchivedLog, keyring: Keyring, app: str, search: Search, after: Cursor | None, limit: int
) -> tuple[list[ListedGame], Cursor | None]:
    """Returns a page, newest first, and where the next one starts. A rare mix of filters may give a short page."""
    indexes = _indexes_for(log.store, app, search)
    found: list[tuple[Cursor, ListedGame]] = []
    for attempt in range(_MAX_BATCHES):
        window = Window(search.since, search.until, after, max(limit + 1, _BATCH if attempt else 0))
        cursors = _page(log, app, search, indexes, window)
        for cursor, summary in paced(zip(cursors, _summaries(log, keyring, app, search, cursors), strict=True)):
            if summary and summary.app == app and search.matches(summary.row):
                found.append((cursor, {"id": cursor.game, **summary.row}))
            if len(found) > limit:
                return [game for _, game in found[:limit]], found[limit - 1][0]
        if len(cursors) < window.size:
            return [game for _, game in found], None
        after = cursors[-1]
    return [game for _, game in found], after


def every_match(log: ArchivedLog, keyring: Keyring, app: str, search: Search) -> Iterator[ListedGame]:
    """Yields the games of every page, newest first, in constant memory."""
    games, after = find_games(log, keyring, app, search, None, _BATCH)
    yield from games
    while after:
        games, after = find_games(log, keyring, app, search, after, _BATCH)
        yield from games


def ended_games(log: ArchivedLog, app: str, since: int | None, until: int | None) -> Iterator[str]:
    """Yields the games that ended in the period, oldest first and by id among equals, in constant memory."""
    window = Window(since, until, None, _BATCH, newest_first=False)
    while True:
        cursors = _page_in_redis(log.store, app, ["ended"], window)
        if archived := _archived_games(log):
            cursors = window.first_of(cursors, archived.ended(app, window))
        if not cursors:
            return
        yield from (cursor.game for cursor in cursors)
        window = window._replace(after=cursors[-1])


def archived_games_of_bots(log: ArchivedLog, keyring: Keyring, app: str) -> Iterator[Row]:
    """Yields the row of an archived game for each bot's id."""
    if archived := _archived_games(log):
        ids = archived.one_for_each_bot(app)
        for start in range(0, len(ids), _BATCH):
            found = archived.summaries(keyring, app, ids[start : start + _BATCH])
            yield from (summary.row for summary in found.values() if summary.app == app)


def _archived_games(log: ArchivedLog) -> "ArchivedGames | None":
    """Returns the archive's games, or None until a game has been archived."""
    database = log.archive.in_use()
    if database is None:
        return None
    # SQLAlchemy is slow to import, and many processes never need it.
    from rummy.archive.search import ArchivedGames

    return ArchivedGames(log, database)


def _page(log: ArchivedLog, app: str, search: Search, indexes: list[str], window: Window) -> list[Cursor]:
    if indexes == [REFERENCES] and search.reference_prefix:
        cursors = _page_with_prefix(log.store, app, search.reference_prefix, window)
    else:
        cursors = _page_in_redis(log.store, app, indexes, window)
    archived = None if search.only_live else _archived_games(log)
    return window.first_of(cursors, archived.page(app, search, window)) if archived else cursors


def _summaries(
    log: ArchivedLog, keyring: Keyring, app: str, search: Search, cursors: Sequence[Cursor]
) -> list[Summary | None]:
    ids = [cursor.game for cursor in cursors]
    found = dict(zip(ids, read_summaries(log, ids), strict=True))
    missing = [id for id in ids if found[id] is None]
    ended = [id for id, summary in found.items() if summary and summary.row.get("ended_at")]
    found |= dict.fromkeys(log.ledger.purged(app, ended))  # which wait for a worker to remove them
    if missing and not search.only_live and (archived := _archived_games(log)):
        found |= archived.summaries(keyring, app, missing, with_contradicted=search.with_contradicted)
    return [found[id] for id in ids]


def _indexes_for(store: Store, app: str, search: Search) -> list[str]:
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


def _page_in_redis(store: Store, app: str, indexes: Sequence[str], window: Window) -> list[Cursor]:
    """Returns a page of the indexes. Each shard has its own, and they are merged here."""

    def read(shards: Sequence[str], each: int) -> dict[str, list[list[_Entry]]]:
        args: list[Argument] = [*window.times, int(window.newest_first), each, *(window.after or Cursor(-1, ""))]
        replies = store.batch([_PAGE([index_key(shard, app, name) for name in indexes], args) for shard in shards])
        return {shard: list(map(_entries, reply)) for shard, reply in zip(shards, replies, strict=True)}

    # Games spread evenly, so each shard is asked for little more than its share, and for more only if all of that fits.
    share = 2 * window.size // len(keyspace.SHARDS) + 4
    found = read(keyspace.SHARDS, share)
    page = window.first_of(*chain(*found.values()))
    full = [shard for shard, parts in found.items() if any(len(part) == share and part[-1] in page for part in parts)]
    if full:
        page = window.first_of(*chain(*(found | read(full, window.size)).values()))
    return [Cursor(int(time), game.decode(errors="replace")) for time, game in page]


def _page_with_prefix(store: Store, app: str, prefix: str, window: Window) -> list[Cursor]:
    """Returns a page of the games whose reference has the prefix. It reads every match, since they are not in order."""
    bounds, (earliest, latest) = _starting_with(prefix), window.times
    replies = store.batch([("ZRANGEBYLEX", index_key(shard, app, REFERENCES), *bounds) for shard in keyspace.SHARDS])
    tails = (member.rpartition(b"\0")[2].decode(errors="replace") for member in chain(*replies))
    cursors = (Cursor(int(tail[:15]), tail[15:]) for tail in tails if tail[:15].isdecimal())
    end = min(window.after or Cursor(latest + 1, ""), Cursor(latest + 1, ""))
    return window.first_of([cursor for cursor in cursors if Cursor(earliest, "") <= cursor < end])


def _starting_with(prefix: str) -> tuple[bytes, bytes]:
    return b"[" + prefix.encode(), b"(" + prefix.encode() + b"\xff"


def _size(store: Store, app: str, command: str, indexes: Sequence[str], *args: Argument) -> int:
    keys = [index_key(shard, app, name) for shard in keyspace.SHARDS for name in indexes]
    return int(sum(store.batch([(command, key, *args) for key in keys])))


def _entries(reply: list[bytes]) -> list[_Entry]:
    return list(zip(map(float, reply[1::2]), reply[::2], strict=True))
