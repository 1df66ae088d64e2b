"""Finds the signs in one game. Honest players show them too, so every chance to show one is counted, taken or not."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from rummy.rules.cards import HandRules, best_discard, least_points
from rummy.rules.cards.notation import Card, without
from rummy.rules.decider import evolve
from rummy.rules.games import CLASSIC
from rummy.rules.games.classic.family import Classic
from rummy.rules.table.events import CardDiscarded, CardDrawn, Event
from rummy.rules.table.state import Player, State

USEFUL_DISCARD, PASSED_UP_WIN, PASSED_UP_AGAIN, GAVE_UP = KINDS = (
    "useful_discard",
    "passed_up_win",
    "passed_up_win_again",
    "gave_up_strong_hand",
)
FEEDING, THROWING = SIGNS = ("feeding", "throwing")
SIGN_OF = {kind: FEEDING if kind == USEFUL_DISCARD else THROWING for kind in KINDS}
STRONG_HAND_POINTS = 20
# How likely a blind choice of discard is to be useful.
ODDS = tuple(f"1-in-{count}" for count in range(1, 9))


class Chance(NamedTuple):
    kind: str
    giver: str
    receivers: tuple[str, ...]
    setting: str  # chances are compared within one: the odds for feeding, and the variant for throwing
    sighting: Event | None  # the giver's move, if the chance was taken


def can_show_signs(state: State) -> bool:
    seats_of_humans = {holder.seat for holder in state.holders if not holder.bot}
    counts = state.status == "finished" and not state.void and not state.stacked
    return counts and state.variant in CLASSIC and len(seats_of_humans) > 1


def find_chances(events: Iterable[Event]) -> list[Chance]:
    """Lists every chance to show a sign in a whole, unredacted log."""
    state = State()
    found: list[Chance] = []
    round = None
    for event in events:
        if event["type"] == "round_dealt":
            found += round.chances() if round else ()
            variant = CLASSIC[state.variant]
            round = _Round(state, variant, variant.hand_rules(state.options, event["data"]["wild_rank"]))
        elif state.status == "playing" and round:
            round.watch(event)
        evolve(state, event)
    found += round.chances() if round else ()
    return [chance for chance in found if chance.receivers]


class _Round:
    """Watches one round for signs.

    A player has one chance a round at each kind of throwing, since one oversight can last for many turns.
    """

    def __init__(self, state: State, variant: Classic, rules: HandRules) -> None:
        self.state, self.rules, self.variant = state, rules, variant
        self.feeds: list[Chance] = []
        self.throws: dict[tuple[str, str], Chance] = {}  # by kind and player
        self.last_discard: tuple[CardDiscarded, tuple[Card, ...]] | None = None  # if a player chose it, with their hand
        self.winning_card_left: Event | None = None  # this turn's draw, if the open card would have won
        # A hand changes by a card a turn at most, so the same questions keep coming.
        self._solved = cache(lambda hand: least_points(hand, rules))
        self._best_discard = cache(lambda hand: best_discard(hand, rules)[1])
        self._may_be_taken = cache(self._is_open_to_take)

    def chances(self) -> Iterator[Chance]:
        yield from self.feeds
        yield from self.throws.values()

    def watch(self, event: Event) -> None:
        """Records any chance that the event offers. The caller applies the event to the state afterwards."""
        seat = event["data"].get("seat")
        player = self.state.players[seat] if event["actor"] == "player" and isinstance(seat, int) else None
        if player and player.in_round:
            if event["type"] == "card_drawn":
                self._watch_feeding(player, event)
            if self.state.round.first_out is None:
                self._watch_wins(player, event)
                self._watch_strong_hand(player, event)
        elif event["type"] == "card_drawn":
            self.winning_card_left = None
        elif event["type"] == "ruling_made" and event["data"]["kind"] == "substitute":
            # Nobody answers for what the seat's last holder did.
            if seat == self.state.turn.seat:
                self.winning_card_left = None
            if self.last_discard and seat == self.last_discard[0]["data"]["seat"]:
                self.last_discard = None
        if event["type"] in ("card_drawn", "card_discarded"):
            self.last_discard = (event, player.hand) if player and event["type"] == "card_discarded" else None

    def _watch_feeding(self, receiver: Player, draw: CardDrawn) -> None:
        if not self.last_discard or self.last_discard[0]["data"]["seat"] == receiver.seat:
            return
        discard, hand = self.last_discard
        card, least = discard["data"]["card"], self._points_after_best_discard(hand)

        def is_gift(card: Card) -> bool:
            # Only a discard that leaves more points than another can have been made for someone else's sake.
            # A discard saves at most its own points, which decides most cards without a search.
            is_plainly_costly = self._points(hand) - self.rules.card_points(card) > least
            return self._may_be_taken(card) and (is_plainly_costly or self._points(without(hand, card)) > least)

        if not is_gift(card):
            return
        gifts, points = set(filter(is_gift, set(hand))), self._points(receiver.hand)
        useful = {each for each in gifts if self._points((*receiver.hand, each)) <= points}
        if useful and useful != gifts:
            odds = ODDS[min(round(len(gifts) / len(useful)), len(ODDS)) - 1]
            fed = card in useful and draw["data"]["from"] == "discard"
            giver = self.state.players[discard["data"]["seat"]]
            self.feeds.append(Chance(USEFUL_DISCARD, giver.id, (receiver.id,), odds, discard if fed else None))

    def _is_open_to_take(self, card: Card) -> bool:
        on_top = replace(self.state.round, discards=(card,), top_was_dealt=False)
        return self.variant.may_take_discard(replace(self.state, round=on_top))

    def _watch_wins(self, player: Player, move: Event) -> None:
        state = self.state
        if move["type"] == "card_drawn":
            left = move["data"]["from"] == "stock" and self.variant.may_take_discard(state)
            left = left and self._could_go_out((*player.hand, state.round.discards[-1]))
            self.winning_card_left = move if left else None
        elif move["type"] == "hand_declared" and move["data"]["verdict"] == "valid":
            self._record_win(player, None)
        elif move["type"] in ("card_discarded", "hand_declared"):
            if self.winning_card_left:
                self._record_win(player, self.winning_card_left)
            elif self._could_go_out(player.hand):
                self._record_win(player, move)

    def _record_win(self, player: Player, passed_up_by: Event | None) -> None:
        for kind in (PASSED_UP_WIN, PASSED_UP_AGAIN):
            if (kind, player.id) not in self.throws:
                self._record_throw(kind, player, passed_up_by)
                return

    def _watch_strong_hand(self, player: Player, move: Event) -> None:
        # Without a penalty the hand is scored as it stands, and a small hand is no strong one.
        if self.variant.penalty(self.state, player, "removed") is None:
            return
        # A wrong declaration of a winning hand has been counted as a win passed up.
        wrong = move["type"] == "hand_declared" and move["data"]["verdict"] == "wrong"
        wrong = wrong and not self._could_go_out(player.hand)
        gave_up = wrong or move["type"] in ("player_dropped", "player_removed")
        if (gave_up or move["type"] == "card_drawn") and self._points(player.hand) <= STRONG_HAND_POINTS:
            self._record_throw(GAVE_UP, player, move if gave_up else None)

    def _record_throw(self, kind: str, giver: Player, sighting: Event | None) -> None:
        """Records a chance to throw the round. Throwing favours every human still in it, whichever goes on to win."""
        rivals = tuple(each.id for each in self.state.players if each.in_round and not each.bot and each is not giver)
        self.throws[kind, giver.id] = Chance(kind, giver.id, rivals, self.state.variant, sighting)

    def _could_go_out(self, cards: tuple[Card, ...]) -> bool:
        # Counting points is far quicker than finding the best discard, and rules out nearly every hand.
        dearest = max(map(self.rules.card_points, cards))
        return self._points(cards) <= dearest and self._best_discard(tuple(sorted(cards))).can_declare

    def _points(self, cards: tuple[Card, ...]) -> int:
        return self._solved(tuple(sorted(cards)))

    def _points_after_best_discard(self, cards: tuple[Card, ...]) -> int:
        return self._best_discard(tuple(sorted(cards))).uncapped_points
