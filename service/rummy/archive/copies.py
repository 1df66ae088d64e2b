"""One game's rows in the archive, and the MACs that show whether they have been edited."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import orjson

from rummy.archive.packing import unpack_entries, unpack_lines
from rummy.proofs.keyring import Keyring
from rummy.store.entries import unpack_head

Columns: TypeAlias = Mapping[Any, Any]

# Named here, so that a column that a later release adds leaves the stored MACs good.
_GAME_COLUMNS = (
    *("id", "app", "variant", "status", "result", "reason", "reference", "stacked"),
    *("created_at", "ended_at", "rounds", "events", "summary"),
)
_SEAT_COLUMNS = ("game", "player", "app", "created_at", "seat", "bot", "place", "total", "net", "state")


class Copy(NamedTuple):
    """A row that is missing has no columns."""

    id: str
    game: Columns
    seats: Sequence[Columns]
    log: Columns

    @property
    def stored_head(self) -> bytes:
        """One that cannot be read is a question mark, as it is from Redis."""
        return _bytes(self.log.get("head")) or b"?"

    @property
    def entries(self) -> Sequence[bytes]:
        return unpack_entries(self.id, _bytes(self.log.get("entries"))) or [b""]

    @property
    def attempts(self) -> list[bytes]:
        return unpack_lines(_bytes(self.log.get("attempts")))

    @property
    def ends_at_head(self) -> bool:
        """The hashes are recomputed, so any edit to the log shows in the last of them."""
        head = unpack_head(self.id, self.stored_head)
        return head is not None and self.entries[-1].startswith(bytes.fromhex(head["hash"]))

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
    """For a row of `games` alone, which is all that a list reads."""
    return keyring.verify_mac("archived-game", _game_message(game), _bytes(game.get("mac")))


def _game_message(game: Columns) -> bytes:
    return _message(game, _GAME_COLUMNS)


def _message(row: Columns, names: Sequence[str]) -> bytes:
    return orjson.dumps([row.get(name) for name in names], default=lambda value: [_bytes(value).hex()])


def _bytes(value: object) -> bytes:
    """SQLite lets an edit put any type in any column."""
    return value if isinstance(value, bytes) else b""
