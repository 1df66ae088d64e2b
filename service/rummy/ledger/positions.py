"""Where each game's entries are: a trie in which every node holds the digests of its children.

It is what stops a game from being entered twice, so it must prove that an entry is absent. A plain cursor could not:
whoever can write to Redis could delete it, and the service would then sign the repeat.

A game's fingerprint is the start of its id's SHA-256, and a node is named by the first hex digits of the fingerprints
under it. A node is either a bucket of rows, each a fingerprint and a position, or a branch with 16 digests.
"""

import struct
from collections.abc import Iterator, Mapping
from hashlib import sha256

from rummy.ledger.damage import LedgerDamaged

DIGEST_BYTES = 16

_BUCKET, _BRANCH = b"\x00", b"\x01"
_ROW = struct.Struct(">4sI")
_MAX_ROWS = 256
_MAX_DEPTH = 8
_DIGITS = "0123456789abcdef"


def _digest(node: bytes) -> bytes:
    return sha256(node).digest()[:DIGEST_BYTES]


EMPTY_DIGEST = _digest(_BUCKET)


def nodes_for(game: str) -> list[str]:
    """The name of every node that could lie on the way to a game's rows, from the root down."""
    digits = _fingerprint(game).hex()
    return [digits[:depth] for depth in range(_MAX_DEPTH + 1)]


class Positions:
    """Part of the trie. It answers for the games whose `nodes_for` were read, at the same moment as `digest`."""

    def __init__(self, app: str, digest: bytes, nodes: Mapping[str, bytes | None]) -> None:
        self._app, self.digest = app, digest
        self._nodes = {name: node or _BUCKET for name, node in nodes.items()}
        self.changed: dict[str, bytes] = {}

    def candidates(self, game: str) -> list[int]:
        """The game's positions in order, and any of another game with the same fingerprint."""
        rows, wanted = _rows(self._nodes[self._bucket_of(game)]), _fingerprint(game)
        return [position for fingerprint, position in rows if fingerprint == wanted]

    def add(self, game: str, position: int) -> None:
        name = self._bucket_of(game)
        digest = self._put_bucket(name, self._nodes[name] + _ROW.pack(_fingerprint(game), position))
        while name:
            parent, child = self._nodes[name[:-1]], _place_of(name)
            name = name[:-1]
            digest = self._put(name, parent[: child.start] + digest + parent[child.stop :])
        self.digest = digest

    def _bucket_of(self, game: str) -> str:
        """Checks each node on the way down."""
        parent = None
        for name in nodes_for(game):
            node = self._nodes[name]
            if _digest(node) != (parent[_place_of(name)] if parent else self.digest):
                break
            if node.startswith(_BUCKET):
                return name
            parent = node
        raise LedgerDamaged(self._app, "Its index of games is not the one that this service wrote.")

    def _put_bucket(self, name: str, bucket: bytes) -> bytes:
        if len(bucket) // _ROW.size <= _MAX_ROWS or len(name) == _MAX_DEPTH:
            return self._put(name, bucket)
        children = dict.fromkeys(_DIGITS, _BUCKET)
        for fingerprint, position in _rows(bucket):
            children[fingerprint.hex()[len(name)]] += _ROW.pack(fingerprint, position)
        return self._put(name, _BRANCH + b"".join(self._put(name + digit, each) for digit, each in children.items()))

    def _put(self, name: str, node: bytes) -> bytes:
        self._nodes[name] = self.changed[name] = node
        return _digest(node)


def _fingerprint(game: str) -> bytes:
    return sha256(game.encode()).digest()[: _MAX_DEPTH // 2]


def _rows(bucket: bytes) -> Iterator[tuple[bytes, int]]:
    return _ROW.iter_unpack(bucket[1:])


def _place_of(name: str) -> slice:
    """Where a node's digest is in its parent."""
    start = 1 + _DIGITS.index(name[-1]) * DIGEST_BYTES
    return slice(start, start + DIGEST_BYTES)
