"""Entries as bytes. They stay in Redis for good, so they are packed, and many share the cost of one field."""

import struct

from rummy.proofs.leaves import ENTRY_TYPES, Leaf
from rummy.rules.table.times import read_time, write_time

# A power of two, so that a chunk is one subtree. A full one is just under an allocator's size class of 3,584 bytes.
CHUNK_ENTRIES = 64

_ENTRY = struct.Struct(">B12sI32s6s")  # type, game, seq, hash, milliseconds since 1970


def pack_entries(leaves: list[Leaf]) -> bytes:
    return b"".join(
        _ENTRY.pack(
            ENTRY_TYPES.index(leaf["type"]),
            bytes.fromhex(leaf["game"]),
            leaf["seq"],
            bytes.fromhex(leaf["hash"]),
            read_time(leaf["at"]).to_bytes(6),
        )
        for leaf in leaves
    )


def unpack_entries(chunk: bytes, count: int) -> list[Leaf] | None:
    """The first `count`, since the chunk may have grown. None if they cannot be read."""
    try:
        leaves: list[Leaf] = [
            {
                "type": ENTRY_TYPES[type],
                "game": game.hex(),
                "seq": seq,
                "hash": hash.hex(),
                "at": write_time(int.from_bytes(at)),
            }
            for type, game, seq, hash, at in _ENTRY.iter_unpack(chunk[: count * _ENTRY.size])
        ]
    except (struct.error, IndexError):
        return None
    return leaves if len(leaves) == count else None
