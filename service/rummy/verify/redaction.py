"""Decides a command again when some of the log's secrets are redacted.

When the log shows a card that was hidden, it is believed. A card that stays hidden gets a placeholder, on which nothing
public depends. A claim that cannot be true is left out, so that the rules go on to contradict it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from rummy.rules.cards.notation import DECK, HIDDEN, JOKER, Card
from rummy.rules.cards.shuffle import Shuffler
from rummy.rules.table.decision import Decision
from rummy.rules.table.events import Event
from rummy.rules.table.payloads import ScoreRow, WrongHand, cards_shown
from rummy.rules.table.state import State

_PLACEHOLDER = JOKER
_CARDS = (*DECK, JOKER)
# More than the longest command has, which is an event for each seat and then a deal.
MAX_EVENTS_PER_COMMAND = 20


class RedactedDecision(Decision):
    """A decision that takes hidden cards from what the log shows of them. `logged` starts at its first event."""

    def __init__(self, state: State, now: int, logged: Sequence[Event]) -> None:
        super().__init__(state, now)
        self._logged = logged
        self._hidden_hands = {player.seat for player in state.players if HIDDEN in player.hand}
        first, table = logged[0], self.state.round
        self.used_hidden_card = first["seal"] is not None and first["secret"] is None and first["seq"] > 1

        shown = _shown_by(first)
        # A discard that the clock or the referee makes for a player is usually of the card that they had just drawn.
        forced = [
            event["data"].get("card")
            for event in logged[:3]
            if event["type"] == "card_discarded" and event["actor"] in ("clock", "referee")
        ][:1]
        if state.drawn == HIDDEN:
            [self.state.drawn] = _with_shown((HIDDEN,), forced)
            shown.setdefault(state.turn.seat, [self.state.drawn])
        elif state.drawn and forced and forced[0] != state.drawn:
            shown.setdefault(state.turn.seat, forced)
        for seat in self._hidden_hands:
            self.state.players[seat].hand = _with_shown(state.players[seat].hand, shown.get(seat, []))
            self.used_hidden_card |= seat in shown
        if first["type"] == "card_drawn" and first["secret"] and table.stock[:1] == (HIDDEN,):
            table.stock = _with_shown((HIDDEN,), [first["secret"].get("card")]) + table.stock[1:]
            self.used_hidden_card = True

    def shuffler(self, label: str) -> Shuffler:
        return super().shuffler(label) if self.state.seed else _LoggedShuffle(self._logged[len(self.events) :])

    def record(self, event: Event) -> None:
        first = self._logged[0]
        if event["type"] == "game_created" and first["type"] == "game_created" and first["secret"] is None:
            event["data"]["stacked"] = first["data"]["stacked"] is True
        super().record(event)

    def claim_about(self, seat: int) -> Event | None:
        following = self._logged[len(self.events) :]
        return following[0] if following and seat in self._hidden_hands else None


class _LoggedShuffle(Shuffler):
    """Stands in for a shuffle whose seed is withheld, and puts each card where the next events show it."""

    def __init__(self, logged: Sequence[Event]) -> None:
        self._order: list[Card | None] = []
        self._dealer: int | None = None
        for event in logged:
            secret: Mapping[str, object] = event["secret"] or {}
            if event["type"] == "hand_dealt":
                size = count if (count := event["data"].get("count", 0)) in range(len(DECK)) else 0
                self._order += [*_as_list(secret.get("cards")), *[None] * size][:size]
                continue
            if event["type"] == "round_dealt":
                self._dealer = event["data"].get("dealer")
                self._order += filter(None, (event["data"].get("cut_card"), event["data"].get("discard")))
            self._order += _as_list(secret.get("stock"))
            break

    def below(self, count: int) -> int:
        return int(self._dealer or 0) if self._dealer in range(count) else 0

    def shuffled(self, cards: Sequence[Card]) -> list[Card]:
        spare = list(cards)
        order = [*self._order, *[None] * len(cards)][: len(cards)]
        placed = [spare.pop(spare.index(card)) if card and card in spare else None for card in order]
        return [card or spare.pop() for card in placed]


def exceeds_the_pack(state: State) -> bool:
    table, (decks, jokers_per_deck) = state.round, state.rules.pack(state.options)
    seen = Counter(chain(table.discards, table.stock, [table.cut_card], *(player.hand for player in state.players)))
    del seen[HIDDEN], seen[None]
    jokers, most_copies = seen.pop(JOKER, 0), max(seen.values(), default=0)
    return bool(most_copies > decks or jokers > decks * jokers_per_deck)


def cards_in(arrangement: ScoreRow | WrongHand) -> list[Card]:
    """Returns the hand in a score's row or a wrong declaration, whose `loose` repeats its invalid groups."""
    melded = [card for meld in arrangement["melds"] if meld["kind"] != "invalid" for card in meld["cards"]]
    return melded + list(arrangement["loose"])


def _shown_by(event: Event) -> dict[int, list[Card]]:
    """Returns the cards that the event shows to have been in each seat's hand."""
    match event["type"]:
        case "card_discarded":
            return {event["data"]["seat"]: [event["data"]["card"]]}
        case "hand_declared":
            data, secret = event["data"], event["secret"]
            if data["verdict"] == "valid":
                return {data["seat"]: [data["card"], *(card for meld in data["melds"] for card in meld["cards"])]}
            return {data["seat"]: [data["card"], *(cards_in(secret) if secret else ())]}
        case "player_knocked":
            return {event["data"]["seat"]: [*filter(None, [event["data"]["card"]]), *cards_shown(event["data"])]}
        case "round_scored":
            return {row["seat"]: cards_shown(row) for row in event["data"]["players"]}
    return {}


def _with_shown(hand: tuple[Card, ...], shown: Sequence[Card | None]) -> tuple[Card, ...]:
    known = [card for card in hand if card != HIDDEN]
    revealed = Counter(card for card in shown if card and card in _CARDS) - Counter(known)
    return (*known, *revealed.elements(), *[_PLACEHOLDER] * len(hand))[: len(hand)]


def _as_list(cards: object) -> list[Card]:
    return cards if isinstance(cards, list) else []
