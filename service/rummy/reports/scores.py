"""The score sheet as the API gives it: with who held the seats at each ruling, and why a best total does not win."""

from collections.abc import Iterable
from typing import Literal, TypeAlias, TypedDict, get_args

from rummy.pacing import paced
from rummy.rules.table.holders import holder_at
from rummy.rules.table.score_sheet import score_sheet
from rummy.rules.table.state import ScoredRound, State
from rummy.rules.table.visibility import Visibility

CannotWinBecause: TypeAlias = Literal["eliminated", "removed", "bonuses"]

CANNOT_WIN_BECAUSE: tuple[CannotWinBecause, ...] = get_args(CannotWinBecause)


class CannotWin(TypedDict):
    seat: int
    because: CannotWinBecause


def scores(state: State, visibility: Visibility, rounds: Iterable[ScoredRound] | None = None) -> dict[str, object]:
    sheet = score_sheet(state, visibility, rounds)
    rulings = [
        {**ruling, "holders": [holder_at(state, player.seat, ruling["seq"]) for player in state.players]}
        for ruling in paced(state.rulings)
    ]
    return {**sheet, "rulings": rulings, "cannot_win": cannot_win(state)}


def cannot_win(state: State) -> list[CannotWin]:
    """Lists the seats that the totals alone would make winners of a finished game, but that are not."""
    if not state.winners:
        return []
    sign = 1 if state.rules.highest_wins else -1
    winning = max(sign * state.players[seat].total for seat in state.winners)
    # An equal total that is still in the game has lost a tie-break, which the score sheet shows.
    return [
        {"seat": player.seat, "because": player.gone or "bonuses"}
        for player in state.players
        if player.seat not in state.winners
        and (sign * player.total >= winning if player.gone else sign * player.total > winning)
    ]
