"""The table at one moment, in words or as rows. It shows the cards that the events so far held, and no others."""

from collections.abc import Sequence

from rummy.reports.transcript import words
from rummy.rules.table.evolve import HIDDEN
from rummy.rules.table.state import State
from rummy.rules.table.views import PlayerView, view
from rummy.rules.table.visibility import Visibility
from rummy.text import counted, for_terminal

TABLE_COLUMNS = ("game", "seq", "place", "seat", "player", "state", "total", "count", "cards")


def table_as_text(state: State) -> str:
    seen = view(state, Visibility(everything=True))
    status = state.status + (", and void" if state.void else ", and paused" if state.paused else "")
    said = [f"Status: {status}." + (f" {words.winners(state)}" if state.winners else "")]
    if table := seen["round"]:
        cut = f" Cut card: {table['cut_card']}." if table["cut_card"] else ""
        dealer = words.name(state, table["dealer"])
        said.append(f"Round {table['number']}. Dealer: {dealer}.{cut} {words.wilds(table['wild_rank'])}")
        said.append(f"Stock, top first: {_pile(state.round.stock)}")
        said.append(f"Discards, top last: {_pile(table['discards'])}")
    if turn := seen["turn"]:
        limit = f", by {turn['deadline']}" if turn["deadline"] else ""
        said.append(f"Turn {turn['number']}: {words.name(state, turn['seat'])} to {turn['phase']}{limit}.")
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
