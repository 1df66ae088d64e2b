"""Finds the signs in one game. Honest players show them too, so each is counted along with its chances."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rummy.rules.cards import Card, without
from rummy.rules.events import Event
from rummy.rules.evolve import evolve
from rummy.rules.hands import HandRules, best_discard, least_points
from rummy.rules.state import Player, State
from rummy.rules.variants import VARIANTS

FEEDING, THROWING = SIGNS = ("feeding", "throwing")
KINDS = ("useful_discard", "passed_up_win", "gave_up_strong_hand")
STRONG_HAND_POINTS = 20


class Favour(NamedTuple):
    """One sign in one direction, between two players' ids."""

    sign: str
    giver: str
    receiver: str


class Sighting(NamedTuple):
    seq: int
    at: str
    kind: str


@dataclass
class Signs:
    chances: Counter[Favour] = field(default_factory=Counter)
    sightings: dict[Favour, list[Sighting]] = field(default_factory=dict)

    def note(self, sign: str, giver: Player, receiver: Player, sighting: Sighting | None) -> None:
        if not (giver.bot or receiver.bot):
            favour = Favour(sign, giver.id, receiver.id)
            self.chances[favour] += 1
            if sighting:
                self.sightings.setdefault(favour, []).append(sighting)


def can_show_signs(state: State) -> bool:
    return state.status == "finished" and not state.stacked and sum(not each.bot for each in state.players) > 1


def find_signs(events: Iterable[Event]) -> Signs:
    """`events` is a whole log, with its secrets."""
    signs, state = Signs(), State()
    offer: Event | None = None  # a player's own costly discard, until someone has drawn
    thrown: dict[int, Sighting] = {}  # by seat, the first time in this round
    for event in events:
        data = event["data"]
        if event["type"] == "round_dealt":
            rules = VARIANTS[state.variant].hand_rules(state.options, data["wild_rank"])
            offer, thrown = None, {}
        elif event["type"] == "round_scored":
            for loser in _losers(state, event):
                signs.note(THROWING, loser, state.players[data["winner"]], thrown.get(loser.seat))
        elif event["actor"] == "player" and state.status == "playing":
            player = state.players[data["seat"]]
            if offer and event["type"] == "card_drawn" and offer["data"]["seat"] != player.seat:
                fed = data["from"] == "discard" and _is_useful(data["card"], player.hand, rules)
                sighting = Sighting(offer["seq"], offer["at"], "useful_discard") if fed else None
                signs.note(FEEDING, state.players[offer["data"]["seat"]], player, sighting)
            if player.seat not in thrown and (kind := _way_of_throwing(state, player, event, rules)):
                thrown[player.seat] = Sighting(event["seq"], event["at"], kind)
        if event["type"] in ("card_drawn", "card_discarded"):
            chosen = (event["type"], event["actor"]) == ("card_discarded", "player")
            offer = event if chosen and _is_costly(data["card"], state.players[data["seat"]].hand, rules) else None
        evolve(state, event)
    return signs


def _losers(state: State, scoring: Event) -> Iterator[Player]:
    data = scoring["data"]
    return (state.players[row["seat"]] for row in data["players"] if row["seat"] != data["winner"])


def _is_costly(card: Card, hand: tuple[Card, ...], rules: HandRules) -> bool:
    """Another discard would have left fewer points. Only such a choice can have been made for someone else's sake."""
    return least_points(without(hand, card), rules) > best_discard(hand, rules)[1].uncapped_points


def _is_useful(card: Card, hand: tuple[Card, ...], rules: HandRules) -> bool:
    """It melds: the hand counts no more with the card than it did without."""
    return least_points((*hand, card), rules) <= least_points(hand, rules)


def _way_of_throwing(state: State, player: Player, move: Event, rules: HandRules) -> str | None:
    if state.round.first_out is not None or not player.in_round:
        return None
    variant, data = VARIANTS[state.variant], move["data"]
    wrong = data.get("verdict") == "wrong"
    if move["type"] == "card_discarded" or wrong:
        if _could_go_out(player.hand, rules):
            return "passed_up_win"
    elif data.get("from") == "stock" and variant.may_take_discard(state):
        return "passed_up_win" if _could_go_out((*player.hand, state.round.discards[-1]), rules) else None
    gave_up = wrong or move["type"] in ("player_dropped", "player_removed")
    # Without a penalty the hand is scored as it stands, and a small hand is no strong one.
    if gave_up and variant.penalty(state, player, "removed") is not None:
        return "gave_up_strong_hand" if least_points(player.hand, rules) <= STRONG_HAND_POINTS else None
    return None


def _could_go_out(cards: tuple[Card, ...], rules: HandRules) -> bool:
    # The first test is far quicker, and nearly always fails.
    dearest = max(map(rules.card_points, cards))
    return least_points(cards, rules) <= dearest and best_discard(cards, rules)[1].can_declare
