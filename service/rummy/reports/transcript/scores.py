"""A scored round in words, with the working behind each hand's points."""

from dataclasses import replace

from rummy.reports.transcript import words
from rummy.rules.events import Json
from rummy.rules.evolve import HIDDEN
from rummy.rules.score_sheet import score_sheet
from rummy.rules.state import State
from rummy.rules.visibility import Visibility
from rummy.text.plurals import counted

_OUTCOMES = {
    "declared": "declared",
    "last_left": "was the last one left",
    "shown": "shows the hand",
    "dropped": "dropped",
    "wrong_declaration": "declared wrongly",
    "removed": "was removed",
}


def scored_round(state: State) -> list[str]:
    """The round that was scored last: its result, then each hand."""
    visibility = Visibility(everything=not any(HIDDEN in hand for hand in state.scored[-1].hands))
    [sheet] = score_sheet(replace(state, scored=state.scored[-1:]), visibility)["rounds"]
    said = f"The referee scores round {sheet['number']}, which {words.name(state, sheet['winner'])} wins."
    if out := sheet["eliminated"]:
        said += f" {words.names(state, out)} {'is' if len(out) == 1 else 'are'} eliminated."
    return [said, *(_hand(state, row) for row in sheet["players"])]


def _hand(state: State, row: Json) -> str:
    points = counted(row["points"], "point")
    cost = f"a penalty of {points}" if row["basis"] == "penalty" else points
    said = f"{words.name(state, row['seat'])} {_OUTCOMES[row['outcome']]}: {cost}, total {row['total']}."
    if row["melds"]:
        said += f" Melds: {words.melds(row['melds'])}."
    if row["loose"]:
        said += f" Loose: {words.cards(row['loose'])}."
    if row["counted"]:
        each = " + ".join(f"{card['card']} {card['points']}" for card in row["counted"])
        cap = f", capped at {row['points']}" if row["basis"] == "cap" else ""
        said += f" Counted: {each} = {row['uncapped_points']}{cap}."
    return said
