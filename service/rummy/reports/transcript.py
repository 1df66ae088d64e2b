"""A game in words: a line for each event, and the table at one moment. It shows only the cards in the events given."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

from rummy.pacing import paced
from rummy.reports import words
from rummy.reports.families import family_of
from rummy.reports.sentences import sentences
from rummy.rules.cards.notation import HIDDEN
from rummy.rules.decider import evolve
from rummy.rules.table.events import Actor, Event
from rummy.rules.table.state import State
from rummy.rules.table.views import PlayerView, view
from rummy.rules.table.visibility import Visibility
from rummy.text import counted, for_spreadsheet, for_terminal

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


TABLE_COLUMNS = ("game", "seq", "place", "seat", "player", "state", "total", "count", "cards")


def table_as_text(state: State) -> str:
    seen = view(state, Visibility(everything=True))
    status = state.status + (", and void" if state.void else ", and paused" if state.paused else "")
    said = [f"Status: {status}." + (f" {words.winners(state)}" if state.winners else "")]
    if table := seen["round"]:
        cut = f" Cut card: {table['cut_card']}." if table["cut_card"] else ""
        dealer = words.name(state, table["dealer"])
        said.append(f"Round {table['number']}. Dealer: {dealer}.{cut} {family_of(state).round_rules(state)}")
        said.append(f"Stock, top first: {_pile(state.round.stock)}")
        said.append(f"Discards, top last: {_pile(table['discards'])}")
    if turn := seen["turn"]:
        limit = f", by {turn['deadline']}" if turn["deadline"] else ""
        step = "take the first discard or pass" if turn["phase"] == "offer" else turn["phase"]
        said.append(f"Turn {turn['number']}: {words.name(state, turn['seat'])} to {step}{limit}.")
    said += [_seat(state, player) for player in seen["players"]]
    return "".join(f"{for_terminal(line)}\n" for line in said)


def table_rows(game: str, state: State) -> list[Sequence[object]]:
    table = state.round
    places: list[tuple[str, int | None, str | None, str | None, int | None, Sequence[str]]] = [
        ("hand", player["seat"], player["id"], player["state"], player["total"], player["hand"] or ())
        for player in view(state, Visibility(everything=True))["players"]
    ]
    piles = {"cut": (table.cut_card,) if table.cut_card else (), "stock": table.stock, "discards": table.discards}
    places += [(place, None, None, None, None, pile) for place, pile in piles.items() if pile]
    return [(game, state.version, *place, len(pile), words.cards(_known(pile))) for *place, pile in places]


def _seat(state: State, player: PlayerView) -> str:
    standing = f"{player['state'].replace('_', ' ')}, total {player['total']}"
    return f"Seat {player['seat']}, {words.name(state, player['seat'])}, {standing}: {_pile(player['hand'] or ())}"


def _pile(pile: Sequence[str]) -> str:
    known = _known(pile)
    parts = [words.cards(known)] if known else []
    if hidden := len(pile) - len(known):
        parts.append(counted(hidden, "hidden card"))
    return words.listed(parts) or "no cards"


def _known(pile: Sequence[str]) -> list[str]:
    return [card for card in pile if card != HIDDEN]
