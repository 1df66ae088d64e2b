"""Which rulings a game would take now. Each is tried on a copy, so this list cannot disagree with the rules."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypedDict

from rummy.pacing import paced
from rummy.rules.decider import decision_on
from rummy.rules.table.commands import MakeRuling, RulingKind
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.state import Player, State

_ABOUT_A_SEAT = ("note", "adjust", "remove", "substitute")


class LegalRuling(TypedDict):
    kind: RulingKind
    seats: list[int] | None  # None for a kind that names no seat


def legal_rulings(state: State, kinds: Iterable[RulingKind], now: int) -> list[LegalRuling]:
    def is_taken(ruling: MakeRuling) -> bool:
        try:
            decision_on(state, ruling, now)
        except Refusal:
            return False
        return True

    legal: list[LegalRuling] = []
    for kind in paced(iter(kinds)):
        ruling = MakeRuling(kind=kind, reason="", key_id="", seconds=1 if kind == "extend" else None)
        if kind not in _ABOUT_A_SEAT:
            if is_taken(ruling):
                legal.append({"kind": kind, "seats": None})
        elif seats := [each.seat for each in state.players if is_taken(_about(each, ruling, state))]:
            legal.append({"kind": kind, "seats": seats})
    return legal


def _about(player: Player, ruling: MakeRuling, state: State) -> MakeRuling:
    """Returns the ruling about this seat in a form that the game takes if it takes any."""
    ruling = replace(ruling, seat=player.seat)
    if ruling.kind == "adjust":
        payer = (player.seat + 1) % len(state.players) if state.rules.losers_pay_winner else None
        return replace(ruling, amount=1, from_seat=payer)
    if ruling.kind == "substitute":
        return replace(ruling, player={"id": player.id, "bot": None if player.bot else "easy"})
    return ruling
