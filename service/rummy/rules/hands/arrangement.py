"""Judges a whole hand as it is grouped: what counts, and whether it can be declared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rummy.rules.cards import JOKER, Card
from rummy.rules.hands.hand_rules import SHORTEST_MELD, HandRules
from rummy.rules.hands.melds import NO_CORNER, WILD_LIMIT, Meld, ShownMeld, judge_meld


@dataclass(frozen=True)
class Arrangement:
    melds: tuple[Meld, ...]
    loose: tuple[Card, ...]  # Cards in no valid meld, those of invalid groups included.
    counted: tuple[tuple[Card, int], ...]
    uncapped_points: int
    points: int
    can_declare: bool
    reasons: tuple[str, ...]  # Why it cannot be declared.

    def shown_melds(self) -> list[ShownMeld]:
        return [{"kind": meld.kind, "cards": list(meld.cards)} for meld in self.melds]


def judge_groups(groups: Iterable[Iterable[Card]], rules: HandRules, loose: Iterable[Card] = ()) -> Arrangement:
    return judge_hand([judge_meld(group, rules) for group in groups], tuple(loose), rules)


def judge_hand(melds: Sequence[Meld], ungrouped: tuple[Card, ...], rules: HandRules) -> Arrangement:
    loose: tuple[Card, ...] = ()
    reasons = []
    size = len(ungrouped)
    for meld in melds:
        size += len(meld.cards)
        if meld.kind == "invalid":
            loose += meld.cards
            reasons.append(f"{' '.join(meld.cards) or 'An empty group'} is not a meld. {meld.reason}")
    loose += ungrouped
    if ungrouped:
        reasons.append(f"{' '.join(ungrouped)} {'is' if len(ungrouped) == 1 else 'are'} in no meld.")
        if rules.limit_wilds and _limit_keeps_wilds_loose(melds, ungrouped, rules):
            reasons[-1] += f" {WILD_LIMIT}."
        if any(card[0] == "A" and "K" + card[1] in ungrouped and "2" + card[1] in ungrouped for card in ungrouped):
            reasons[-1] += f" {NO_CORNER}"

    counting = loose
    if rules.needs_sequences:
        if not any(meld.kind == "pure_sequence" for meld in melds):
            reasons.append("There is no pure sequence. A declaration needs two sequences, one of them pure.")
            counting = _cards_of(melds) + ungrouped
        elif sum(meld.is_sequence for meld in melds) < 2:
            reasons.append("There is no second sequence. A declaration needs two sequences, one of them pure.")
            counting = _cards_of([meld for meld in melds if not meld.is_sequence]) + ungrouped

    if rules.declare_size not in (None, size):
        reasons.append(f"A declaration needs exactly {rules.declare_size} cards, and this has {size}.")
    elif not size:
        reasons.append("There are no cards to declare.")

    prices = rules.points_by_card
    each = [prices[card] for card in counting]
    uncapped = sum(each)
    points = uncapped if rules.max_points is None else min(uncapped, rules.max_points)
    counted = tuple(zip(counting, each, strict=True))
    return Arrangement(tuple(melds), loose, counted, uncapped, points, not reasons, tuple(reasons))


def _limit_keeps_wilds_loose(melds: Sequence[Meld], ungrouped: tuple[Card, ...], rules: HandRules) -> bool:
    """But for the limit, two wilds would meld with any card, and one would join any meld."""
    wilds = sum(map(rules.is_wild, ungrouped))
    if wilds >= SHORTEST_MELD - 1 and len(ungrouped) >= SHORTEST_MELD:
        return True
    valid = [meld for meld in melds if meld.kind != "invalid"]
    return bool(wilds and valid) and all(judge_meld((*meld.cards, JOKER), rules).kind == "invalid" for meld in valid)


def _cards_of(melds: Sequence[Meld]) -> tuple[Card, ...]:
    return tuple(card for meld in melds for card in meld.cards)
