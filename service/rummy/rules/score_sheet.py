"""The score sheet, with the working behind each score."""

from typing import Literal, TypedDict

from rummy.rules.cards import Card
from rummy.rules.events.data import ScoreRow
from rummy.rules.hands import Arrangement, best_arrangement, judge_groups
from rummy.rules.state import Ruling, ScoredRound, State
from rummy.rules.variants import VARIANTS, TotalsAre
from rummy.rules.visibility import Visibility


class CountedCard(TypedDict):
    card: Card
    points: int


class SheetRow(ScoreRow):
    basis: Literal["cards", "cap", "penalty", "winner"]  # where the points come from
    counted: list[CountedCard]
    uncapped_points: int | None


class SheetRound(TypedDict):
    number: int
    seq: int
    wild_rank: str | None
    winner: int
    eliminated: list[int]
    players: list[SheetRow]


class ScoreSheet(TypedDict):
    totals_are: TotalsAre
    rounds: list[SheetRound]
    rulings: tuple[Ruling, ...]
    totals: list[int]
    winners: tuple[int, ...]


def score_sheet(state: State, visibility: Visibility) -> ScoreSheet:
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


def counted_cards(arrangement: Arrangement) -> list[CountedCard]:
    return [{"card": card, "points": points} for card, points in arrangement.counted]


def _with_working(state: State, scored: ScoredRound, row: ScoreRow, visibility: Visibility) -> SheetRow:
    variant, seat = VARIANTS[state.variant], row["seat"]
    working: SheetRow = {**row, "basis": "cards", "counted": [], "uncapped_points": None}
    if variant.penalty(state, state.players[seat], row["outcome"]) is not None:
        return {**working, "basis": "penalty"}
    if seat == scored.data["winner"] and not variant.winners_hand_counts:
        return {**working, "basis": "winner"}

    rules = variant.hand_rules(state.options, scored.wild_rank)
    if row["melds"] or row["loose"]:
        hand = judge_groups([meld["cards"] for meld in row["melds"]], rules, row["loose"])
    elif visibility.sees(seat, scored.seq):
        hand = best_arrangement(scored.hands[seat], rules)
        working["melds"], working["loose"] = hand.shown_melds(), list(hand.loose)
    else:
        return working
    if hand.points < hand.uncapped_points:
        working["basis"] = "cap"
    return {**working, "counted": counted_cards(hand), "uncapped_points": hand.uncapped_points}
