"""Format 1: how an event and a head are laid out in Redis.

An entry is the event's 32-byte hash, then the JSON array `[at, type, actor, data, secret]`. Its id gives the seq.
A head is the seq (4 bytes), the hash, the key's id and the signature, then the service's MAC of all of that.
"""

import struct
from collections.abc import Iterable

import orjson

from rummy.pacing import paced
from rummy.proofs.chain import Head, from_base64url, seal_of, to_base64url
from rummy.proofs.keyring import MAC_BYTES, Keyring
from rummy.rules.table.events import Event

HASH_BYTES = 32
_HEAD = struct.Struct(">I32s8s64s")


def pack_event(event: Event) -> bytes:
    fields = (event["at"], event["type"], event["actor"], event["data"], event["secret"])
    return bytes.fromhex(event["hash"]) + orjson.dumps(fields)


def unpack_events(entries: Iterable[bytes], first_seq: int) -> list[Event]:
    """Returns the events up to the first unreadable entry. Nothing is checked against the chain here."""
    events: list[Event] = []
    try:
        for seq, entry in enumerate(paced(entries), first_seq):
            at, kind, actor, data, secret = orjson.loads(entry[HASH_BYTES:])
            events.append(
                {
                    "seq": seq,
                    "at": at,
                    "type": kind,
                    "actor": actor,
                    "data": data,
                    "secret": secret,
                    "seal": None if secret is None else seal_of(secret),
                    "hash": entry[:HASH_BYTES].hex(),
                }
            )
    except (ValueError, TypeError):
        pass
    return events


def pack_head(head: Head, keyring: Keyring) -> bytes:
    # Any viewer can have a head signed for any seq. The MAC keeps such a receipt from serving as the stored head.
    hash, key_id = bytes.fromhex(head["hash"]), bytes.fromhex(head["key_id"])
    signed = _HEAD.pack(head["seq"], hash, key_id, from_base64url(head["signature"]))
    return signed + keyring.mac("stored-head", head["game"].encode() + signed)


def unpack_head(game: str, stored: bytes) -> Head | None:
    if len(stored) != _HEAD.size + MAC_BYTES:
        return None
    seq, hash, key_id, signature = _HEAD.unpack_from(stored)
    return {"game": game, "seq": seq, "hash": hash.hex(), "key_id": key_id.hex(), "signature": to_base64url(signature)}


def seq_of_head(stored: bytes) -> int:
    """Returns the seq in a stored head, or 0 if the head cannot be read."""
    return int(_HEAD.unpack_from(stored)[0]) if len(stored) == _HEAD.size + MAC_BYTES else 0


def head_is_ours(game: str, stored: bytes, keyring: Keyring) -> bool:
    return keyring.verify_mac("stored-head", game.encode() + stored[: _HEAD.size], stored[_HEAD.size :])
