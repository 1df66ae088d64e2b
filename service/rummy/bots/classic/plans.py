"""Plans: ways to finish a hand, each priced by the effort of drawing the cards that it lacks.

An effort of 1 is the wait for one card with four outs, as when two neighbours want either end. A beam search adds one
draft at a time, so the work is bounded whatever the hand.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from operator import add
from typing import NamedTuple

from rummy.bots.classic.position import Position
from rummy.rules.cards import HandRules
from rummy.rules.cards.melds import LARGEST_HAND, SHORTEST_MELD
from rummy.rules.cards.notation import DECK, JOKER, RANKS, SUITS, Card

# A longer meld can be split in two.
_LONGEST = 2 * SHORTEST_MELD - 1


class Draft(NamedTuple):
    """A meld that some held cards make, or could grow into."""

    cards: tuple[Card, ...]
    holes: tuple[float, ...]  # for each missing card, its outs: how many unseen natural cards would do
    spare_outs: float  # the unseen cards that would make the finished meld longer
    is_sequence: bool


def draft_sequences(hand: Sequence[Card], outs: Mapping[Card, float], rules: HandRules) -> Iterator[Draft]:
    """Yields the hand's possible sequences. A card of the wild rank stands for itself in them."""
    ranks = RANKS + "A" * rules.ace_high
    for suit in SUITS:
        line = [rank + suit for rank in ranks]
        wanted = [*(outs.get(card, 0) for card in line), 0]  # the 0 stands beyond both ends
        held = [place for place, card in enumerate(line) if card in hand]
        for first, low in enumerate(held):
            for last in range(first + 1, len(held)):
                high, places = held[last], held[first : last + 1]
                holes = tuple(wanted[place] for place in range(low, high) if place not in places)
                if high - low >= _LONGEST or len(holes) > 2:
                    break
                ends = wanted[low - 1] + wanted[high + 1]
                cards = tuple(line[place] for place in places)
                yield Draft(cards, (ends,) if high - low == 1 else holes, ends, True)


def draft_sets(hand: Sequence[Card], outs: Mapping[Card, float], rules: HandRules) -> Iterator[Draft]:
    largest = min(rules.max_set_size or LARGEST_HAND, _LONGEST)
    by_rank: dict[str, list[Card]] = {}
    for card in sorted(hand if rules.sets_repeat_suits else set(hand)):
        if card != JOKER and card[0] != rules.wild_rank:
            by_rank.setdefault(card[0], []).append(card)
    for rank, held in by_rank.items():
        for count in range(2, min(len(held), largest) + 1):
            for cards in dict.fromkeys(combinations(held, count)):
                fitting = [rank + suit for suit in SUITS if rules.sets_repeat_suits or rank + suit not in cards]
                wanted = sum(outs.get(card, 0) for card in fitting)
                if count < SHORTEST_MELD:
                    yield Draft(cards, (wanted,), wanted / 2 if largest > SHORTEST_MELD else 0, False)
                else:
                    yield Draft(cards, (), wanted if count < largest else 0, False)


_BEAM = 12
_DRAFTS = 40
# Outs are scaled to this many unseen cards, about what two decks leave after a deal.
_USUAL_UNSEEN = 90
# A wild comes only from the stock, where a natural card may also be discarded.
_WILD_OUT = 0.6
# The outs of the two holes beside a lone card.
_LONE_HOLES = (12.0, 3.0)
# No wild can fill a hole in the pure sequence, so its effort is this over one more than its outs.
_PURE_HOLE = 8
# The effort of a pure sequence that is not begun, and the further effort of a second one.
_NO_PURE_DRAFT = 4.0
_NO_SECOND_DRAFT = 0.3

# Four bits count each card's copies. The top one stays set unless more copies are taken than are held.
_COPY = {card: 1 << 4 * place for place, card in enumerate((*DECK, JOKER))}
_GUARDS = 8 * sum(_COPY.values())


class _Step(NamedTuple):
    """A draft, or some drafts added up."""

    gain: float  # a rough worth, which steers the beam
    cards: int
    size: int  # with the holes filled
    holes: tuple[float, ...]  # the effort of each that a wild could fill
    fixed: float  # effort that no wild can save, less the worth of the points that are melded
    spare_outs: float
    wilds_spent: int


_NOTHING = _Step(0, 0, 0, (), 0, 0, 0)


class Plan(NamedTuple):
    effort: float
    left: int
    spare_wilds: int

    def spares(self, card: Card) -> bool:
        return bool(self.left & 7 * _COPY[card])


class Planner:
    def __init__(self, position: Position) -> None:
        self._rules, self._size = position.rules, position.size
        # Points matter more where every meld saves them at once.
        self.point_effort = 0.015 if self._rules.needs_sequences else 0.05
        scale = _USUAL_UNSEEN / max(position.unseen.total(), 1)
        self._outs = {card: copies * scale for card, copies in position.unseen.items()}
        self._wild_outs = 0.5 + _WILD_OUT * sum(self._outs.get(card, 0) for card in self._rules.wild_cards)

    def plans(self, hand: Sequence[Card]) -> list[Plan]:
        """Returns the best ways to finish the hand, with the least effort first."""
        rules = self._rules
        held = sum(_COPY[card] for card in hand) | _GUARDS
        wilds = sum(map(rules.is_wild, hand))
        naturals = [card for card in hand if not rules.is_wild(card)]
        sequences = [self._step(draft) for draft in draft_sequences(naturals, self._outs, rules)]
        melds = sequences + [self._step(draft) for draft in draft_sets(naturals, self._outs, rules)]
        stages = [(sorted(melds, reverse=True)[:_DRAFTS], _NOTHING)] * (self._size // SHORTEST_MELD)
        if rules.needs_sequences:
            pure = [self._pure_step(draft) for draft in draft_sequences(hand, self._outs, rules)]
            stages[0] = pure, _Step(2 - _NO_PURE_DRAFT, 0, SHORTEST_MELD, (), _NO_PURE_DRAFT, 0, 0)
            stages[1] = sequences, self._no_second_sequence()
        beam = [_NOTHING]
        for steps, instead in stages:
            beam = self._widen(beam, [*steps, instead], held)
        return sorted(self._plan(each, held, wilds) for each in beam)

    def _widen(self, beam: list[_Step], steps: list[_Step], held: int) -> list[_Step]:
        fits = [
            (so_far.gain + step.gain, so_far, step)
            for so_far in beam
            for step in steps
            if held - so_far.cards - step.cards & _GUARDS == _GUARDS and so_far.size + step.size <= self._size
        ]
        fits.sort(key=lambda fit: -fit[0])
        wider: dict[tuple[int, int], _Step] = {}
        for _, so_far, step in fits:
            alike = so_far.cards + step.cards, so_far.size + step.size
            if alike not in wider:
                wider[alike] = _Step._make(map(add, so_far, step))
                if len(wider) == _BEAM:
                    break
        return list(wider.values())

    def _plan(self, drafts: _Step, held: int, wilds: int) -> Plan:
        """Prices the drafts as a whole hand: lone cards start any missing melds, and wilds fill the worst holes."""
        lone, laid_on = divmod(self._size - drafts.size, SHORTEST_MELD)
        holes = [*drafts.holes, *[self._effort(outs) for outs in _LONE_HOLES] * lone]
        holes += [self._effort(drafts.spare_outs / 2 + 2 * lone)] * laid_on
        holes.sort(reverse=True)
        wilds -= drafts.wilds_spent
        used = min(wilds, len(holes), (self._size - 1) // 2 if self._rules.limit_wilds else wilds)
        # A hole that a wild fills may yet be filled by a draw, which frees the wild.
        return Plan(drafts.fixed + sum(holes[used:]) + 0.15 * sum(holes[:used]), held - drafts.cards, wilds - used)

    def _effort(self, outs: float) -> float:
        return (4 + self._wild_outs) / (outs + self._wild_outs)

    def _step(self, draft: Draft) -> _Step:
        holes = tuple(map(self._effort, draft.holes))
        return self._priced(draft, holes, 0)

    def _pure_step(self, draft: Draft) -> _Step:
        return self._priced(draft, (), sum(_PURE_HOLE / (outs + 1) for outs in draft.holes))

    def _priced(self, draft: Draft, holes: tuple[float, ...], fixed: float) -> _Step:
        size = len(draft.cards) + len(draft.holes)
        fixed -= self.point_effort * sum(map(self._rules.card_points, draft.cards)) * (0.3 if draft.holes else 1)
        gain = 0.75 * size - 0.8 * sum(holes) - fixed
        cards = sum(_COPY[card] for card in draft.cards)
        return _Step(gain, cards, size, holes, fixed, draft.spare_outs, sum(map(self._rules.is_wild, draft.cards)))

    def _no_second_sequence(self) -> _Step:
        holes = tuple(map(self._effort, _LONE_HOLES))
        return _Step(0, 0, SHORTEST_MELD, holes, _NO_SECOND_DRAFT, 0, 0)
