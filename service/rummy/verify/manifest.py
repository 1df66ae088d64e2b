"""The signed list of a period's games. Its signature covers a digest of the list, so no one need hold it whole."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

import orjson

from rummy.proofs.chain import canonical
from rummy.proofs.keyring import Keyring
from rummy.rules.table.events import Json
from rummy.verify.bundles import require_format
from rummy.verify.documents import Unreadable, read_documents
from rummy.verify.fields import NAME, SEQ, TEXT, TIME, Field, is_seq, or_null, require_fields
from rummy.verify.integrity import signature_fault
from rummy.verify.spool import Spool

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
    """A damaged log is listed by its id alone, since the service vouches for nothing in it."""

    game: str
    seq: int | None = None
    hash: str | None = None
    ended_at: str | None = None


class Period(NamedTuple):
    """`since` is included and `until` is not. None leaves that end open."""

    since: str | None
    until: str | None

    def holds(self, moment: str) -> bool:
        return (self.since or "") <= moment and (self.until is None or moment < self.until)

    def covers(self, other: "Period") -> bool:
        reaches = self.until is None or (other.until is not None and other.until <= self.until)
        return (self.since or "") <= (other.since or "") and reaches


@dataclass(frozen=True)
class Manifest:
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
        """The end of the time that it appears to cover. Its signer chose `made_at`, so that cannot shorten it."""
        return self.period.until or max(self.made_at, max((each.ended_at or "" for each in self.entries()), default=""))

    def entries(self) -> Iterator[Entry]:
        return map(_read_entry, self.heads)

    def fault(self, public_keys: Mapping[str, bytes]) -> str | None:
        """In words that follow "The manifest "."""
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
    """From a file that holds one alone, or from a whole period's evidence."""
    if manifests := [read_manifest(document) for document in read_documents(path) if is_manifest(document)]:
        return manifests
    raise Unreadable("The file holds no manifest. Give an earlier reply of GET /v1/evidence, or its last line.")


def write_manifest(keyring: Keyring, app: str, period: Period, made_at: str, entries: Spool) -> Iterator[bytes]:
    """One line, in pieces."""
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
