"""Plans: ways to finish a hand, each priced by the effort of drawing the cards that it lacks.

An effort of 1 is the wait for one card with four outs, as when two neighbours want either end. A beam search adds one
draft at a time, so the work is bounded whatever the hand.
"""

from collections.abc import Sequence
from operator import add
from typing import NamedTuple

from rummy.bots.drafts import Draft, draft_sequences, draft_sets
from rummy.bots.position import Position
from rummy.rules.cards.melds import SHORTEST_MELD
from rummy.rules.cards.notation import DECK, JOKER, Card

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
        scale = _USUAL_UNSEEN / position.unseen.total()
        self._outs = {card: copies * scale for card, copies in position.unseen.items()}
        self._wild_outs = 0.5 + _WILD_OUT * sum(self._outs.get(card, 0) for card in self._rules.wild_cards)

    def plans(self, hand: Sequence[Card]) -> list[Plan]:
        """The least effort first."""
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
        """Lone cards start whatever melds are missing, the rest is laid on the ends, and wilds fill the worst holes."""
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
