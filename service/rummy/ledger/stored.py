"""One app's ledger in Redis: its packed entries, its index of games and its head. Only this module knows its fields.

The index stops a game from being entered twice, so it must prove that an entry is absent, even to a service that does
not trust Redis. It is therefore a trie in which each node holds the digests of its children. A game's fingerprint is
the start of its id's SHA-256, and a node is named by the first hex digits of the fingerprints under it. A node is
either a bucket of rows, each a fingerprint and a position, or a branch with 16 digests.
"""

import re
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from redis.exceptions import ResponseError

from rummy.proofs.keyring import Keyring, key_id_of
from rummy.proofs.ledger import ENTRY_TYPES, Checkpoint, Leaf, hash_entry, write_note
from rummy.proofs.merkle import HASH_BYTES, Frontier, Span, climb, root_of, sibling_spans
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.times import read_time, write_time
from rummy.store import keyspace
from rummy.store.macs import add_mac, checked_body
from rummy.store.redis.connection import Argument, Store, StoreUnavailable
from rummy.store.redis.scripts import Script

PAGE_ENTRIES = 1000
# Entries stay in Redis for good, so they are packed many to a field. The number is a power of two, so that a chunk is
# one subtree, and a full chunk is just under the allocator's size class of 3,584 bytes.
CHUNK_ENTRIES = 64
DIGEST_BYTES = 16

_ENTRY = struct.Struct(">B12sI32s6s")  # type, game, seq, hash, milliseconds since 1970
_ROW = struct.Struct(">4sI")  # fingerprint, position
_START = struct.Struct(f">Q{DIGEST_BYTES}s")  # of a head: the size and the index's digest; the tree's peaks follow
_BUCKET, _BRANCH = b"\x00", b"\x01"
_MAX_ROWS, _MAX_DEPTH = 256, 8
_DIGITS = "0123456789abcdef"
_USE = "ledger"
_APPEND = Script("ledger_append")


class LedgerDamaged(Refusal):
    def __init__(self, app: str, reason: str) -> None:
        super().__init__("ledger_damaged", f"The ledger of app {app} is damaged. {reason} Restore it from a backup.")
        self.reason = reason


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
    """Returns the first `count` entries, since the chunk may have grown, or None if they cannot be read."""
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


def _digest(node: bytes) -> bytes:
    return sha256(node).digest()[:DIGEST_BYTES]


EMPTY_DIGEST = _digest(_BUCKET)


def nodes_for(game: str) -> list[str]:
    """Names every node that could lie on the way to a game's rows, from the root down."""
    digits = _fingerprint(game).hex()
    return [digits[:depth] for depth in range(_MAX_DEPTH + 1)]


class Positions:
    """Part of the trie. It answers for the games whose `nodes_for` were read, at the same moment as `digest`."""

    def __init__(self, app: str, digest: bytes, nodes: Mapping[str, bytes | None]) -> None:
        self._app, self.digest = app, digest
        self._nodes = {name: node or _BUCKET for name, node in nodes.items()}
        self.changed: dict[str, bytes] = {}

    def candidates(self, game: str) -> list[int]:
        """Returns the game's positions in order, and any of another game with the same fingerprint."""
        rows, wanted = _rows(self._nodes[self._bucket_of(game)]), _fingerprint(game)
        return [position for fingerprint, position in rows if fingerprint == wanted]

    def add(self, game: str, position: int) -> None:
        name = self._bucket_of(game)
        digest = self._put_bucket(name, self._nodes[name] + _ROW.pack(_fingerprint(game), position))
        while name:
            parent, child = self._nodes[name[:-1]], _digest_slice(name)
            name = name[:-1]
            digest = self._put(name, parent[: child.start] + digest + parent[child.stop :])
        self.digest = digest

    def _bucket_of(self, game: str) -> str:
        """Returns the name of the game's bucket, after checking each node above it."""
        parent = None
        for name in nodes_for(game):
            node = self._nodes[name]
            if _digest(node) != (parent[_digest_slice(name)] if parent else self.digest):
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


def _digest_slice(name: str) -> slice:
    """Returns where a node's digest is in its parent."""
    start = 1 + _DIGITS.index(name[-1]) * DIGEST_BYTES
    return slice(start, start + DIGEST_BYTES)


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


class Entry(Leaf):
    position: int


class _Chunk(NamedTuple):
    leaves: list[Leaf]
    hashes: list[bytes]
    proof: list[bytes]  # from the chunk's own root upward


def ledger_key(app: str) -> str:
    return keyspace.of_app(app, "ledger")


def growth_notice(app: str) -> str:
    """Returns the message that says, on the channel for appends, that this ledger has grown."""
    return f"ledger:{app}"


def apps_with_ledger(store: Store) -> list[str]:
    found = (re.fullmatch(r"rummy:\{app:([\w.-]+)\}:ledger", key) for key in store.scan(ledger_key("*")))
    return sorted({match[1] for match in found if match})


def ledger_key_ids(store: Store) -> set[str]:
    """Returns the ids of the secrets that the ledgers' heads claim to be made under."""
    heads = store.try_batch([("HGET", ledger_key(app), "head") for app in apps_with_ledger(store)])
    for head in heads:
        if isinstance(head, StoreUnavailable):
            raise head
    return {key_id_of(head) for head in heads if isinstance(head, bytes)}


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

    def positions_of(self, game: str) -> list[int]:
        return self._positions.candidates(game)

    def entries_of(self, *games: str) -> list[Entry]:
        wanted, positions = set(games), [position for game in games for position in self.positions_of(game)]
        return [entry for entry in self._entries(positions) if entry["game"] in wanted]

    def last_entries(self, games: Sequence[str]) -> dict[str, Entry]:
        return {entry["game"]: entry for entry in self.entries_of(*games)}

    def purges_of(self, games: Sequence[str]) -> dict[str, Entry]:
        """Returns the `purged` entry of each game that has one. It is never a game's first or second entry."""
        wanted, positions = set(games), [position for game in games for position in self.positions_of(game)[2:]]
        purges = (entry for entry in self._entries(positions) if entry["type"] == "purged")
        return {entry["game"]: entry for entry in purges if entry["game"] in wanted}

    def proof(self, position: int) -> list[bytes]:
        number, index = divmod(position - 1, CHUNK_ENTRIES)
        _, hashes, above = self._load({number})[number]
        return [root_of(hashes[span.start : span.end]) for span in sibling_spans(index, len(hashes))] + above

    def append(self, leaves: Sequence[Leaf], replicas: int = 0) -> bool:
        """Adds the entries, or returns False if another writer was first. This object is then out of date."""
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
        locations = [divmod(position - 1, CHUNK_ENTRIES) for position in positions]
        chunks = self._load({number for number, _ in locations})
        return [
            {"position": position, **chunks[number].leaves[index]}
            for position, (number, index) in zip(positions, locations, strict=True)
        ]

    def _load(self, numbers: set[int]) -> dict[int, _Chunk]:
        """Reads and checks chunks. They only grow, and nodes never change, so both may be read after the head."""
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
    """Whether a node has its own field. Smaller nodes are worked out from a chunk, and partial ones from the head."""
    return span.width >= CHUNK_ENTRIES and span.width.bit_count() == 1


def _chunk_field(number: int) -> str:
    return f"entries:{number}"


def _node_field(span: Span) -> str:
    return f"node:{span.start}+{span.width}"


def _index_field(name: str) -> str:
    return f"games:{name}"
