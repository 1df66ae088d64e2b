"""Reads a downloaded ledger, checkpoints and proofs, and checks them against each other and a file's games."""

import json
import os
import re
import sqlite3
from base64 import b64decode
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, cast

from rummy.proofs.ledger import (
    ENTRY_TYPES,
    LEDGER_FORMAT,
    LEDGER_KIND,
    Checkpoint,
    Leaf,
    NotACheckpoint,
    Note,
    hash_entry,
    outcomes,
    read_note,
)
from rummy.proofs.merkle import Frontier, is_included
from rummy.rules.decider import replay
from rummy.rules.table.events import Json
from rummy.rules.table.times import read_time
from rummy.text import counted
from rummy.verify.bundles import Bundle, is_problem, require_format, what_is
from rummy.verify.documents import NAME, SEQ, TEXT, TIME, Field, Unreadable, opened, read_documents, require_fields
from rummy.verify.manifest import Manifest, check_heads, may_have_missed
from rummy.verify.report import Check, Finding, Problem

MAX_CHECKPOINT_BYTES = 2**24

_TYPE = Field(lambda value: value in ENTRY_TYPES, f"one of {', '.join(ENTRY_TYPES)}")
_ENTRY_FIELDS = {"position": SEQ, "type": _TYPE, "game": NAME, "seq": SEQ, "hash": NAME, "at": TIME}
_LIST = Field(lambda value: isinstance(value, list), "a list")


class LedgerEntry(Leaf):
    position: int


class Download(NamedTuple):
    note: Note
    entries: Iterator[LedgerEntry]  # read from the file as they are asked for


class Proof(NamedTuple):
    note: Note
    entries: list[tuple[LedgerEntry, list[bytes]]]  # each with its siblings


def read_download(path: str | os.PathLike[str]) -> Download:
    documents = read_documents(path)
    if (header := next(documents, {})).get("kind") != LEDGER_KIND:
        raise Unreadable(f"This is {what_is(header)}, not a ledger. Save GET /v1/ledger/download.")
    require_format(header, LEDGER_FORMAT)
    note = _note_in(header, "The ledger's first line")
    return Download(note, _entries(documents, note.checkpoint.size))


def _entries(documents: Iterator[Json], size: int) -> Iterator[LedgerEntry]:
    count = last = 0
    for count, document in enumerate(documents, 1):
        if is_problem(document):
            raise Unreadable(f"The ledger stops after {count - 1:,} of its entries, at {what_is(document)}.")
        if document.get("kind") == LEDGER_KIND:
            raise Unreadable("The file has two ledgers. Give the newer with --ledger and the other with --checkpoint.")
        entry = _read_entry(document, f"Entry {count:,} of the ledger")
        last = entry["position"]
        yield entry
    # A file with a gap further up was edited rather than cut off, which is for the verdict to say.
    if count == last < size:
        raise Unreadable(f"The ledger is cut off after {count:,} of its {size:,} entries. Fetch or copy it again.")


def read_checkpoints(path: str | os.PathLike[str]) -> list[Note]:
    """Returns the checkpoints in a file, which may also be an earlier download or a proof. They are unchecked."""
    with opened(path) as file:
        raw = file.read(MAX_CHECKPOINT_BYTES + 1)
    # Only a note's dash is outside ASCII, and it is not signed.
    text = raw.decode(json.detect_encoding(raw), "replace").replace("\ufeff", "").strip()
    if text.startswith("{"):
        if "checkpoint" not in (document := next(read_documents(path))):
            raise Unreadable(f"This is {what_is(document)}, not a checkpoint. Save GET /v1/ledger/checkpoint.")
        return [_note_in(document, "The file")]
    if not text:
        raise Unreadable("The file is empty.")
    if len(raw) > MAX_CHECKPOINT_BYTES:
        raise Unreadable(f"A file of checkpoints may have at most {MAX_CHECKPOINT_BYTES:,} bytes.")
    return [_read_note(note) for note in re.split(r"[\r\n](?=rummy/)", text)]


def read_proofs(path: str | os.PathLike[str]) -> list[Proof]:
    proofs = []
    for document in read_documents(path):
        if "kind" in document or "checkpoint" not in document:
            raise Unreadable(f"This is {what_is(document)}, not a proof. Save GET /v1/games/ID/proof.")
        entries = require_fields(document, "The proof", {"entries": _LIST})["entries"]
        read = [(_read_entry(entry, "An entry of the proof"), _siblings(entry)) for entry in entries]
        proofs.append(Proof(_note_in(document, "The proof"), read))
    if not proofs:
        raise Unreadable("The file holds no proof. Save GET /v1/games/ID/proof.")
    return proofs


def _read_entry(value: object, subject: str) -> LedgerEntry:
    return cast(LedgerEntry, require_fields(value, subject, _ENTRY_FIELDS))


def _siblings(entry: Json) -> list[bytes]:
    nodes = require_fields(entry, "An entry of the proof", {"proof": _LIST})["proof"]
    try:
        return [b64decode(node, validate=True) for node in nodes]
    except (TypeError, ValueError):
        raise Unreadable("An entry of the proof has a wrong `proof`: it must list hashes in base64.") from None


def _note_in(document: Json, subject: str) -> Note:
    return _read_note(require_fields(document, subject, {"checkpoint": TEXT})["checkpoint"])


def _read_note(text: str) -> Note:
    try:
        return read_note(text)
    except NotACheckpoint as error:
        raise Unreadable(str(error)) from None


_UNSIGNED = "is not signed by any of the keys given, so it proves nothing"


class History:
    """Checks that a ledger is the one that was signed, and goes on from every checkpoint that was kept.

    Add the checkpoints and proofs, and then `follow` the download.
    """

    def __init__(self, public_keys: Collection[bytes]) -> None:
        self.faults: list[str] = []
        self.forgeries: list[str] = []  # kept checkpoints and proofs that did not come from the service
        self.ledger: Checkpoint | None = None  # the download's, once its entries are known to be the signed ones
        self.agreed = 0  # the kept checkpoints that the ledger goes on from
        self._public_keys = public_keys
        self._kept: dict[tuple[str, int], set[bytes]] = {}  # the roots, by app and size

    def add_checkpoint(self, note: Note, subject: str = "A checkpoint") -> bool:
        """Keeps a checkpoint if it is genuine, and says whether it is."""
        app, size, root = note.checkpoint
        if not note.is_signed_by(self._public_keys):
            self.forgeries.append(f"{subject} of size {size:,} {_UNSIGNED}.")
            return False
        roots = self._kept.setdefault((app, size), set())
        if roots and root not in roots:
            self.faults.append(f"The service signed two histories: two checkpoints of size {size:,} differ.")
        roots.add(root)
        return True

    def proved(self, proof: Proof) -> Sequence[LedgerEntry]:
        """Returns the proof's entries, or none if the proof is false."""
        if not self.add_checkpoint(proof.note, "A proof's checkpoint"):
            return ()
        _, size, root = proof.note.checkpoint
        for entry, siblings in proof.entries:
            if not is_included(hash_entry(entry), entry["position"] - 1, size, siblings, root):
                self.forgeries.append(f"The proof for game {entry['game']} is false: it does not give its root.")
                return ()
        return [entry for entry, _ in proof.entries]

    def follow(self, download: Download) -> Iterator[LedgerEntry]:
        """Yields the download's entries as it checks them. They are true only if `ledger` is set by the end."""
        signed, tree, misplaced = download.note.checkpoint, Frontier(), None
        roots = {0: tree.root()}
        for entry in download.entries:
            tree.append(hash_entry(entry))
            if (signed.app, tree.size) in self._kept:
                roots[tree.size] = tree.root()
            if entry["position"] != tree.size and not misplaced:
                misplaced = f"entry {entry['position']:,} stands in the place of entry {tree.size:,}"
            yield entry
        if not download.note.is_signed_by(self._public_keys):
            self.faults.append(f"The ledger {_UNSIGNED}.")
        elif misplaced or (tree.size, tree.root()) != (signed.size, signed.root):
            how = misplaced or "its entries do not give its checkpoint's root"
            self.faults.append(f"The ledger was changed after it was signed: {how}.")
        else:
            self.ledger = signed
            self.faults += self._contradictions(signed, roots)

    def _contradictions(self, ledger: Checkpoint, roots: dict[int, bytes]) -> Iterator[str]:
        for (app, size), kept in sorted(self._kept.items()):
            if app != ledger.app:
                yield f"A checkpoint is of app {app}, and the ledger is of app {ledger.app}."
            elif size > ledger.size:
                yield (
                    f"History was rewritten, unless this download is older than the checkpoint: a checkpoint has "
                    f"size {size:,}, and the ledger only {ledger.size:,}."
                )
            elif kept != {roots[size]}:
                yield f"History was rewritten: the ledger does not start as the checkpoint of size {size:,} says."
            else:
                self.agreed += 1


_LEDGER, _PROOF = "the ledger", "a proof"
_CHECK_OF = {_LEDGER: "ledger", _PROOF: "proofs"}
_TABLES = f"""
    CREATE TABLE entries (
        game TEXT, source TEXT, position INTEGER, type TEXT, seq INTEGER, hash TEXT, at TEXT, app TEXT,
        PRIMARY KEY (game, source, position, hash)
    ) WITHOUT ROWID;
    CREATE TABLE unentered (game TEXT, seq INTEGER, type TEXT, at TEXT);
    CREATE VIEW purges AS SELECT game, at AS purged_at FROM entries WHERE type = 'purged' AND source = '{_LEDGER}';
"""
_OUT_OF_ORDER = """
    SELECT game, min(position) FROM (
        SELECT *, lag(type) OVER own AS last_type, lag(seq) OVER own AS last_seq, lag(at) OVER own AS last_at
        FROM entries WHERE source = ? WINDOW own AS (PARTITION BY game ORDER BY position)
    )
    WHERE at < last_at OR CASE type
        WHEN 'created' THEN last_type IS NOT NULL
        WHEN 'ended' THEN last_type IS NOT 'created' OR seq <= last_seq
        WHEN 'amended' THEN coalesce(last_type, '') NOT IN ('ended', 'amended') OR seq <= last_seq
        ELSE coalesce(last_type, '') NOT IN ('ended', 'amended') OR seq != last_seq
    END
    GROUP BY game
"""
_ABSENT = "game NOT IN (SELECT game FROM in_file)"
# A worker enters an event some time after it, and a ledger does not say when it was signed.
_MAX_DELAY_MS = 3_600_000


class LedgerCheck:
    """Compares a file's games with the entries of the ledger and of players' proofs.

    Add the proofs, the download and the games, in that order, and then ask for `problems`.
    """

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
        """Checks a valid game against its entries. `problems` judges any past its log's end, by the file's date."""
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
            false = next((seq for seq, _, type, at in entries if type != "purged" and (seq, type, at) not in due), None)
            if false and found[0].result == "passed":
                found = [Check(name, "failed", f"Event {false} has a false type or time in {source}.", false)]
            checks += found
        return checks

    def problems(self, manifest: Manifest | None) -> Iterator[Problem]:
        """Yields what is wrong with the files together. Only a manifest can show that a game is missing."""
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
        """Yields the games that have a proof and are not in the file."""
        query = f"SELECT DISTINCT game FROM entries WHERE source = ? AND {_ABSENT}"
        return (game for (game,) in self._db.execute(query, (_PROOF,)))

    def left_open(self, manifest: Manifest | None) -> Iterator[tuple[str, Finding]]:
        """Yields the games begun by the period's end that were open when its file was made, or still are."""
        query = f"""
            SELECT game, min(at) FROM entries WHERE source = :source AND type IN ('created', 'ended') AND {_ABSENT}
            GROUP BY game HAVING count(*) = 1 OR (min(at) < :made_at AND max(at) > :made_at) ORDER BY min(position)
        """
        made_at, ends_at = (manifest.made_at, manifest.ends_at()) if manifest else (None, None)
        for game, created_at in self._db.execute(query, {"source": _LEDGER, "made_at": made_at}):
            if not ends_at or created_at < ends_at:
                yield game, Finding("open", f"It was created at {created_at}, and had not ended.")

    def amended(self, manifest: Manifest | None) -> Iterator[tuple[str, Finding]]:
        """Yields the period's rulings on games that ended before it, which an earlier audit may have missed."""
        query = f"""
            SELECT game, max(seq), at FROM entries WHERE source = ? AND type = 'amended' AND {_ABSENT}
            AND coalesce(at >= ?, TRUE) AND coalesce(at < ?, TRUE) GROUP BY game ORDER BY at
        """
        for game, seq, at in self._db.execute(query, (_LEDGER, *(manifest.period if manifest else (None, None)))):
            yield game, Finding("changed_result", f"Event {seq} amended it at {at}. Verify it on its own to see how.")

    def purged(self, manifest: Manifest | None) -> Iterator[tuple[str, Finding]]:
        """Yields the purged games that ended in the period, or were purged in it."""
        query = """
            SELECT game, at, purged_at FROM entries JOIN purges USING (game) WHERE source = ? AND type = 'ended'
            GROUP BY game ORDER BY position
        """
        for game, at, purged_at in self._db.execute(query, (_LEDGER,)):
            if not manifest or manifest.period.holds(at) or manifest.period.holds(purged_at):
                yield game, Finding("purged", f"It ended at {at}, and was purged at {purged_at}.")

    def purged_at(self, game: str) -> str | None:
        return next((at for (at,) in self._db.execute("SELECT purged_at FROM purges WHERE game = ?", (game,))), None)

    def why_absent(self, game: str, manifest: Manifest) -> str | None:
        """Returns the ledger's reason for a period to lack the game, if it has one."""
        query = "SELECT type, at FROM entries WHERE game = ? AND source = ? AND app = ?"
        times = dict(self._db.execute(query, (game, _LEDGER, manifest.app)))
        if not times or ("ended" in times and manifest.should_list(manifest.app, times["ended"])):
            return None
        return f"it ended at {times['ended']}" if "ended" in times else "it had not ended"

    def _unentered(self) -> Iterator[Problem]:
        # A purge is entered with no worker, so it does not show that the workers had got that far.
        query = "SELECT max(at) FROM entries WHERE source = ? AND type != 'purged'"
        (newest,) = self._db.execute(query, (_LEDGER,)).fetchone()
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
            if (purged_at := self.purged_at(game)) and purged_at <= manifest.made_at:
                continue
            if manifest.should_list(app, at) and purged_at:
                # It may have been purged while the file was being fetched, or have been hidden before that.
                purged = (
                    f"Game {game} is not in the period's evidence, though it was purged only later, at {purged_at}."
                )
                yield Problem(purged, is_fault=False)
            elif manifest.should_list(app, at):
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
