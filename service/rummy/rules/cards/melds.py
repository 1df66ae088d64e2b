"""Judges groups of cards and whole hands: which melds they make, what they count, and whether they can go out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Literal, TypeAlias, TypedDict

from rummy.rules.cards.notation import DECK, JOKER, RANKS, Card

SHORTEST_MELD = 3
LARGEST_HAND = 14
LONGEST_SEQUENCE = len(RANKS)
# The solver adds up a hand in 16 bits, which is room for the largest hand at up to 292 points a card.
MAX_CARD_POINTS = 250
WILD = "wild"

# Points that replace the usual ones: for a rank, for `WILD`, or for `JOKER`, which otherwise counts as a wild.
HousePoints: TypeAlias = tuple[tuple[str, int], ...]


@dataclass(frozen=True, kw_only=True)
class HandRules:
    wild_rank: str | None
    ace_high: bool  # Q-K-A is a sequence, as well as A-2-3.
    limit_wilds: bool  # No meld has more wilds than natural cards.
    wild_rank_always_wild: bool = False  # For that limit, a card of the wild rank is wild even in its own place.
    sets_repeat_suits: bool
    max_set_size: int | None
    needs_sequences: bool  # Two sequences, one of them pure: to declare, and for other melds to be free.
    ace_points: int
    wild_points: int
    house_points: HousePoints = ()
    max_points: int | None
    declare_size: int | None

    @cached_property
    def wild_cards(self) -> frozenset[Card]:
        return _wild_cards(self.wild_rank)

    @cached_property
    def points_by_card(self) -> Mapping[Card, int]:
        return _points_by_card(self.wild_rank, self.ace_points, self.wild_points, self.house_points)

    @property
    def natural_wild_rank(self) -> str | None:
        """The wild rank, if its cards may also stand for themselves."""
        return None if self.limit_wilds and self.wild_rank_always_wild else self.wild_rank

    def is_wild(self, card: Card) -> bool:
        return card in self.wild_cards

    def card_points(self, card: Card) -> int:
        return self.points_by_card[card]


# Each hand is judged with a new `HandRules`. Sharing these tables takes about a tenth off the time to solve it.
@lru_cache(maxsize=16)
def _wild_cards(wild_rank: str | None) -> frozenset[Card]:
    return frozenset((JOKER, *(card for card in DECK if card[0] == wild_rank)))


@lru_cache(maxsize=256)
def _points_by_card(wild_rank: str | None, ace_points: int, wild_points: int, house: HousePoints) -> Mapping[Card, int]:
    points = {rank: min(number, 10) for number, rank in enumerate(RANKS, start=1)}
    points |= {"A": ace_points, WILD: wild_points, **dict(house)}
    by_card = {card: points[WILD if card[0] == wild_rank else card[0]] for card in DECK}
    return by_card | {JOKER: points.get(JOKER, points[WILD])}


MeldKind: TypeAlias = Literal["pure_sequence", "impure_sequence", "set", "invalid"]

WILD_LIMIT = "A meld may not have more wilds than natural cards"
NO_ROOM = "Spare wilds count as melded only if the valid melds have room for them."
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
    """Judges one group by the reading that helps its holder most. The cards stay in the order given."""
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
    """Orders a valid sequence from low to high, with each wild in the place that it stands for."""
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
    """Maps each place in the sequence to its natural card, using as many as it can. Returns None for no sequence."""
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


def judge_declaration(groups: Iterable[Iterable[Card]], rules: HandRules, loose: Iterable[Card] = ()) -> Arrangement:
    """Judges groups as a player laid them out, where one or two spare wilds may stand apart.

    Such a group is melded if its wilds could join the valid melds. It stays where it was put, and has the kind "set",
    since it counts for nothing and is no sequence.
    """
    melds = [judge_meld(group, rules) for group in groups]
    valid = [meld for meld in melds if meld.kind != "invalid"]
    spare = [
        place
        for place, meld in enumerate(melds)
        if 0 < len(meld.cards) < SHORTEST_MELD and rules.wild_cards.issuperset(meld.cards)
    ]
    # If there is no room for them all, the cheapest are the first to be left out.
    spare.sort(key=lambda place: -sum(map(rules.card_points, melds[place].cards)))
    while spare and not _can_join(_cards_of([melds[place] for place in spare]), valid, rules):
        place = spare.pop()
        melds[place] = Meld("invalid", melds[place].cards, NO_ROOM)
    for place in spare:
        melds[place] = Meld("set", melds[place].cards)
    return judge_hand(melds, tuple(loose), rules)


def _can_join(wilds: Sequence[Card], melds: Sequence[Meld], rules: HandRules) -> bool:
    """Says whether the melds can share out the wilds, and still have a pure sequence if they need and had one."""
    keep_pure = rules.needs_sequences and any(meld.kind == "pure_sequence" for meld in melds)
    for homes in product(range(len(melds)), repeat=len(wilds)):
        groups = [list(meld.cards) for meld in melds]
        for wild, home in zip(wilds, homes, strict=True):
            groups[home].append(wild)
        kinds = {judge_meld(group, rules).kind for group in groups}
        if "invalid" not in kinds and ("pure_sequence" in kinds or not keep_pure):
            return True
    return False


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
    """Says whether a loose wild would be in a meld, were it not for `limit_wilds`."""
    wilds = sum(map(rules.is_wild, ungrouped))
    if wilds >= SHORTEST_MELD - 1 and len(ungrouped) >= SHORTEST_MELD:
        return True
    valid = [meld for meld in melds if meld.kind != "invalid"]
    return bool(wilds and valid) and all(judge_meld((*meld.cards, JOKER), rules).kind == "invalid" for meld in valid)


def _cards_of(melds: Sequence[Meld]) -> tuple[Card, ...]:
    return tuple(card for meld in melds for card in meld.cards)
