"""A line for each event, and the lines as text or CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

from rummy.pacing import paced
from rummy.reports.transcript.sentences import sentences
from rummy.rules.table.events import Actor, Event
from rummy.rules.table.evolve import evolve
from rummy.rules.table.state import State
from rummy.text import for_spreadsheet, for_terminal

CSV_COLUMNS = ("game", "seq", "at", "round", "actor", "type", "seat", "player", "text")


class Line(NamedTuple):
    """One event. `paragraphs` are safe to print; a scored round has one for each hand."""

    seq: int
    at: str
    round: int | None
    actor: Actor
    type: str
    seat: int | None
    player: str | None
    paragraphs: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(self.paragraphs)

    def as_json(self) -> dict[str, object]:
        fields = self._asdict()
        del fields["paragraphs"]
        return {**fields, "text": self.text}

    def as_text(self) -> str:
        margin = for_terminal(f"{self.seq:>5}  {self.at}  {self.actor:<8}  ")
        return margin + f"\n{' ' * len(margin)}  ".join(self.paragraphs)


class Teller:
    """Turns a game's events into lines, one at a time from the first."""

    def __init__(self) -> None:
        self.state = State()

    def tell(self, event: Event) -> Line:
        state = self.state
        evolve(state, event)
        seat = cast(int | None, event["data"].get("seat"))
        number = len(state.scored) + 1 if event["type"] == "hand_dealt" else state.round.number
        player = None if seat is None else state.players[seat].id
        paragraphs = tuple(map(for_terminal, sentences(state, event)))
        return Line(event["seq"], event["at"], number or None, event["actor"], event["type"], seat, player, paragraphs)


def transcript(events: Iterable[Event]) -> list[Line]:
    return list(map(Teller().tell, paced(events)))


def as_text(game: str, lines: Iterable[Line]) -> str:
    return f"Game {for_terminal(game)}\n" + "".join(f"{line.as_text()}\n" for line in paced(lines))


def csv_rows(game: str, lines: Iterable[Line]) -> list[Sequence[object]]:
    return [(game, *line.as_json().values()) for line in paced(lines)]


def as_csv(rows: Iterable[Sequence[object]], header: Sequence[str] = CSV_COLUMNS) -> str:
    written = io.StringIO()
    writer = csv.writer(written)
    writer.writerow(header)
    writer.writerows([_cell(value) for value in row] for row in paced(rows))
    text = written.getvalue()
    # Excel needs the byte-order mark to read UTF-8. Other readers are spared it where it makes no difference.
    return text if text.isascii() else "\ufeff" + text


def _cell(value: object) -> object:
    return value if value is None or isinstance(value, int) else for_spreadsheet(str(value))
