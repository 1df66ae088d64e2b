"""Judges one group of cards: which meld it is, or why it is none."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict

from rummy.rules.cards import JOKER, RANKS, Card
from rummy.rules.hands.hand_rules import LONGEST_SEQUENCE, SHORTEST_MELD, HandRules

MeldKind: TypeAlias = Literal["pure_sequence", "impure_sequence", "set", "invalid"]

WILD_LIMIT = "A meld may not have more wilds than natural cards"
NO_CORNER = "K-A-2 is no run: a sequence cannot turn the corner at the ace."

_ACE_LOW = {rank: place for place, rank in enumerate(RANKS)}
_ACE_HIGH = {**_ACE_LOW, "A": len(RANKS)}


class ShownMeld(TypedDict):
    kind: MeldKind
    cards: list[Card]


class JudgedMeld(ShownMeld):
    reason: str | None  # why it is invalid


@dataclass(frozen=True)
class Meld:
    kind: MeldKind
    cards: tuple[Card, ...]
    reason: str | None = None

    @property
    def is_sequence(self) -> bool:
        return self.kind in ("pure_sequence", "impure_sequence")

    def as_json(self) -> JudgedMeld:
        return {"kind": self.kind, "cards": list(self.cards), "reason": self.reason}


def judge_meld(cards: Iterable[Card], rules: HandRules) -> Meld:
    """The reading that helps the holder most. The cards stay in the order given."""
    group = tuple(cards)
    if len(group) < SHORTEST_MELD:
        return Meld("invalid", group, f"A meld needs at least {SHORTEST_MELD} cards, and this has {len(group)}.")
    plain = [card for card in group if card not in rules.wild_cards]
    places = _sequence_places(group, plain, rules.natural_wild_rank, rules)
    if places is not None and _within_limit(len(places), group, rules):
        return Meld("pure_sequence" if len(places) == len(group) else "impure_sequence", group)
    if len({card[0] for card in plain}) <= 1:
        reason = _why_no_set(group, plain, rules)
        if reason is None:
            return Meld("set", group)
        # With one natural card, either meld may be meant; as a sequence only the limit stood in its way.
        if places is None or len(plain) != 1:
            return Meld("invalid", group, reason)
    if places is not None:
        return Meld("invalid", group, _too_many_wilds(len(places), group, rules))
    return Meld("invalid", group, _why_no_sequence(group, plain, rules))


def in_reading_order(sequence: Sequence[Card], rules: HandRules) -> list[Card]:
    """A valid sequence from low to high, with each wild in the place it stands for."""
    plain = [card for card in sequence if card not in rules.wild_cards]
    places = _sequence_places(sequence, plain, rules.wild_rank, rules)
    if not places:
        return list(sequence)
    wilds = list(sequence)
    for card in places.values():
        wilds.remove(card)
    # Spare wilds go on top, as far as the king.
    first = min(min(places), max(_ACE_LOW["K"], *places) + 1 - len(sequence))
    return [places.get(place) or wilds.pop() for place in range(first, first + len(sequence))]


def _sequence_places(
    group: Sequence[Card], plain: list[Card], natural_wild_rank: str | None, rules: HandRules
) -> dict[int, Card] | None:
    """The natural cards by place in the most natural reading as a sequence; None if there is no such reading."""
    if len(group) > LONGEST_SEQUENCE:
        return None
    if not plain:
        return {}
    suit = plain[0][1]
    for card in plain:
        if card[1] != suit:
            return None
    if natural_wild_rank and (itself := natural_wild_rank + suit) in group:
        return _fit([*plain, itself], len(group), rules) or _fit(plain, len(group), rules)
    return _fit(plain, len(group), rules)


def _fit(naturals: list[Card], length: int, rules: HandRules) -> dict[int, Card] | None:
    for order in (_ACE_LOW, _ACE_HIGH) if rules.ace_high else (_ACE_LOW,):
        places = {order[card[0]]: card for card in naturals}
        if len(places) == len(naturals) and max(places) - min(places) < length:
            return places
    return None


def _within_limit(naturals: int, group: Sequence[Card], rules: HandRules) -> bool:
    return not rules.limit_wilds or 2 * naturals >= len(group)


def _why_no_set(group: Sequence[Card], plain: list[Card], rules: HandRules) -> str | None:
    if not rules.sets_repeat_suits and (repeat := _repeated(plain)):
        return f"{repeat} is repeated: the natural cards of a set must all differ in suit."
    # With no other rank in the group, cards of the wild rank stand for themselves.
    naturals = plain or [card for card in group if card != JOKER and rules.natural_wild_rank]
    count = len(naturals if rules.sets_repeat_suits else set(naturals))
    if not _within_limit(count, group, rules):
        return _too_many_wilds(count, group, rules)
    if rules.max_set_size is not None and len(group) > rules.max_set_size:
        return f"A set has at most {rules.max_set_size} cards, and this has {len(group)}."
    return None


def _why_no_sequence(group: Sequence[Card], plain: list[Card], rules: HandRules) -> str:
    if len({card[1] for card in plain}) > 1:
        return "The natural cards are neither of one suit, for a sequence, nor of one rank, for a set."
    if len(group) > LONGEST_SEQUENCE:
        return f"A sequence has at most {LONGEST_SEQUENCE} cards, and this has {len(group)}."
    if repeat := _repeated(plain):
        return f"{repeat} is repeated: a sequence holds each rank once."
    high = [_ACE_HIGH[card[0]] for card in plain]
    if max(high) - min(high) < len(group):
        return "Aces are low in this game, so an ace cannot follow a king."
    low = [_ACE_LOW[card[0]] for card in plain]
    if any(all((place - first) % len(RANKS) < len(group) for place in low) for first in low):
        return NO_CORNER
    if len(plain) < len(group):
        return "The ranks are not consecutive, and there are too few wilds to fill the gaps."
    return "The ranks are not consecutive."


def _too_many_wilds(naturals: int, group: Sequence[Card], rules: HandRules) -> str:
    reason = f"{WILD_LIMIT}, and this has {len(group) - naturals} to {naturals}."
    if rules.wild_rank_always_wild and any(card != JOKER and rules.is_wild(card) for card in group):
        return f"{reason} In this game a card of the wild rank is never natural."
    return reason


def _repeated(cards: list[Card]) -> Card | None:
    return None if len(set(cards)) == len(cards) else max(cards, key=cards.count)
