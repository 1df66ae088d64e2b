"""Deciding again when some secrets are withheld.

Where a hidden card comes to light, the log's word is taken for it. Any that stays hidden gets a stand-in, on which
nothing public depends. A claim that cannot be true is left out, so that the rules go on to contradict it.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

from rummy.rules.cards import DECK, JOKER, Card
from rummy.rules.decide.decision import Decision
from rummy.rules.events import Event, Json
from rummy.rules.evolve import HIDDEN
from rummy.rules.shuffle import Shuffler
from rummy.rules.state import State

_STAND_IN = JOKER
_CARDS = (*DECK, JOKER)
# A scoring, six hands and the rest of the deal.
LONGEST_DECISION = 8


class PartlySeen(Decision):
    """`logged` starts at the first event of this decision. `trusted` tells whether a hidden card came into it."""

    def __init__(self, state: State, now: int, logged: Sequence[Event]) -> None:
        super().__init__(state, now)
        self._logged = logged
        self._unseen = {player.seat for player in state.players if HIDDEN in player.hand}
        first, table = logged[0], self.state.round
        self.trusted = first["seal"] is not None and first["secret"] is None and first["seq"] > 1

        shown = _shown_by(first)
        if state.drawn == HIDDEN:
            thrown = [event["data"].get("card") for event in logged[:3] if event["type"] == "card_discarded"]
            self.state.drawn = thrown[0] if thrown and thrown[0] in _CARDS else _STAND_IN
            shown.setdefault(state.turn.seat, [self.state.drawn])
        for seat in self._unseen:
            self.state.players[seat].hand = _with_shown(state.players[seat].hand, shown.get(seat, []))
            self.trusted |= seat in shown
        if first["type"] == "card_drawn" and first["secret"] and table.stock[:1] == (HIDDEN,):
            table.stock = _with_shown((HIDDEN,), [first["secret"].get("card")]) + table.stock[1:]
            self.trusted = True

    def shuffler(self, label: str) -> Shuffler:
        return super().shuffler(label) if self.state.seed else _AsLogged(self._logged[len(self.events) :])

    def emit(self, type: str, actor: str, data: Json, secret: Json | None = None) -> None:
        if type == "game_created" and self._logged[0]["secret"] is None:
            data["stacked"] = self._logged[0]["data"]["stacked"] is True
        elif type == "round_scored":
            self._take_unseen_points(data)
        super().emit(type, actor, data, secret)

    def _take_unseen_points(self, data: Json) -> None:
        """A leaver's hand may be scored as it stands, and is never shown."""
        logged = {row["seat"]: row["points"] for row in self._logged[0]["data"]["players"]}
        for row in data["players"]:
            player, points = self.state.players[row["seat"]], logged.get(row["seat"])
            as_it_stands = row["outcome"] == "removed" and self.variant.penalty(self.state, player, "removed") is None
            if as_it_stands and player.seat in self._unseen and type(points) is int:
                dearest = max(self.hand_rules.points_by_card.values())
                row["points"] = min(max(points, 0), dearest * len(player.hand))
        points = {row["seat"]: row["points"] for row in data["players"]}
        totals = self.variant.totals_after(self.state, data["winner"], points)
        for row in data["players"]:
            row["total"] = totals[row["seat"]]
        data["eliminated"] = self.variant.eliminated(self.state, totals)


class _AsLogged(Shuffler):
    """Stands in for the seed, by putting each card where the events that follow show it."""

    def __init__(self, logged: Sequence[Event]) -> None:
        self._places: list[Any] = []
        self._dealer = None
        for event in logged:
            data, secret = event["data"], event["secret"] or {}
            if event["type"] == "hand_dealt":
                size = data.get("count") if data.get("count") in range(len(DECK)) else 0
                self._places += (_listed(secret.get("cards")) + [None] * len(DECK))[:size]
                continue
            if event["type"] == "round_dealt":
                self._dealer = data.get("dealer")
                self._places += filter(None, (data.get("cut_card"), data.get("discard")))
            self._places += _listed(secret.get("stock"))
            break

    def below(self, count: int) -> int:
        return int(self._dealer or 0) if self._dealer in range(count) else 0

    def shuffled(self, cards: Sequence[Card]) -> list[Card]:
        spare = list(cards)
        places = (self._places + [None] * len(cards))[: len(cards)]
        placed = [spare.pop(spare.index(card)) if card in spare else None for card in places]
        return [card or spare.pop() for card in placed]


def overfills_the_pack(state: State) -> bool:
    table, decks = state.round, state.options["decks"]
    seen = Counter(chain(table.discards, table.stock, [table.cut_card], *(player.hand for player in state.players)))
    del seen[HIDDEN], seen[None]
    jokers, most_copies = seen.pop(JOKER, 0), max(seen.values(), default=0)
    return bool(most_copies > decks or jokers > decks * state.options["jokers_per_deck"])


def cards_in(arrangement: Json) -> list[Card]:
    """Of a score's row or a declaration. The loose cards of a wrong one repeat those of its invalid groups."""
    melded = [card for meld in arrangement["melds"] if meld["kind"] != "invalid" for card in meld["cards"]]
    return melded + list(arrangement.get("loose", ()))


def _shown_by(event: Event) -> dict[int, list[Card]]:
    data = event["data"]
    match event["type"]:
        case "card_discarded":
            return {data["seat"]: [data["card"]]}
        case "hand_declared":
            arrangement = data if data["verdict"] == "valid" else event["secret"]
            return {data["seat"]: [data["card"], *(cards_in(arrangement) if arrangement else ())]}
        case "round_scored":
            return {row["seat"]: cards_in(row) for row in data["players"]}
    return {}


def _with_shown(hand: tuple[Card, ...], shown: Sequence[Any]) -> tuple[Card, ...]:
    known = [card for card in hand if card != HIDDEN]
    news = Counter(card for card in shown if card in _CARDS) - Counter(known)
    return (*known, *news.elements(), *[_STAND_IN] * len(hand))[: len(hand)]


def _listed(cards: object) -> list[Any]:
    return cards if isinstance(cards, list) else []
