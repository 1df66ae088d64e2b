"""A manifest, the signed list of a period's games: how it is written and read, and how a file is checked against it."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

import orjson

from rummy.proofs.chain import canonical
from rummy.proofs.keyring import Keyring
from rummy.rules.table.events import ENDINGS, Json
from rummy.rules.table.times import read_time
from rummy.text import counted
from rummy.verify.bundles import Bundle, require_format
from rummy.verify.documents import (
    NAME,
    SEQ,
    TEXT,
    TIME,
    Field,
    Spool,
    Unreadable,
    is_seq,
    or_null,
    read_documents,
    require_fields,
)
from rummy.verify.integrity import find_mismatch, signature_fault
from rummy.verify.report import Check, Problem

KIND = "rummy-manifest"
MANIFEST_FORMAT = 1

_FIELDS = {
    "app": NAME,
    "since": or_null(NAME),
    "until": or_null(NAME),
    "made_at": TIME,
    "count": Field(lambda value: value == 0 or is_seq(value), "a whole number"),
    "digest": NAME,
    "key_id": NAME,
    "signature": TEXT,
    "heads": Field(lambda value: isinstance(value, list | Spool), "a list"),
}
_ENTRY_FIELDS = {"game": NAME, "seq": or_null(SEQ), "hash": or_null(NAME), "ended_at": or_null(NAME)}


class Entry(NamedTuple):
    """A game in a manifest. A damaged log is listed by its id alone, since the service vouches for nothing in it."""

    game: str
    seq: int | None = None
    hash: str | None = None
    ended_at: str | None = None


class Period(NamedTuple):
    """A span of time that includes `since` and not `until`. None leaves that end open."""

    since: str | None
    until: str | None

    def holds(self, moment: str) -> bool:
        return (self.since or "") <= moment and (self.until is None or moment < self.until)

    def covers(self, other: "Period") -> bool:
        reaches = self.until is None or (other.until is not None and other.until <= self.until)
        return (self.since or "") <= (other.since or "") and reaches


@dataclass(frozen=True)
class Manifest:
    """A signed list of games. The signature covers a digest of the list, so no one need hold the list whole."""

    app: str
    period: Period
    made_at: str
    count: int
    digest: str
    key_id: str
    signature: str
    heads: Iterable[object]

    def should_list(self, app: str, ended_at: str) -> bool:
        return app == self.app and self.period.holds(ended_at) and ended_at <= self.made_at

    def ends_at(self) -> str:
        """Returns the end of the time that the manifest covers, which a false `made_at` cannot bring forward."""
        return self.period.until or max(self.made_at, max((each.ended_at or "" for each in self.entries()), default=""))

    def entries(self) -> Iterator[Entry]:
        return map(_read_entry, self.heads)

    def fault(self, public_keys: Mapping[str, bytes]) -> str | None:
        """Says what is wrong with the manifest, if anything, in words that follow "The manifest "."""
        message = canonical(_signed_fields(self.app, self.period, self.made_at, self.count, self.digest))
        if fault := signature_fault(message, self.key_id, self.signature, public_keys):
            return fault
        if _count_and_digest(self.entries()) != (self.count, self.digest):
            return "does not list the games that it listed when it was signed"
        if any(entry.ended_at and not self.period.holds(entry.ended_at) for entry in self.entries()):
            return "lists a game that ended outside its period"
        return None


def is_manifest(document: Json) -> bool:
    return document.get("kind") == KIND


def read_manifest(document: Json) -> Manifest:
    require_format(document, MANIFEST_FORMAT)
    require_fields(document, "The manifest", _FIELDS)
    for head in document["heads"]:
        _read_entry(head)
    fields = {name: document[name] for name in ("app", "made_at", "count", "digest", "key_id", "signature", "heads")}
    return Manifest(period=Period(document.get("since"), document.get("until")), **fields)


def read_manifests(path: str | os.PathLike[str]) -> list[Manifest]:
    """Returns the manifests in a file, which may hold one alone or a whole period's evidence."""
    if manifests := [read_manifest(document) for document in read_documents(path) if is_manifest(document)]:
        return manifests
    raise Unreadable("The file holds no manifest. Give an earlier reply of GET /v1/evidence, or its last line.")


def write_manifest(keyring: Keyring, app: str, period: Period, made_at: str, entries: Spool) -> Iterator[bytes]:
    """Signs a manifest, and yields its one line of JSON in pieces."""
    signed = _signed_fields(app, period, made_at, *_count_and_digest(Entry(*row) for row in entries))
    opening = {**signed, "key_id": keyring.key_id, "signature": keyring.sign(canonical(signed))}
    yield orjson.dumps(opening).removesuffix(b"}") + b',"heads":['
    heads, comma = (orjson.dumps(Entry(*row)._asdict()) for row in entries), b""
    while piece := b",".join(islice(heads, 500)):
        yield comma + piece
        comma = b","
    yield b"]}\n"


def _signed_fields(app: str, period: Period, made_at: str, count: int, digest: str) -> dict[str, object]:
    scope = {"app": app, **period._asdict(), "made_at": made_at}
    return {"kind": KIND, "format": MANIFEST_FORMAT, **scope, "count": count, "digest": digest}


def _count_and_digest(entries: Iterable[Entry]) -> tuple[int, str]:
    digest, count = sha256(), 0
    for entry in entries:
        digest.update(canonical(entry._asdict()) + b"\n")
        count += 1
    return count, digest.hexdigest()


def _read_entry(head: object) -> Entry:
    fields = require_fields(head, "One of the manifest's `heads`", _ENTRY_FIELDS)
    return Entry(fields["game"], fields.get("seq"), fields.get("hash"), fields.get("ended_at"))


# A manifest may lack an event from this shortly before it was begun, which was still on its way to Redis.
_IN_FLIGHT_MS = 5000


def open_listings() -> sqlite3.Connection:
    """Opens a database for the checks' lists of games, so that memory does not grow with the file."""
    # With no name, SQLite uses a temporary file and a fixed cache.
    db = sqlite3.connect("")
    db.execute("CREATE TABLE in_file (game TEXT PRIMARY KEY, seq INTEGER, hash TEXT, copies INTEGER, listed INTEGER)")
    return db


def add_to_file(db: sqlite3.Connection, bundle: Bundle, is_valid: bool) -> None:
    """Records that the file holds this game, with its head if it is valid."""
    head = (len(bundle["events"]), bundle["events"][-1]["hash"]) if is_valid else (None, None)
    upsert = "INSERT INTO in_file VALUES (?, ?, ?, 1, 0) ON CONFLICT (game) DO UPDATE SET copies = copies + 1"
    db.execute(upsert, (bundle["game"], *head))


def check_heads(name: str, bundle: Bundle, heads: Sequence[tuple[int, str]], source: str) -> list[Check]:
    """Checks that the log passes through each head that `source` lists. A later ruling may have extended it."""
    for seq, hash in heads:
        if found := find_mismatch(bundle["events"], seq, hash, source):
            return [Check(name, "failed", *found)]
    return [Check(name, "passed", f"The log agrees with {source}.")] if heads else []


def may_have_missed(made_at: str, at: str) -> bool:
    """Says whether an honest manifest could lack an event of that time."""
    return read_time(made_at) - read_time(at) < _IN_FLIGHT_MS


_TABLES = """
    CREATE TABLE earlier (game TEXT, seq INTEGER, hash TEXT, ended_at TEXT, since TEXT, until TEXT, list INTEGER);
    CREATE TABLE unlisted (game TEXT PRIMARY KEY, ended_at TEXT, made_at TEXT);
    CREATE INDEX earlier_by_game ON earlier (game, seq);
"""


class ManifestCheck:
    """Compares a file's games with manifests whose signatures have been checked.

    Add the earlier manifests, then the games, and then ask for `problems`.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._db.executescript(_TABLES)
        self._earlier: list[Manifest] = []

    def add_earlier(self, earlier: Manifest) -> None:
        rows = ((*entry, *earlier.period, len(self._earlier)) for entry in earlier.entries())
        self._db.executemany("INSERT INTO earlier VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self._earlier.append(earlier)

    def add_game(self, bundle: Bundle, is_valid: bool) -> list[Check]:
        """Checks a game against any earlier manifest that lists it."""
        if is_valid and self._earlier:
            self._record_if_unlisted(bundle)
        query = "SELECT seq, hash FROM earlier WHERE game = ? AND seq IS NOT NULL ORDER BY seq"
        heads = self._db.execute(query, (bundle["game"],)).fetchall()
        return check_heads("manifest", bundle, heads, "an earlier manifest")

    def problems(self, manifest: Manifest | None, purged_at: Callable[[str], str | None]) -> Iterator[Problem]:
        for game, copies in self._db.execute("SELECT game, copies FROM in_file WHERE copies > 1"):
            yield Problem(f"Game {game} is in the file {copies} times.")
        if manifest:
            yield from map(Problem, self._differences_from(manifest))
        yield from self._lost_since_earlier(manifest.period if manifest else None, purged_at)
        in_flight = 0
        for game, at, made_at in self._db.execute("SELECT game, ended_at, made_at FROM unlisted"):
            if may_have_missed(made_at, at):
                in_flight += 1
            else:
                yield Problem(f"Game {game} ended at {at}, but is missing from an earlier manifest made at {made_at}.")
        if in_flight:
            late = f"{counted(in_flight, 'game')} that ended only seconds before it was made"
            yield Problem(f"Missing from an earlier manifest: {late}.", is_fault=False)

    def _record_if_unlisted(self, bundle: Bundle) -> None:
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

    def _lost_since_earlier(self, period: Period | None, purged_at: Callable[[str], str | None]) -> Iterator[Problem]:
        out_of_scope = 0
        query = "SELECT game, max(ended_at), since, until FROM earlier WHERE game NOT IN (SELECT game FROM in_file)"
        for game, ended_at, since, until in self._db.execute(query + " GROUP BY game"):
            if purged_at(game):
                continue
            if period and (period.holds(ended_at) if ended_at else period.covers(Period(since, until))):
                yield Problem(f"Game {game} is in an earlier manifest but missing from the file.")
            else:
                out_of_scope += 1
        if out_of_scope:
            games = f"{counted(out_of_scope, 'game')} of an earlier manifest that this file does not cover"
            yield Problem(f"Not looked for: {games}.", is_fault=False)
