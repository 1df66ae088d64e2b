"""Lists of games, across Redis and the archive.

A game is in the archive before it leaves Redis, and stays there if it comes back. So Redis is always read first: then
a game that moves meanwhile is seen at least once, and it has the same place in both.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rummy.archive.archive import ArchivedLog
from rummy.listing.index import REFERENCES
from rummy.listing.paging import indexes_for, places_in, places_with_prefix
from rummy.listing.rows import Row
from rummy.listing.search import Place, Search, Window
from rummy.listing.summaries import Summary, read_summaries
from rummy.pacing import paced
from rummy.proofs.keyring import Keyring

if TYPE_CHECKING:
    from rummy.archive.search import ArchivedGames

_MAX_BATCHES = 10
_BATCH = 200


class ListedGame(Row):
    id: str


def find_games(
    log: ArchivedLog, keyring: Keyring, app: str, search: Search, after: Place | None, limit: int
) -> tuple[list[ListedGame], Place | None]:
    """Returns a page, newest first, and where the next one starts. A rare mix of filters may give a short page."""
    indexes = indexes_for(log.store, app, search)
    found: list[tuple[Place, ListedGame]] = []
    for attempt in range(_MAX_BATCHES):
        window = Window(search.since, search.until, after, max(limit + 1, _BATCH if attempt else 0))
        places = _places(log, app, search, indexes, window)
        for place, summary in paced(zip(places, _summaries(log, keyring, search, places), strict=True)):
            if summary and summary.app == app and search.matches(summary.row):
                found.append((place, {"id": place.game, **summary.row}))
            if len(found) > limit:
                return [game for _, game in found[:limit]], found[limit - 1][0]
        if len(places) < window.size:
            return [game for _, game in found], None
        after = places[-1]
    return [game for _, game in found], after


def ended_games(log: ArchivedLog, app: str, since: int | None, until: int | None) -> Iterator[str]:
    """Yields the games that ended in the period, oldest first and by id among equals, in constant memory."""
    window = Window(since, until, None, _BATCH, newest_first=False)
    while True:
        places = places_in(log.store, app, ["ended"], window)
        if archived := archived_games(log):
            places = window.first_of(places, archived.ended(app, window))
        if not places:
            return
        yield from (place.game for place in places)
        window = window._replace(after=places[-1])


def archived_games(log: ArchivedLog) -> "ArchivedGames | None":
    """Returns the archive's games, or None until a game has been archived."""
    database = log.archive.in_use()
    if database is None:
        return None
    # SQLAlchemy is slow to import, and many processes never need it.
    from rummy.archive.search import ArchivedGames

    return ArchivedGames(log, database)


def _places(log: ArchivedLog, app: str, search: Search, indexes: list[str], window: Window) -> list[Place]:
    if indexes == [REFERENCES] and search.reference_prefix:
        places = places_with_prefix(log.store, app, search.reference_prefix, window)
    else:
        places = places_in(log.store, app, indexes, window)
    archived = None if search.only_live else archived_games(log)
    return window.first_of(places, archived.places(app, search, window)) if archived else places


def _summaries(log: ArchivedLog, keyring: Keyring, search: Search, places: Sequence[Place]) -> list[Summary | None]:
    ids = [place.game for place in places]
    found = dict(zip(ids, read_summaries(log, ids), strict=True))
    missing = [id for id in ids if found[id] is None]
    if missing and not search.only_live and (archived := archived_games(log)):
        found |= archived.summaries(keyring, missing)
    return [found[id] for id in ids]
