"""The files that the verifier is given: bundles, public keys and receipts."""

import os
from collections.abc import Iterator, Mapping
from typing import NotRequired, TypedDict, TypeGuard

from rummy.proofs.signatures import Head, from_base64url
from rummy.rules.events import Event, Json
from rummy.verify.documents import Unreadable, read_documents

BUNDLE_FORMAT = 1
_HEAD_FIELDS = {"game": str, "seq": int, "hash": str, "key_id": str, "signature": str}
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


def read_bundle(document: Json) -> Bundle:
    """Checks the outer shape. A fault inside an event is for the verifier to name."""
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
    """The Ed25519 keys, by id, of one key set or of several that were joined."""
    keys: dict[str, bytes] = {}
    for document in read_documents(path):
        listed = [document] if "kty" in document else document.get("keys")
        if not isinstance(listed, list):
            raise Unreadable(f"This is {what_is(document)}, not a key set. Save GET /.well-known/jwks.json.")
        keys |= dict(_read_key(key) for key in listed if isinstance(key, dict) and key.get("crv") == "Ed25519")
    if not keys:
        raise Unreadable("The key set holds no Ed25519 key. Save GET /.well-known/jwks.json.")
    return keys


def _read_key(key: Json) -> tuple[str, bytes]:
    try:
        if isinstance(key["kid"], str) and len(raw := from_base64url(key["x"])) == _PUBLIC_KEY_BYTES:
            return key["kid"], raw
    except (KeyError, TypeError, ValueError):
        pass
    raise Unreadable("A key in the set lacks its `kid`, or its `x` is not 32 bytes in base64url.")


def read_receipts(path: str | os.PathLike[str]) -> list[Head]:
    """Every head in the file, whether bare or inside a saved reply."""
    receipts = []
    for document in read_documents(path):
        heads = list(_heads_in(document))
        if not heads and {"signature", "head"} & document.keys() and "heads" not in document:
            raise Unreadable(f"The receipt lacks one of {', '.join(_HEAD_FIELDS)}, or has it as the wrong type.")
        if not heads:
            raise Unreadable(f"This is {what_is(document)}, with no receipt in it. Save a reply that has a `head`.")
        receipts += heads
    if not receipts:
        raise Unreadable("The file holds no receipt. Save a reply that has a `head`.")
    return receipts


def _heads_in(document: Json) -> Iterator[Head]:
    pending: list[object] = [document]
    while pending:
        if is_head(value := pending.pop()):
            yield value
        elif isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value


def is_head(value: object) -> TypeGuard[Head]:
    return (
        isinstance(value, dict)
        and all(type(value.get(name)) is kind for name, kind in _HEAD_FIELDS.items())
        and all(is_name(value[name]) for name in ("game", "hash", "key_id"))
        and is_seq(value["seq"])
    )


def is_name(value: object) -> TypeGuard[str]:
    """Whether it could be an id or a hash, and so is safe to repeat in a message."""
    return isinstance(value, str) and 0 < len(value) <= 64 and value.isascii() and value.isprintable()


def is_seq(value: object) -> TypeGuard[int]:
    return type(value) is int and 0 < value < 2**53


def require_format(document: Json, known: int) -> None:
    if type(format := document.get("format")) is not int:
        raise Unreadable("The file's `format` is not a whole number.")
    if format != known:
        raise Unreadable(f"The file has format {format}, and this release reads format {known}. Upgrade it.")


def what_is(document: Json) -> str:
    """A guess at what was given by mistake."""
    if "status" in document and is_name(code := document.get("code")):
        return f"an error from the service ({code})"
    by_field = {
        "keys": "a key set",
        "heads": "a manifest",
        "signature": "a receipt",
        "legal_moves": "a view of a game",
        "checks": "a verification report",
        "format": "an incomplete bundle",
        "events": "a list of events",
    }
    return next((what for field, what in by_field.items() if field in document), "some other JSON")
