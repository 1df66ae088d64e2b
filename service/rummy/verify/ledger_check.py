"""Checks a file's games against the entries of the ledger and of players' proofs."""

import sqlite3
from collections.abc import Iterable, Iterator

from rummy.proofs.outcomes import outcomes
from rummy.rules.table.evolve import replay
from rummy.rules.table.times import read_time
from rummy.text import counted
from rummy.verify.bundles import Bundle
from rummy.verify.findings import Finding
from rummy.verify.ledger_files import Download, LedgerEntry, Proof
from rummy.verify.ledger_history import History
from rummy.verify.listings import check_heads, may_have_missed
from rummy.verify.manifest import Manifest
from rummy.verify.report import Check, Problem

_LEDGER, _PROOF = "the ledger", "a proof"
_CHECK_OF = {_LEDGER: "ledger", _PROOF: "proofs"}
_TABLES = """
    CREATE TABLE entries (
        game TEXT, source TEXT, position INTEGER, type TEXT, seq INTEGER, hash TEXT, at TEXT, app TEXT,
        PRIMARY KEY (game, source, position, hash)
    ) WITHOUT ROWID;
    CREATE TABLE unentered (game TEXT, seq INTEGER, type TEXT, at TEXT);
"""
_OUT_OF_ORDER = """
    SELECT game, min(position) FROM (
        SELECT *, lag(type) OVER own AS last_type, lag(seq) OVER own AS last_seq, lag(at) OVER own AS last_at
        FROM entries WHERE source = ? WINDOW own AS (PARTITION BY game ORDER BY position)
    )
    WHERE seq <= last_seq OR at < last_at
        OR type != CASE WHEN last_type IS NULL THEN 'created' WHEN last_type = 'created' THEN 'ended' ELSE 'amended' END
    GROUP BY game
"""
_ABSENT = "game NOT IN (SELECT game FROM in_file)"
# A worker enters an event some time after it, and a ledger does not say when it was signed.
_MAX_DELAY_MS = 3_600_000


class LedgerCheck:
    """Give it the proofs, the download and then the file's games, and then ask for `problems`."""

    def __init__(self, db: sqlite3.Connection, history: History) -> None:
        self.history, self._db = history, db
        self._db.executescript(_TABLES)
        self._other_apps: set[str] = set()
        self._empty_proofs = 0

    def add_proof(self, proof: Proof) -> None:
        self._empty_proofs += not proof.entries
        self._insert(self.history.proved(proof), _PROOF, proof.note.checkpoint.app)

    def add_download(self, download: Download) -> None:
        self._insert(self.history.follow(download), _LEDGER, download.note.checkpoint.app)
        if not self.history.ledger:
            self._db.execute("DELETE FROM entries WHERE source = ?", (_LEDGER,))

    def _insert(self, entries: Iterable[LedgerEntry], source: str, app: str) -> None:
        insert = "INSERT OR IGNORE INTO entries VALUES (:game, :source, :position, :type, :seq, :hash, :at, :app)"
        self._db.executemany(insert, ({**entry, "source": source, "app": app} for entry in entries))

    def add_game(self, bundle: Bundle) -> list[Check]:
        """The game must be valid. Entries past the end of its log are left for `problems`, which knows its date."""
        game, events, ledger = bundle["game"], bundle["events"], self.history.ledger
        query = "SELECT source, seq, hash, type, at FROM entries WHERE game = ? AND seq <= ? ORDER BY seq"
        rows = self._db.execute(query, (game, len(events))).fetchall()
        if not rows and not ledger:
            return []
        state = replay(events)
        due = {(leaf["seq"], leaf["type"], leaf["at"]) for leaf, _ in outcomes(game, events, state)}
        if ledger and state.app != ledger.app:
            self._other_apps.add(state.app)
        elif ledger:
            lacking = due - {(seq, type, at) for source, seq, _, type, at in rows if source == _LEDGER}
            self._db.executemany("INSERT INTO unentered VALUES (?, ?, ?, ?)", [(game, *each) for each in lacking])
        checks = []
        for source, name in _CHECK_OF.items():
            entries = [row[1:] for row in rows if row[0] == source]
            found = check_heads(name, bundle, [(seq, hash) for seq, hash, _, _ in entries], source)
            false = next((seq for seq, _, type, at in entries if (seq, type, at) not in due), None)
            if false and found[0].result == "passed":
                found = [Check(name, "failed", f"Event {false} has a false type or time in {source}.", false)]
            checks += found
        return checks

    def problems(self, manifest: Manifest | None) -> Iterator[Problem]:
        """With no manifest there is no period, so no game is missed."""
        yield from map(Problem, self.history.faults)
        if self._empty_proofs:
            yield Problem("A proof has no entry: its game was not yet in the ledger. Fetch it again.", is_fault=False)
        if ledger := self.history.ledger:
            for app in sorted((self._other_apps | {manifest.app} if manifest else self._other_apps) - {ledger.app}):
                yield Problem(f"The ledger is of app {ledger.app}, and the evidence is of app {app}.")
        elif manifest:
            for (app,) in self._db.execute("SELECT DISTINCT app FROM entries WHERE app != ?", (manifest.app,)):
                yield Problem(f"A proof is of app {app}, and the evidence is of app {manifest.app}.")
        for game, position in self._db.execute(_OUT_OF_ORDER, (_LEDGER,)):
            yield Problem(f"Entry {position:,} of the ledger is a repeat, or is out of order, for game {game}.")
        yield from self._unentered()
        yield from self._past_the_log(manifest)
        if manifest:
            yield from self._missing(manifest)

    def unused_proofs(self) -> Iterator[str]:
        """The games that have a proof and are not in the file."""
        query = f"SELECT DISTINCT game FROM entries WHERE source = ? AND {_ABSENT}"
        return (game for (game,) in self._db.execute(query, (_PROOF,)))

    def left_open(self, manifest: Manifest | None) -> Iterator[tuple[str, Finding]]:
        """The games that were begun by the period's end, and were open when its file was made or are so still."""
        query = f"""
            SELECT game, min(at) FROM entries WHERE source = :source AND type != 'amended' AND {_ABSENT}
            GROUP BY game HAVING count(*) = 1 OR (min(at) < :made_at AND max(at) > :made_at) ORDER BY min(position)
        """
        made_at, ends_at = (manifest.made_at, manifest.ends_at()) if manifest else (None, None)
        for game, created_at in self._db.execute(query, {"source": _LEDGER, "made_at": made_at}):
            if not ends_at or created_at < ends_at:
                yield game, Finding("open", f"It was created at {created_at}, and had not ended.")

    def amended(self, manifest: Manifest | None) -> Iterator[tuple[str, Finding]]:
        """The period's rulings on games that ended before it. An audit of their own period may have come too soon."""
        query = f"""
            SELECT game, max(seq), at FROM entries WHERE source = ? AND type = 'amended' AND {_ABSENT}
            AND coalesce(at >= ?, TRUE) AND coalesce(at < ?, TRUE) GROUP BY game ORDER BY at
        """
        for game, seq, at in self._db.execute(query, (_LEDGER, *(manifest.period if manifest else (None, None)))):
            yield game, Finding("changed_result", f"Event {seq} amended it at {at}. Verify it on its own to see how.")

    def why_absent(self, game: str, manifest: Manifest) -> str | None:
        """The ledger's good reason for a period to lack the game, if it has one."""
        query = "SELECT type, at FROM entries WHERE game = ? AND source = ? AND app = ?"
        times = dict(self._db.execute(query, (game, _LEDGER, manifest.app)))
        if not times or ("ended" in times and manifest.should_list(manifest.app, times["ended"])):
            return None
        return f"it ended at {times['ended']}" if "ended" in times else "it had not ended"

    def _unentered(self) -> Iterator[Problem]:
        (newest,) = self._db.execute("SELECT max(at) FROM entries WHERE source = ?", (_LEDGER,)).fetchone()
        for game, seq, type, at in self._db.execute("SELECT * FROM unentered ORDER BY at, game, seq"):
            lacks = f"Game {game} was {type} at {at}, but the ledger has no entry for that (event {seq})"
            if newest and read_time(newest) - read_time(at) > _MAX_DELAY_MS:
                yield Problem(f"{lacks}, though it goes on to {newest}.")
            else:
                yield Problem(f"{lacks}. It may not have been entered yet: download the ledger again.", is_fault=False)

    def _past_the_log(self, manifest: Manifest | None) -> Iterator[Problem]:
        query = """
            SELECT game, source, min(entries.seq), at, in_file.seq FROM in_file JOIN entries USING (game)
            WHERE entries.seq > in_file.seq GROUP BY game
        """
        for game, source, seq, at, last in self._db.execute(query):
            differs = f"Game {game} has another head: its log stops at event {last}, and {source} has event {seq}"
            if manifest and not may_have_missed(manifest.made_at, at):
                yield Problem(f"{differs}, from before the evidence was fetched.")
            else:
                yield Problem(f"{differs}, of {at}. Fetch the evidence again.", is_fault=not manifest)

    def _missing(self, manifest: Manifest) -> Iterator[Problem]:
        query = f"SELECT game, source, app, at FROM entries WHERE type = 'ended' AND {_ABSENT} GROUP BY game, at"
        ends_at, later = manifest.ends_at(), 0
        for game, source, app, at in self._db.execute(query):
            if manifest.should_list(app, at):
                missing = f"Game {game} is in {source}, as ended at {at}, but missing from the period's evidence."
                if may_have_missed(manifest.made_at, at):
                    yield Problem(f"{missing} That was only seconds before it was fetched.", is_fault=False)
                else:
                    yield Problem(missing)
            elif app == manifest.app and manifest.period.holds(at) and at <= ends_at:
                later += 1
        if later:
            lacks = f"The file lacks {counted(later, 'game')} that ended in its period, but after its manifest's date"
            yield Problem(f"{lacks} of {manifest.made_at}. Fetch it again once the period is over.", is_fault=False)
