"""A ledger's head: all that signing needs, and all that is trusted."""

import struct
from typing import NamedTuple

from rummy.ledger.damage import LedgerDamaged
from rummy.ledger.positions import DIGEST_BYTES
from rummy.proofs.keyring import Keyring
from rummy.proofs.merkle import HASH_BYTES, Frontier
from rummy.store.macs import add_mac, checked_body

_USE = "ledger"
_START = struct.Struct(f">Q{DIGEST_BYTES}s")  # the size and the index's digest; the frontier's peaks follow


class LedgerHead(NamedTuple):
    tree: Frontier
    index_digest: bytes


def pack_head(head: LedgerHead, app: str, keyring: Keyring) -> bytes:
    body = _START.pack(head.tree.size, head.index_digest) + b"".join(head.tree.peaks)
    return add_mac(keyring, _USE, body, _context(app))


def unpack_head(stored: bytes, app: str, keyring: Keyring) -> LedgerHead:
    body = checked_body(keyring, _USE, stored, _context(app))
    if body is None:
        raise LedgerDamaged(app, "Its head is missing, or is from neither RUMMY_SECRET nor RUMMY_RETIRED_SECRETS.")
    size, index_digest = _START.unpack_from(body)
    peaks = [body[at : at + HASH_BYTES] for at in range(_START.size, len(body), HASH_BYTES)]
    return LedgerHead(Frontier(size, peaks), index_digest)


def _context(app: str) -> bytes:
    return f"{app}\n".encode()
