"""Reads a downloaded ledger, checkpoints and proofs. Nothing here checks a signature or a root."""

import json
import os
import re
from base64 import b64decode
from collections.abc import Iterator
from typing import NamedTuple, cast

from rummy.proofs.checkpoints import NotACheckpoint, Note, read_note
from rummy.proofs.leaves import ENTRY_TYPES, LEDGER_FORMAT, LEDGER_KIND, Leaf
from rummy.rules.table.events import Json
from rummy.verify.bundles import is_problem, require_format, what_is
from rummy.verify.documents import Unreadable, opened, read_documents
from rummy.verify.fields import NAME, SEQ, TEXT, TIME, Field, require_fields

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
    """One note or several in a row, or else the note of an earlier download or a proof."""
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
