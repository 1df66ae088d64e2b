"""The Merkle tree of RFC 9162. Leaves count from 0 here, as they do there."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

HASH_BYTES = 32


class Span(NamedTuple):
    """The leaves under one node, from `start` up to but not including `end`."""

    start: int
    end: int

    @property
    def width(self) -> int:
        return self.end - self.start


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


@dataclass(slots=True)
class Frontier:
    """All that it takes to extend a tree and give its root: the root of a full subtree for each 1 bit of its size."""

    size: int = 0
    peaks: list[bytes] = field(default_factory=list)  # widest first

    def append(self, hash: bytes) -> list[bytes]:
        """Adds a leaf's hash. Returns the nodes that it completes, which cover the last 1, 2, 4... leaves."""
        completed = [hash]
        while self.size >> (len(completed) - 1) & 1:
            completed.append(node_hash(self.peaks.pop(), completed[-1]))
        self.peaks.append(completed[-1])
        self.size += 1
        return completed

    def root(self, start: int = 0) -> bytes:
        """Returns the tree's root or, given where a peak starts, the root of the leaves from there on."""
        if not self.size:
            return sha256().digest()
        *others, hash = self.peaks[-(self.size - start).bit_count() :]
        for peak in reversed(others):
            hash = node_hash(peak, hash)
        return hash


def root_of(hashes: Iterable[bytes]) -> bytes:
    tree = Frontier()
    for hash in hashes:
        tree.append(hash)
    return tree.root()


def sibling_spans(index: int, size: int) -> list[Span]:
    """Returns the nodes that make up a leaf's inclusion proof, from the leaf upward."""
    spans, start, end = [], 0, size
    while end - start > 1:
        split = start + (1 << (end - start - 1).bit_length() - 1)
        if index < split:
            spans.append(Span(split, end))
            end = split
        else:
            spans.append(Span(start, split))
            start = split
    return spans[::-1]


def climb(hash: bytes, index: int, siblings: Iterable[tuple[Span, bytes]]) -> bytes:
    """Joins a node that covers leaf `index` with each sibling in turn."""
    for span, sibling in siblings:
        hash = node_hash(sibling, hash) if span.start < index else node_hash(hash, sibling)
    return hash


def is_included(hash: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes) -> bool:
    """Says whether the proof puts a leaf's hash at that index, in the tree of that size and root."""
    spans = sibling_spans(index, size)
    if index not in range(size) or [len(sibling) for sibling in proof] != [HASH_BYTES] * len(spans):
        return False
    return climb(hash, index, zip(spans, proof, strict=True)) == root
