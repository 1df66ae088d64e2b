"""The bots for Gin. The easy one knocks as soon as it can, and the hard one plays for gin or an undercut."""

from collections.abc import Callable

from rummy.rules.cards import least_points
from rummy.rules.cards.notation import DECK, RANKS, SUITS, Card
from rummy.rules.games import VARIANTS
from rummy.rules.games.gin.family import UNPLAYED_STOCK
from rummy.rules.games.gin.melds import POINTS, least_deadwood
from rummy.rules.table.commands import BotLevel, Move
from rummy.rules.table.views import View

# These weights were chosen in games against OpenSpiel's simple bot. Costs are in points of deadwood.
_DRAWS_AHEAD = 3  # how many draws a part of a meld is given to fill
_DANGER = 2  # the cost of a discard that fits a card which the rival took

_Hand = frozenset[Card]


def _pairs_melding_with(card: Card) -> list[_Hand]:
    rank, same_rank = RANKS.index(card[0]), {card[0] + suit for suit in SUITS} - {card}
    runs = [RANKS[low : low + 3] for low in range(max(rank - 2, 0), min(rank, len(RANKS) - 3) + 1)]
    pairs = [{each + card[1] for each in run} - {card} for run in runs] + [same_rank - {each} for each in same_rank]
    return [frozenset(pair) for pair in pairs]


_PAIRS = {card: _pairs_melding_with(card) for card in DECK}


def choose_move(level: BotLevel, view: View) -> Move:
    position = _Position(view)
    seat, legal = position.seat, view["legal_moves"]
    if "discard" not in legal:
        if "draw_discard" in legal and position.wants(position.table["discards"][-1]):
            return Move(seat, "draw_discard")
        return Move(seat, "pass" if "pass" in legal else "draw_stock")
    if not position.deadwood(position.hand):
        return Move(seat, "knock")

    card = position.best_discard(position.deadwood)
    deadwood = position.deadwood(position.hand - {card})
    if deadwood <= position.table["knock_limit"] and (level == "easy" or position.should_knock(deadwood)):
        return Move(seat, "knock", card)
    return Move(seat, "discard", card if level == "easy" else position.best_discard(position.outlook))


class _Position:
    """What a bot reads from its seat's view."""

    def __init__(self, view: View) -> None:
        if view["round"] is None or view["you"] is None:
            raise ValueError("A bot needs a seat's view of a round.")
        self.table, self.seat = view["round"], view["you"]
        self.hand = frozenset(view["players"][self.seat]["hand"] or ())
        self._rules = VARIANTS[view["variant"]].hand_rules(view["options"], None)
        self._rivals_cards = frozenset(view["players"][1 - self.seat]["taken"])
        self._unseen = frozenset(DECK) - self.hand - self._rivals_cards - set(self.table["discards"])

    def deadwood(self, hand: _Hand) -> int:
        return least_points(hand, self._rules)

    def wants(self, top: Card) -> bool:
        """Says whether the top discard would go into a meld, and leave less deadwood after the best discard."""
        if not _fits(top, self.hand):
            return False
        kept = min((self.hand - {card} | {top} for card in sorted(self.hand)), key=self.deadwood)
        return self.deadwood(kept) < self.deadwood(self.hand) and top not in least_deadwood(kept).loose

    def best_discard(self, cost_of: Callable[[_Hand], float]) -> Card:
        """Returns the card whose loss leaves the cheapest hand. Of equals, it throws the dearer."""
        choices = self.hand - {self.table["just_taken"]}
        return min(choices, key=lambda card: (cost_of(self.hand - {card}), -POINTS[card], card))

    def outlook(self, hand: _Hand) -> float:
        """Rates a hand after a discard: its deadwood, less what the next draws are likely to meld. Lower is better."""
        now = self.deadwood(hand)
        outs = [card for card in self._unseen if _fits(card, hand)]
        gain = sum(max(now - self.deadwood(hand | {card}), 0) for card in outs) / len(self._unseen)
        draws = min(_DRAWS_AHEAD, self.table["stock_count"] - UNPLAYED_STOCK)
        [thrown] = self.hand - hand
        could_be_rivals = self._rivals_cards | self._unseen
        danger = sum(bool(pair & self._rivals_cards) and pair <= could_be_rivals for pair in _PAIRS[thrown])
        return now - draws * gain + _DANGER * min(danger, 2)

    def should_knock(self, deadwood: int) -> bool:
        """Plays on for gin while the stock lasts. A plain knock scores little, and a low hand undercuts the rival's."""
        return not deadwood or self.table["stock_count"] <= UNPLAYED_STOCK + 1


def _fits(card: Card, hand: _Hand) -> bool:
    return any(pair <= hand for pair in _PAIRS[card])
