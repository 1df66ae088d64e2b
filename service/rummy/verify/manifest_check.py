"""Checks a file's games against its manifest and earlier ones. The lists are on disk, so memory does not grow."""

import sqlite3
from collections.abc import Iterator

from rummy.rules.events import ENDINGS
from rummy.rules.times import read_time
from rummy.verify.bundles import Bundle
from rummy.verify.integrity import find_mismatch
from rummy.verify.manifest import Manifest, Period
from rummy.verify.report import Check

_TABLES = """
    CREATE TABLE in_file (game TEXT PRIMARY KEY, hash TEXT, copies INTEGER, listed INTEGER);
    CREATE TABLE earlier (game TEXT, seq INTEGER, hash TEXT, ended_at TEXT, since TEXT, until TEXT, list INTEGER);
    CREATE TABLE unlisted (game TEXT PRIMARY KEY, ended_at TEXT, made_at TEXT);
    CREATE INDEX earlier_by_game ON earlier (game, seq);
"""
# A game that ended this shortly before a manifest was begun may have been on its way to Redis.
_IN_FLIGHT_MS = 5000


class ManifestCheck:
    """Give it the earlier manifests, then the file's games, and then ask for `faults`. It checks no signature."""

    def __init__(self) -> None:
        # With no name, SQLite uses a temporary file and a fixed cache.
        self._db = sqlite3.connect("")
        self._db.executescript(_TABLES)
        self._earlier: list[Manifest] = []
        self.out_of_scope = 0  # games of earlier manifests that the file was not meant to hold
        self.in_flight = 0  # games that an earlier manifest lacks, but that ended only just before it was made

    def close(self) -> None:
        self._db.close()

    def add_earlier(self, earlier: Manifest) -> None:
        rows = ((*entry, *earlier.period, len(self._earlier)) for entry in earlier.entries())
        self._db.executemany("INSERT INTO earlier VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self._earlier.append(earlier)

    def add_game(self, bundle: Bundle, hash: str | None) -> Check | None:
        """`hash` is the head's, if the game is valid. Checks it against any earlier manifest that lists it."""
        game = bundle["game"]
        self._db.execute(
            "INSERT INTO in_file VALUES (?, ?, 1, 0) ON CONFLICT (game) DO UPDATE SET copies = copies + 1", (game, hash)
        )
        if hash and self._earlier:
            self._note_if_unlisted(bundle)
        query = "SELECT seq, hash FROM earlier WHERE game = ? AND seq IS NOT NULL ORDER BY seq"
        heads = self._db.execute(query, (game,)).fetchall()
        for seq, listed in heads:
            # A later ruling may have made the log longer, but it must still pass through that head.
            if found := find_mismatch(bundle["events"], seq, listed, "an earlier manifest"):
                return Check("manifest", "failed", *found)
        return Check("manifest", "passed", "The log agrees with the earlier manifest.") if heads else None

    def faults(self, manifest: Manifest | None) -> Iterator[str]:
        for game, copies in self._db.execute("SELECT game, copies FROM in_file WHERE copies > 1"):
            yield f"Game {game} is in the file {copies} times."
        if manifest:
            yield from self._differences_from(manifest)
        yield from self._lost_since_earlier(manifest.period if manifest else None)
        for game, ended_at, made_at in self._db.execute("SELECT game, ended_at, made_at FROM unlisted"):
            if read_time(made_at) - read_time(ended_at) < _IN_FLIGHT_MS:
                self.in_flight += 1
            else:
                yield f"Game {game} ended at {ended_at}, but is missing from an earlier manifest made at {made_at}."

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

    def _lost_since_earlier(self, period: Period | None) -> Iterator[str]:
        query = "SELECT game, max(ended_at), since, until FROM earlier WHERE game NOT IN (SELECT game FROM in_file)"
        for game, ended_at, since, until in self._db.execute(query + " GROUP BY game"):
            if period and (period.holds(ended_at) if ended_at else period.covers(Period(since, until))):
                yield f"Game {game} is in an earlier manifest but missing from the file."
            else:
                self.out_of_scope += 1
