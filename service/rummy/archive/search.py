"""The archive's part of a list of games. Every query walks an index, from where the last page ended."""

from collections.abc import Sequence
from itertools import starmap
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select, tuple_

from rummy.archive.archive import ArchivedLog
from rummy.archive.copies import column_text, game_is_ours
from rummy.archive.database import Database
from rummy.archive.tables import games, seats
from rummy.listing.index import Summary
from rummy.listing.rows import Row, row_of, unpacked_row
from rummy.listing.search import ENDED, Cursor, Search, Window
from rummy.proofs.keyring import Keyring
from rummy.rules.games import VARIANTS
from rummy.store.games import read_game

# A prefix with more matches than this is found by going through the games, and not by sorting its matches.
MAX_SORTED = 2000
# Added to a prefix, this sorts at or after every reference that starts with that prefix.
_LAST_ENDING = chr(0x10FFFF) * 128


class ArchivedGames:
    def __init__(self, log: ArchivedLog, database: Database) -> None:
        self._log, self._database = log, database

    def page(self, app: str, search: Search, window: Window) -> list[Cursor]:
        """Returns a page that includes every game that matches. The caller checks each against its row."""
        if search.reference is not None:
            return self._sorted(app, games.c.reference == column_text(search.reference), window)
        if search.player is not None:
            is_theirs = (seats.c.app == app) & (seats.c.player == column_text(search.player))
            return self._page(select(seats.c.created_at, seats.c.game).where(is_theirs), window)

        query = select(games.c.created_at, games.c.id).where(games.c.app == app)
        if search.reference_prefix:
            prefix = column_text(search.reference_prefix)
            starts = (games.c.reference >= prefix) & (games.c.reference <= prefix + _LAST_ENDING)
            matches = select(games.c.reference).where(games.c.app == app, starts).order_by(games.c.reference)
            if not self._database.rows(matches.offset(MAX_SORTED).limit(1)):
                return self._sorted(app, starts, window)
            query = query.where(func.substr(games.c.reference, 1, len(prefix)) == prefix)
        statuses = [status for status in ENDED if status in search.statuses]
        if search.variant and "finished" in statuses:
            query = query.where(games.c.variant == search.variant)
        elif len(statuses) == 1:
            query = query.where(games.c.status == statuses[0])
        return self._page(query, window)

    def ended(self, app: str, window: Window) -> list[Cursor]:
        return self._page(select(games.c.ended_at, games.c.id).where(games.c.app == app), window)

    def one_for_each_bot(self, app: str) -> list[str]:
        """Returns, for each id that a bot has ended an unstacked game under, one such game."""
        query = select(func.max(seats.c.game)).join_from(seats, games, seats.c.game == games.c.id)
        query = query.where(seats.c.app == app, seats.c.bot.is_not(None), ~games.c.stacked).group_by(seats.c.player)
        return [game for (game,) in self._database.rows(query)]

    def summaries(
        self, keyring: Keyring, app: str, ids: Sequence[str], *, with_contradicted: bool = False
    ) -> dict[str, Summary]:
        """Reads each game's row. An amended game's log is read instead, since its row may be from before that."""
        found, amended = {}, self._log.ledger.amended(app, ids)
        for stored in self._database.rows(select(games).where(games.c.id.in_(ids))):
            is_sound = stored.id not in amended and game_is_ours(stored._mapping, keyring)
            if is_sound and (row := _upgraded(unpacked_row(stored.summary))):
                found[stored.id] = Summary(stored.app, row, stored.events)
                continue
            game = read_game(self._log, keyring, stored.id)
            is_contradicted = game and game.damage and game.damage.contradicts_ledger
            if game and game.state.created_at and (with_contradicted or not is_contradicted):
                found[stored.id] = Summary(game.state.app, row_of(game.state), game.state.version)
            elif game and with_contradicted and game_is_ours(stored._mapping, keyring):  # its log is gone
                found[stored.id] = Summary(stored.app, unpacked_row(stored.summary), stored.events)
        return found

    def _sorted(self, app: str, has_reference: ColumnElement[bool], window: Window) -> list[Cursor]:
        # `+ 0` stops the database from using the index by time, which would walk all of the app's games.
        return self._page(select(games.c.created_at + 0, games.c.id).where(games.c.app == app, has_reference), window)

    def _page(self, query: Select[Any], window: Window) -> list[Cursor]:
        """Runs a query that selects a time and an id, for one page."""
        time, id = sort_key = list(query.selected_columns)
        query = query.where(time.between(*window.times))
        if window.after:
            both, after = tuple_(time, id), tuple_(*window.after)
            query = query.where(both < after if window.newest_first else both > after)
        order = [column.desc() for column in sort_key] if window.newest_first else sort_key
        return list(starmap(Cursor, self._database.rows(query.order_by(*order).limit(window.size))))


def _upgraded(row: Row) -> Row | None:
    """Adds the fields that release 1.1 left out of a row's result. Returns None if only the log can supply them."""
    result = row["result"]
    if result is None or result.get("settle_by"):
        return row
    if row["incidents"]["rulings"] and any(standing["bot"] for standing in result["standings"]):
        return None  # A ruling may have made that bot a stand-in.
    result["variant"], result["reference"] = row["variant"], row["reference"]
    result["settle_by"], counts = VARIANTS[row["variant"]].settle_by, result["status"] == "finished"
    for standing in result["standings"]:
        standing["entries"], standing["stand_in"] = int(counts), False
        standing["shares"] = int(counts and standing["seat"] in row["winners"])
    return row
