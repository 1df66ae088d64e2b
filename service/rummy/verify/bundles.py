"""The files that the verifier is given: bundles and public keys."""

import os
from collections.abc import Mapping
from typing import NotRequired, TypedDict, TypeGuard

from rummy.proofs.chain import Head, from_base64url
from rummy.proofs.ledger import LEDGER_KIND
from rummy.rules.table.events import Event, Json
from rummy.verify.documents import (
    NAME,
    SEQ,
    TEXT,
    Field,
    Unreadable,
    has_fields,
    is_name,
    read_documents,
    require_fields,
)

BUNDLE_FORMAT = 1
HEAD_FIELDS = {"game": NAME, "seq": SEQ, "hash": NAME, "key_id": NAME, "signature": TEXT}
_PUBLIC_KEY_BYTES = 32


class Bundle(TypedDict):
    """A game's evidence.

    If it came from a file, `events` and `head` may hold anything until they pass `is_well_formed` and `is_head`.
    """

    format: int
    game: str
    events: list[Event]
    head: Head | None
    damage: NotRequired[Mapping[str, object]]  # present if the service found its stored log damaged
    manifest_follows: NotRequired[bool]  # present in a period's file, which could otherwise be cut to one game unseen


def read_bundle(document: Json) -> Bundle:
    """Returns the document as a bundle, checking only its outer shape. The verifier names any fault in an event."""
    if not {"format", "game", "events"} <= document.keys():
        raise Unreadable(f"This is {what_is(document)}, not a game's evidence. Save GET /v1/games/ID/evidence.")
    require_format(document, BUNDLE_FORMAT)
    game, events = document["game"], document["events"]
    if not is_name(game):
        raise Unreadable("The bundle's `game` is not a game's id.")
    if not isinstance(events, list):
        raise Unreadable("The bundle's `events` is not a list.")
    # Some tools leave out nulls when they save.
    events = [{"secret": None, "seal": None} | event if isinstance(event, dict) else event for event in events]
    bundle: Bundle = {"format": BUNDLE_FORMAT, "game": game, "events": events, "head": document.get("head")}
    if isinstance(document.get("damage"), dict):
        bundle["damage"] = document["damage"]
    return bundle


def read_keys(path: str | os.PathLike[str]) -> dict[str, bytes]:
    """Returns the Ed25519 keys, by id, of one key set or of several that were joined."""
    keys: dict[str, bytes] = {}
    for document in read_documents(path):
        listed = [document] if "kty" in document else document.get("keys")
        if not isinstance(listed, list):
            raise Unreadable(f"This is {what_is(document)}, not a key set. Save GET /.well-known/jwks.json.")
        keys |= dict(_read_key(key) for key in listed if isinstance(key, dict) and key.get("crv") == "Ed25519")
    if not keys:
        raise Unreadable("The key set holds no key whose `crv` is Ed25519. Save GET /.well-known/jwks.json.")
    return keys


def _read_key(key: Json) -> tuple[str, bytes]:
    require_fields(key, "A key in the set", {"kid": TEXT, "x": Field(_is_public_key, "32 bytes in base64url")})
    return key["kid"], from_base64url(key["x"])


def _is_public_key(value: object) -> bool:
    try:
        return isinstance(value, str) and len(from_base64url(value)) == _PUBLIC_KEY_BYTES
    except ValueError:
        return False


def is_head(value: object) -> TypeGuard[Head]:
    return has_fields(value, HEAD_FIELDS)


def is_problem(document: Json) -> bool:
    return "status" in document and is_name(document.get("code"))


def require_format(document: Json, known: int) -> None:
    if type(format := document.get("format")) is not int:
        raise Unreadable("The file's `format` is not a whole number.")
    if format != known:
        raise Unreadable(f"The file has format {format}, and this release reads format {known}. Upgrade it.")


def what_is(document: Json) -> str:
    """Names the kind of file that a document seems to be, for when the wrong one was given."""
    if is_problem(document):
        return f"an error from the service ({document['code']})"
    if document.get("kind") == LEDGER_KIND:
        return "a ledger (for --ledger)"
    by_field = {
        "keys": "a key set",
        "checkpoint": "a proof (for --proof)",
        "entries": "a page of the ledger",
        "position": "a ledger without its first line",
        "heads": "a manifest",
        "signature": "a receipt",
        "legal_moves": "a view of a game",
        "checks": "a verification report",
        "head": "a game's evidence" if {"format", "game", "events"} <= document.keys() else "an incomplete bundle",
        "format": "an incomplete bundle",
        "events": "a list of events",
    }
    return next((what for field, what in by_field.items() if field in document), "some other JSON")
