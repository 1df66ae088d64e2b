"""Checks a file's games against its manifest and earlier ones."""

import sqlite3
from collections.abc import Iterator

from rummy.rules.table.events import ENDINGS
from rummy.text import counted
from rummy.verify.bundles import Bundle
from rummy.verify.listings import check_heads, may_have_missed
from rummy.verify.manifest import Manifest, Period
from rummy.verify.report import Check, Problem

_TABLES = """
    CREATE TABLE earlier (game TEXT, seq INTEGER, hash TEXT, ended_at TEXT, since TEXT, until TEXT, list INTEGER);
    CREATE TABLE unlisted (game TEXT PRIMARY KEY, ended_at TEXT, made_at TEXT);
    CREATE INDEX earlier_by_game ON earlier (game, seq);
"""


class ManifestCheck:
    """Give it the earlier manifests, then the file's games, and then ask for `problems`. It checks no signature."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._db.executescript(_TABLES)
        self._earlier: list[Manifest] = []

    def add_earlier(self, earlier: Manifest) -> None:
        rows = ((*entry, *earlier.period, len(self._earlier)) for entry in earlier.entries())
        self._db.executemany("INSERT INTO earlier VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self._earlier.append(earlier)

    def add_game(self, bundle: Bundle, is_valid: bool) -> list[Check]:
        """Checks it against any earlier manifest that lists it."""
        if is_valid and self._earlier:
            self._note_if_unlisted(bundle)
        query = "SELECT seq, hash FROM earlier WHERE game = ? AND seq IS NOT NULL ORDER BY seq"
        heads = self._db.execute(query, (bundle["game"],)).fetchall()
        return check_heads("manifest", bundle, heads, "an earlier manifest")

    def problems(self, manifest: Manifest | None) -> Iterator[Problem]:
        for game, copies in self._db.execute("SELECT game, copies FROM in_file WHERE copies > 1"):
            yield Problem(f"Game {game} is in the file {copies} times.")
        if manifest:
            yield from map(Problem, self._differences_from(manifest))
        yield from self._lost_since_earlier(manifest.period if manifest else None)
        in_flight = 0
        for game, at, made_at in self._db.execute("SELECT game, ended_at, made_at FROM unlisted"):
            if may_have_missed(made_at, at):
                in_flight += 1
            else:
                yield Problem(f"Game {game} ended at {at}, but is missing from an earlier manifest made at {made_at}.")
        if in_flight:
            late = f"{counted(in_flight, 'game')} that ended only seconds before it was made"
            yield Problem(f"Missing from an earlier manifest: {late}.", is_fault=False)

    def _note_if_unlisted(self, bundle: Bundle) -> None:
        game, events = bundle["game"], bundle["events"]
        app = next(event["data"]["app"] for event in events if event["type"] == "game_created")
        ended_at = next((event["at"] for event in events if event["type"] in ENDINGS), None)
        listed_in = {number for (number,) in self._db.execute("SELECT list FROM earlier WHERE game = ?", (game,))}
        lacking = [
            earlier.made_at
            for number, earlier in enumerate(self._earlier)
            if ended_at and number not in listed_in and earlier.should_list(app, ended_at)
        ]
        if lacking:
            self._db.execute("INSERT OR IGNORE INTO unlisted VALUES (?, ?, ?)", (game, ended_at, max(lacking)))

    def _differences_from(self, manifest: Manifest) -> Iterator[str]:
        for entry in manifest.entries():
            row = self._db.execute("SELECT hash FROM in_file WHERE game = ?", (entry.game,)).fetchone()
            self._db.execute("UPDATE in_file SET listed = 1 WHERE game = ?", (entry.game,))
            if row is None:
                yield f"Game {entry.game} is in the manifest but missing from the file."
            elif row[0] not in (None, entry.hash):
                yield f"Game {entry.game} does not have the head that the manifest lists for it."
        for (game,) in self._db.execute("SELECT game FROM in_file WHERE NOT listed"):
            yield f"Game {game} is in the file but missing from the manifest."

    def _lost_since_earlier(self, period: Period | None) -> Iterator[Problem]:
        out_of_scope = 0
        query = "SELECT game, max(ended_at), since, until FROM earlier WHERE game NOT IN (SELECT game FROM in_file)"
        for game, ended_at, since, until in self._db.execute(query + " GROUP BY game"):
            if period and (period.holds(ended_at) if ended_at else period.covers(Period(since, until))):
                yield Problem(f"Game {game} is in an earlier manifest but missing from the file.")
            else:
                out_of_scope += 1
        if out_of_scope:
            games = f"{counted(out_of_scope, 'game')} of an earlier manifest that this file does not cover"
            yield Problem(f"Not looked for: {games}.", is_fault=False)
