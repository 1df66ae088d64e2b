"""What makes one game's log provable: seals, the hash chain and signed heads."""

import hmac
from base64 import urlsafe_b64decode, urlsafe_b64encode
from hashlib import sha256
from typing import TypedDict

import orjson
from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey

from rummy.rules.table.events import Event
from rummy.rules.table.payloads import Secret


def canonical(value: object) -> bytes:
    """Writes JSON as RFC 8785 does, for what events hold: ASCII keys, and no floats or integers past 2^53."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def seal_of(secret: Secret | None) -> str | None:
    return None if secret is None else sha256(canonical(secret)).hexdigest()


def hash_of(game: str, event: Event, prev: str | None) -> str:
    covered = {
        "actor": event["actor"],
        "at": event["at"],
        "data": event["data"],
        "game": game,
        "prev": prev,
        "seal": event["seal"],
        "seq": event["seq"],
        "type": event["type"],
    }
    return sha256(canonical(covered)).hexdigest()


def link(game: str, events: list[Event], prev: str | None, seed: str) -> None:
    """Salts, seals and hashes newly decided events, in place."""
    for event in events:
        if (secret := event["secret"]) is not None:
            # The content is in the salt so that a seq written twice, after a failover, never reuses one.
            salt = hmac.digest(bytes.fromhex(seed), b"salt:%d:%b" % (event["seq"], canonical(secret)), "sha256")
            secret["salt"] = salt[:16].hex()
            event["seal"] = seal_of(secret)
        prev = event["hash"] = hash_of(game, event, prev)


class Head(TypedDict):
    game: str
    seq: int
    hash: str
    key_id: str
    signature: str


def to_base64url(raw: bytes) -> str:
    return urlsafe_b64encode(raw).rstrip(b"=").decode()


def from_base64url(text: str) -> bytes:
    return urlsafe_b64decode(text + "=" * (-len(text) % 4))


def head_message(game: str, seq: int, hash: str) -> bytes:
    return canonical({"game": game, "hash": hash, "kind": "rummy-head", "seq": seq})


def is_signed(message: bytes, signature: str, public_key: bytes) -> bool:
    try:
        raw = from_base64url(signature)
        VerifyKey(public_key).verify(message, raw)
    except (BadSignatureError, ValueError):
        return False
    # The decoder forgives stray characters and spare bits; a signature has one spelling.
    return to_base64url(raw) == signature
