"""One game's rows in the archive: how they are made and packed, and the MACs that show whether they were edited.

A log is stored as lines of JSON under zlib, without its hashes: they do not compress, and the signed head vouches for
the recomputed ones.
"""

import secrets
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import orjson

from rummy.listing import rows
from rummy.pacing import paced
from rummy.proofs.chain import canonical, hash_of
from rummy.proofs.keyring import Keyring
from rummy.rules.table.result import result_of
from rummy.rules.table.times import read_time
from rummy.store.attempts import readable
from rummy.store.entries import HASH_BYTES, unpack_events, unpack_head
from rummy.store.game import Game
from rummy.store.log import LogPage

Columns: TypeAlias = Mapping[Any, Any]

# The MACs cover only these columns, so that a column that a later release adds leaves them good.
_GAME_COLUMNS = (
    *("id", "app", "variant", "status", "result", "reason", "reference", "stacked"),
    *("created_at", "ended_at", "rounds", "events", "summary"),
)
_STANDING = ("seat", "bot", "place", "total", "net", "state")
_SEAT_COLUMNS = ("game", "player", "app", "created_at", *_STANDING)
# Far more than the longest log. A forged row could otherwise fill the memory.
_MAX_BYTES = 64 << 20


def pack_lines(lines: Iterable[bytes]) -> bytes:
    return zlib.compress(b"\n".join(lines))


def unpack_lines(packed: bytes) -> list[bytes]:
    """Returns the lines. Data that cannot be unpacked becomes one unreadable line, and so reads as damage."""
    try:
        return zlib.decompressobj().decompress(packed, _MAX_BYTES).splitlines()
    except zlib.error:
        return [packed]


@lru_cache(maxsize=4)  # so that paging through a long log unpacks it once
def unpack_entries(game: str, packed: bytes) -> tuple[bytes, ...]:
    """Returns the entries as Redis held them. An edit gives other hashes, which do not lead to the head."""
    entries = [bytes(HASH_BYTES) + line for line in unpack_lines(packed)]
    prev = None
    with suppress(TypeError):
        for at, event in enumerate(paced(unpack_events(entries, 1))):
            prev = hash_of(game, event, prev)
            entries[at] = bytes.fromhex(prev) + entries[at][HASH_BYTES:]
    return tuple(entries)


def column_text(text: str) -> str:
    """Replaces each NUL, which PostgreSQL's text cannot hold."""
    return text.replace("\0", "\ufffd")


class Copy(NamedTuple):
    """One game's rows. A row that is missing has no columns."""

    id: str
    game: Columns
    seats: Sequence[Columns]
    log: Columns

    @property
    def stored_head(self) -> bytes:
        """The signed head. An unreadable one gives `?`, so that the game counts as damaged and not as missing."""
        return _bytes(self.log.get("head")) or b"?"

    @property
    def entries(self) -> Sequence[bytes]:
        return unpack_entries(self.id, _bytes(self.log.get("entries"))) or [b""]

    @property
    def attempts(self) -> list[bytes]:
        return unpack_lines(_bytes(self.log.get("attempts")))

    @property
    def ends_at_head(self) -> bool:
        """Whether the last recomputed hash is the head's, which any edit to the log would change."""
        head = unpack_head(self.id, self.stored_head)
        return head is not None and self.entries[-1].startswith(bytes.fromhex(head["hash"]))

    def page(self, after: int = 0, limit: int | None = None) -> LogPage:
        entries = self.entries
        wanted = entries[after : None if limit is None else after + limit]
        return LogPage(self.stored_head, len(entries), list(wanted), archived=True)

    def with_macs(self, keyring: Keyring) -> "Copy":
        game = {**self.game, "mac": keyring.mac("archived-game", _game_message(self.game))}
        return self._replace(game=game, log={**self.log, "mac": keyring.mac("archived-copy", self._message())})

    def is_ours(self, keyring: Keyring) -> bool:
        """Whether the plain columns and the refused moves are those that we wrote beside this head."""
        mac = _bytes(self.log.get("mac"))
        return game_is_ours(self.game, keyring) and keyring.verify_mac("archived-copy", self._message(), mac)

    def _message(self) -> bytes:
        seats = sorted(_message(seat, _SEAT_COLUMNS) for seat in self.seats)
        return _message(self.log, ["attempts"]) + b"\n".join([_game_message(self.game), *seats, self.stored_head])


def game_is_ours(game: Columns, keyring: Keyring) -> bool:
    """Checks a row of `games` alone, which is all that a list reads."""
    return keyring.verify_mac("archived-game", _game_message(game), _bytes(game.get("mac")))


def _game_message(game: Columns) -> bytes:
    return _message(game, _GAME_COLUMNS)


def _message(row: Columns, names: Sequence[str]) -> bytes:
    return orjson.dumps([row.get(name) for name in names], default=lambda value: [_bytes(value).hex()])


def _bytes(value: object) -> bytes:
    """Treats any other type as empty, since SQLite lets an edit put any type in any column."""
    return value if isinstance(value, bytes) else b""


def copy_of(game: Game, entries: list[bytes], attempts: list[list[bytes]]) -> Copy:
    state, result = game.state, result_of(game.state)
    assert result and state.ended_at
    common = {"app": state.app, "created_at": read_time(state.created_at)}
    game_row = {
        "id": game.id,
        **common,
        "variant": state.variant,
        "status": state.status,
        "result": result["status"],
        "reason": result["reason"],
        "reference": state.reference and column_text(state.reference),
        "stacked": state.stacked,
        "ended_at": read_time(state.ended_at),
        "rounds": len(state.scored),
        "events": state.version,
        "summary": rows.packed_row(state),
    }
    standings: dict[str, Columns] = {standing["id"]: standing for standing in result["standings"]}
    seats = {
        column_text(id): {name: standings.get(id, {}).get(name) for name in _STANDING} for id in rows.player_ids(state)
    }
    log_row = {
        "game": game.id,
        "revision": secrets.randbits(31),
        "head": game.stored_head,
        "attempts": pack_lines(canonical(attempt) for stored in attempts for attempt in readable(stored)),
        "entries": pack_lines(entry[HASH_BYTES:] for entry in entries),
    }
    seat_rows = [{"game": game.id, "player": player, **common, **columns} for player, columns in seats.items()]
    return Copy(game.id, game_row, seat_rows, log_row)
