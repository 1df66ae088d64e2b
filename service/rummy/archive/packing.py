"""How a log and its refused moves are laid out in the archive: as lines of JSON, compressed with zlib.

A line is a log's entry without its hash. Hashes do not compress, and the signed head vouches for recomputed ones.
"""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from rummy.pacing import paced
from rummy.proofs.chain import hash_of
from rummy.store.entries import HASH_BYTES, unpack_events

# Far more than the longest log. A forged row could otherwise fill the memory.
_MAX_BYTES = 64 << 20


def pack_lines(lines: Iterable[bytes]) -> bytes:
    return zlib.compress(b"\n".join(lines))


def unpack_lines(packed: bytes) -> list[bytes]:
    """What cannot be unpacked is given as one line, which cannot be read either."""
    try:
        return zlib.decompressobj().decompress(packed, _MAX_BYTES).splitlines()
    except zlib.error:
        return [packed]


def pack_entries(entries: Iterable[bytes]) -> bytes:
    return pack_lines(entry[HASH_BYTES:] for entry in entries)


@lru_cache(maxsize=4)  # so that paging through a long log unpacks it once
def unpack_entries(game: str, packed: bytes) -> tuple[bytes, ...]:
    """As Redis held them. Nothing is checked here: an edit gives other hashes, which do not lead to the head."""
    entries = [bytes(HASH_BYTES) + line for line in unpack_lines(packed)]
    prev = None
    with suppress(TypeError):
        for place, event in enumerate(paced(unpack_events(entries, 1))):
            prev = hash_of(game, event, prev)
            entries[place] = bytes.fromhex(prev) + entries[place][HASH_BYTES:]
    return tuple(entries)


def column_text(text: str) -> str:
    """PostgreSQL's text cannot hold a NUL."""
    return text.replace("\0", "\ufffd")
