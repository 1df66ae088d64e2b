"""Reads and extends one app's ledger. Only this module knows its key and fields."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from redis.exceptions import ResponseError

from rummy.ledger.chunks import CHUNK_ENTRIES, pack_entries, unpack_entries
from rummy.ledger.damage import LedgerDamaged
from rummy.ledger.head import LedgerHead, pack_head, unpack_head
from rummy.ledger.positions import EMPTY_DIGEST, Positions, nodes_for
from rummy.proofs.checkpoints import Checkpoint, write_note
from rummy.proofs.keyring import Keyring
from rummy.proofs.leaves import Leaf, hash_entry
from rummy.proofs.merkle import Frontier, Span, climb, root_of, sibling_spans
from rummy.store import keyspace
from rummy.store.redis.connection import Argument, Store
from rummy.store.redis.scripts import Script

PAGE_ENTRIES = 1000

_APPEND = Script("ledger_append")


class Entry(Leaf):
    position: int


class _Chunk(NamedTuple):
    leaves: list[Leaf]
    hashes: list[bytes]
    proof: list[bytes]  # from the chunk's own root upward


def ledger_key(app: str) -> str:
    return keyspace.of_app(app, "ledger")


def growth_notice(app: str) -> str:
    """What is published, among the ids of games that have grown, when this ledger does."""
    return f"ledger:{app}"


def apps_with_ledger(store: Store) -> list[str]:
    found = (re.fullmatch(r"rummy:\{app:([\w.-]+)\}:ledger", key) for key in store.scan(ledger_key("*")))
    return sorted({match[1] for match in found if match})


class Ledger:
    """A ledger as it stood when this was made. `games` are the ones that it can look up and add entries for."""

    def __init__(self, store: Store, keyring: Keyring, app: str, games: Iterable[str] = ()) -> None:
        self._store, self._keyring, self.app = store, keyring, app
        names = list({"", *(name for game in games for name in nodes_for(game))})
        stored_head, *nodes = self._read(["head", *map(_index_field, names)])
        self._stored_head = stored_head or b""
        is_new = not stored_head and not any(nodes)
        head = LedgerHead(Frontier(), EMPTY_DIGEST) if is_new else unpack_head(self._stored_head, app, keyring)
        self._tree, self.size = head.tree, head.tree.size
        self._positions = Positions(app, head.index_digest, dict(zip(names, nodes, strict=True)))
        self._chunks: dict[int, _Chunk] = {}

    def checkpoint(self) -> str:
        return write_note(Checkpoint(self.app, self.size, self._tree.root()), self._keyring)

    def frontier(self) -> Frontier:
        return Frontier(self.size, [*self._tree.peaks])

    def page(self, after: int, limit: int = PAGE_ENTRIES) -> list[Entry]:
        return self._entries(range(after + 1, min(after + limit, self.size) + 1))

    def pages(self) -> Iterator[list[Entry]]:
        return (self.page(after) for after in range(0, self.size, PAGE_ENTRIES))

    def entries_of(self, game: str) -> list[Entry]:
        return [entry for entry in self._entries(self._positions.candidates(game)) if entry["game"] == game]

    def proof(self, position: int) -> list[bytes]:
        number, index = divmod(position - 1, CHUNK_ENTRIES)
        _, hashes, above = self._load({number})[number]
        return [root_of(hashes[span.start : span.end]) for span in sibling_spans(index, len(hashes))] + above

    def append(self, leaves: Sequence[Leaf], replicas: int = 0) -> bool:
        """False if another writer got there first. Either way, this object is then out of date."""
        first = self.size // CHUNK_ENTRIES
        tail = [*self.page(first * CHUNK_ENTRIES), *leaves]
        fields = {
            _chunk_field(first + start // CHUNK_ENTRIES): pack_entries(tail[start : start + CHUNK_ENTRIES])
            for start in range(0, len(tail), CHUNK_ENTRIES)
        }
        tree = self.frontier()
        for leaf in leaves:
            for level, node in enumerate(tree.append(hash_entry(leaf))):
                if _is_stored(span := Span(tree.size - (1 << level), tree.size)):
                    fields[_node_field(span)] = node
            self._positions.add(leaf["game"], tree.size)
        fields |= {_index_field(name): node for name, node in self._positions.changed.items()}
        fields["head"] = pack_head(LedgerHead(tree, self._positions.digest), self.app, self._keyring)

        args: list[Argument] = [self._stored_head, keyspace.APPENDED_CHANNEL, growth_notice(self.app)]
        for field in fields.items():
            args += field
        command = _APPEND([ledger_key(self.app)], args)
        return bool(self._store.call_and_replicate(command, replicas) if replicas else self._store.call(*command))

    def _entries(self, positions: Sequence[int]) -> list[Entry]:
        places = [divmod(position - 1, CHUNK_ENTRIES) for position in positions]
        chunks = self._load({number for number, _ in places})
        return [
            {"position": position, **chunks[number].leaves[index]}
            for position, (number, index) in zip(positions, places, strict=True)
        ]

    def _load(self, numbers: set[int]) -> dict[int, _Chunk]:
        """Chunks only grow and nodes never change, so they may be read after the head. The last lot is kept."""
        if numbers <= self._chunks.keys():
            return self._chunks
        paths = {number: self._path_above(number) for number in numbers}
        inner = {span for path in paths.values() for span in path if _is_stored(span)}
        fields = [*map(_chunk_field, paths), *map(_node_field, inner)]
        stored = {field: value or b"" for field, value in zip(fields, self._read(fields), strict=True)}
        self._chunks = {number: self._checked(number, path, stored) for number, path in paths.items()}
        return self._chunks

    def _path_above(self, number: int) -> list[Span]:
        start = number * CHUNK_ENTRIES
        return [span for span in sibling_spans(start, self.size) if span.start // CHUNK_ENTRIES != number]

    def _checked(self, number: int, path: list[Span], stored: dict[str, bytes]) -> _Chunk:
        start = number * CHUNK_ENTRIES
        count = min(CHUNK_ENTRIES, self.size - start)
        proof = [stored[_node_field(span)] if _is_stored(span) else self._tree.root(span.start) for span in path]
        if leaves := unpack_entries(stored[_chunk_field(number)], count):
            hashes = [hash_entry(leaf) for leaf in leaves]
            if climb(root_of(hashes), start, zip(path, proof, strict=True)) == self._tree.root():
                return _Chunk(leaves, hashes, proof)
        raise LedgerDamaged(self.app, f"Entries {start + 1:,} to {start + count:,} do not lead to its root.")

    def _read(self, fields: Sequence[str]) -> list[bytes | None]:
        try:
            values: list[bytes | None] = self._store.call("HMGET", ledger_key(self.app), *fields)
        except ResponseError as error:
            if str(error).startswith("WRONGTYPE"):
                raise LedgerDamaged(self.app, "Its key does not hold a hash.") from None
            raise
        return values


def _is_stored(span: Span) -> bool:
    """Full subtrees are, from a chunk's width up. The nodes below come from a chunk, and the rest from the head."""
    return span.width >= CHUNK_ENTRIES and span.width.bit_count() == 1


def _chunk_field(number: int) -> str:
    return f"entries:{number}"


def _node_field(span: Span) -> str:
    return f"node:{span.start}+{span.width}"


def _index_field(name: str) -> str:
    return f"games:{name}"
