"""The score sheet, with the working behind each score."""

from rummy.rules.events import Json
from rummy.rules.hands import Arrangement, best_arrangement, judge_groups
from rummy.rules.state import ScoredRound, State
from rummy.rules.variants import VARIANTS
from rummy.rules.visibility import Visibility


def score_sheet(state: State, visibility: Visibility) -> Json:
    return {
        "totals_are": VARIANTS[state.variant].totals_are,
        "rounds": [
            {
                "number": scored.data["round"],
                "seq": scored.seq,
                "wild_rank": scored.wild_rank,
                "winner": scored.data["winner"],
                "eliminated": scored.data["eliminated"],
                "players": [_with_working(state, scored, row, visibility) for row in scored.data["players"]],
            }
            for scored in state.scored
        ],
        "rulings": state.rulings,
        "totals": state.totals,
        "winners": state.winners,
    }


def counted_cards(arrangement: Arrangement) -> list[Json]:
    return [{"card": card, "points": points} for card, points in arrangement.counted]


def _with_working(state: State, scored: ScoredRound, row: Json, visibility: Visibility) -> Json:
    """Adds `basis`, which says where the points come from, and the cards that counted."""
    variant, seat = VARIANTS[state.variant], row["seat"]
    working: Json = {**row, "basis": "cards", "counted": [], "uncapped_points": None}
    if variant.penalty(state, state.players[seat], row["outcome"]) is not None:
        return {**working, "basis": "penalty"}
    if seat == scored.data["winner"] and not variant.winners_hand_counts:
        return {**working, "basis": "winner"}

    rules = variant.hand_rules(state.options, scored.wild_rank)
    if row["melds"] or row["loose"]:
        hand = judge_groups([meld["cards"] for meld in row["melds"]], rules, row["loose"])
    elif visibility.sees(seat, scored.seq):
        hand = best_arrangement(scored.hands[seat], rules)
        working["melds"] = [{"kind": meld.kind, "cards": meld.cards} for meld in hand.melds]
        working["loose"] = hand.loose
    else:
        return working
    basis = "cap" if hand.points < hand.uncapped_points else "cards"
    return {**working, "basis": basis, "counted": counted_cards(hand), "uncapped_points": hand.uncapped_points}
