"""What a list of games is asked for, in terms that Redis and the archive share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from rummy.listing.rows import Row, player_ids_in, waiting_ids_in
from rummy.rules.table.state import STATUSES

ENDED = ("finished", "aborted")
LIVE = tuple(status for status in STATUSES if status not in ENDED)

TimeAndGame = TypeVar("TimeAndGame", bound=tuple[float, str | bytes])


class Cursor(NamedTuple):
    """Where a game comes in a list."""

    time: int
    game: str


class Window(NamedTuple):
    """Up to `size` games that follow `after`. `since` is included and `until` is not."""

    since: int | None
    until: int | None
    after: Cursor | None
    size: int
    newest_first: bool = True

    @property
    def times(self) -> tuple[int, int]:
        """The earliest and the latest time that a game on the page may have."""
        earliest, latest = self.since or 0, 2**53 if self.until is None else self.until - 1
        if self.after is None:
            return earliest, latest
        time = self.after.time
        return (earliest, min(latest, time)) if self.newest_first else (max(earliest, time), latest)

    def first_of(self, *found: Sequence[TimeAndGame]) -> list[TimeAndGame]:
        return sorted(set().union(*found), reverse=self.newest_first)[: self.size]


@dataclass(frozen=True)
class Search:
    player: str | None = None
    status: Sequence[str] = ()
    variant: str | None = None
    reference: str | None = None
    reference_prefix: str | None = None
    waiting_on: str | None = None
    since: int | None = None
    until: int | None = None
    with_contradicted: bool = False  # also find an archived game whose log contradicts the ledger

    @cached_property
    def statuses(self) -> list[str]:
        """The statuses that a game must have one of, to be found."""
        asked = [status for status in STATUSES if status in self.status or not self.status]
        return [status for status in asked if status not in ENDED or self.waiting_on is None]

    @property
    def only_live(self) -> bool:
        return set(ENDED).isdisjoint(self.statuses)

    def matches(self, row: Row) -> bool:
        return (
            row["status"] in self.statuses
            and self.variant in (None, row["variant"])
            and self.reference in (None, row["reference"])
            and (row["reference"] or "").startswith(self.reference_prefix or "")
            and (self.player is None or self.player in player_ids_in(row))
            and (self.waiting_on is None or self.waiting_on in waiting_ids_in(row))
        )
