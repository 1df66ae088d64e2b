"""Seals and the hash chain."""

import hmac
from hashlib import sha256

import orjson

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
