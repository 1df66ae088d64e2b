"""A scored round in words, with the working behind each hand's points."""

from dataclasses import replace

from rummy.reports.transcript import words
from rummy.rules.events.data import Outcome
from rummy.rules.evolve import HIDDEN
from rummy.rules.score_sheet import EXPLANATIONS, SheetRow, score_sheet
from rummy.rules.state import State
from rummy.rules.visibility import Visibility
from rummy.text.plurals import counted

_OUTCOMES: dict[Outcome, str] = {
    "declared": "declared",
    "last_left": "was the last one left",
    "shown": "shows the hand",
    "dropped": "dropped",
    "wrong_declaration": "declared wrongly",
    "removed": "was removed",
}


def round_result(state: State) -> str:
    """Of the round that was scored last."""
    scored = state.scored[-1].data
    said = f"The referee scores round {scored['round']}, which {words.name(state, scored['winner'])} wins."
    if out := scored["eliminated"]:
        said += f" {words.names(state, out)} {'is' if len(out) == 1 else 'are'} eliminated."
    return said


def scored_hands(state: State) -> list[str]:
    """A paragraph for each hand of the round that was scored last."""
    visibility = Visibility(everything=not any(HIDDEN in hand for hand in state.scored[-1].hands))
    [sheet] = score_sheet(replace(state, scored=state.scored[-1:]), visibility)["rounds"]
    return [_hand(state, row) for row in sheet["players"]]


def _hand(state: State, row: SheetRow) -> str:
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
    if row["counted_because"] in ("no_pure_sequence", "no_second_sequence"):
        said += f" {EXPLANATIONS[row['counted_because']]}"
    return said
