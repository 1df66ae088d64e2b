"""The score sheet, with the working behind each score."""

from collections.abc import Iterable
from typing import Literal, TypeAlias, TypedDict

from rummy.rules.cards import Arrangement, HandRules
from rummy.rules.cards.melds import Meld
from rummy.rules.cards.notation import Card
from rummy.rules.table.holders import holder_at
from rummy.rules.table.payloads import Bonus, ScoreRow, SeatedPlayer
from rummy.rules.table.result import Result, result_of
from rummy.rules.table.state import Rejoin, Ruling, ScoredRound, State
from rummy.rules.table.variant import TotalsAre
from rummy.rules.table.visibility import Visibility

CountedBecause: TypeAlias = Literal["no_pure_sequence", "no_second_sequence", "not_melded"]

EXPLANATIONS: dict[str, str] = {
    "no_pure_sequence": "The hand has no pure sequence, so every card counts, even those in melds.",
    "no_second_sequence": "The hand has no second sequence, so every card counts but those of its pure sequence.",
    "not_melded": "The cards that are in no meld count.",
    "dropped": "A drop has a fixed cost, whatever the hand.",
    "wrong_declaration": "A wrong declaration has a fixed cost, whatever the hand.",
    "sat_out": "Missing three turns in a row has a fixed cost, whatever the hand.",
    "removed": "Leaving the game, or being removed from it, has a fixed cost, whatever the hand.",
}


class CountedCard(TypedDict):
    card: Card
    points: int


class SheetRow(ScoreRow, SeatedPlayer):
    basis: Literal["cards", "cap", "penalty", "winner", "unscored"]  # where the points come from
    counted: list[CountedCard]
    uncapped_points: int | None
    change: int  # what the round added to the total, or took from it
    counted_because: CountedBecause | None
    explanation: str


class SheetRound(TypedDict):
    number: int
    seq: int
    wild_rank: str | None
    wilds: list[str]
    winner: int | None
    eliminated: list[int]
    players: list[SheetRow]


class ScoreSheet(TypedDict):
    totals_are: TotalsAre
    highest_wins: bool
    losers_pay_winner: bool
    rounds: list[SheetRound]
    bonuses: tuple[Bonus, ...]  # those of the game's end
    rejoins: tuple[Rejoin, ...]
    rulings: tuple[Ruling, ...]
    totals: list[int]
    winners: tuple[int, ...]
    starting_total: int
    result: Result | None


def score_sheet(state: State, visibility: Visibility, rounds: Iterable[ScoredRound] | None = None) -> ScoreSheet:
    """Returns the sheet, with the working for `rounds`, or else for every scored round."""
    variant = state.rules
    return {
        "totals_are": variant.totals_are,
        "highest_wins": variant.highest_wins,
        "losers_pay_winner": variant.losers_pay_winner,
        "rounds": [
            {
                "number": scored.data["round"],
                "seq": scored.seq,
                "wild_rank": scored.wild_rank,
                "wilds": variant.wilds(state.options, scored.wild_rank),
                "winner": scored.data["winner"],
                "eliminated": scored.data["eliminated"],
                "players": [_with_working(state, scored, row, visibility) for row in scored.data["players"]],
            }
            for scored in (state.scored if rounds is None else rounds)
        ],
        "bonuses": state.bonuses,
        "rejoins": state.rejoins,
        "rulings": state.rulings,
        "totals": state.totals,
        "winners": state.winners,
        "starting_total": state.starting_total,
        "result": result_of(state),
    }


def counted_cards(arrangement: Arrangement) -> list[CountedCard]:
    return [{"card": card, "points": points} for card, points in arrangement.counted]


def points_by_meld(hand: Arrangement, rules: HandRules) -> list[int]:
    """Returns each group's points before any cap. A valid meld counts too while the hand lacks its sequences."""
    because = counted_because(hand, rules)

    def counts(meld: Meld) -> bool:
        if because == "no_second_sequence":
            return not meld.is_sequence
        return because == "no_pure_sequence" or meld.kind == "invalid"

    return [sum(map(rules.card_points, meld.cards)) if counts(meld) else 0 for meld in hand.melds]


def _with_working(state: State, scored: ScoredRound, row: ScoreRow, visibility: Visibility) -> SheetRow:
    plain: SheetRow = {
        **row,
        **holder_at(state, row["seat"], scored.seq),
        "basis": "cards",
        "counted": [],
        "uncapped_points": None,
        "change": row["total"] - scored.totals_before[row["seat"]],
        "counted_because": None,
        "explanation": "The hand is scored as it stood, and is not shown.",
    }
    return state.rules.working(state, scored, plain, visibility)


def counted_because(hand: Arrangement, rules: HandRules) -> CountedBecause | None:
    if rules.needs_sequences:
        if not any(meld.kind == "pure_sequence" for meld in hand.melds):
            return "no_pure_sequence"
        if sum(meld.is_sequence for meld in hand.melds) < 2:
            return "no_second_sequence"
    return "not_melded" if hand.counted else None
