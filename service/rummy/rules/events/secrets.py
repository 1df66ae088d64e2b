"""The `secret` of each event that has one: what only one seat, or only the referee, may see for now."""

from typing import NotRequired, TypedDict

from rummy.rules.cards import Card
from rummy.rules.commands import StackedRound
from rummy.rules.hands import JudgedMeld


class Secret(TypedDict):
    salt: NotRequired[str]  # added when the secret is sealed


class Seed(Secret):
    seed: str
    stacked_rounds: NotRequired[list[StackedRound]]


class Hand(Secret):
    cards: list[Card]


class Stock(Secret):
    stock: list[Card]  # top card first


class DrawnCard(Secret):
    card: Card


class WrongHand(Secret):
    melds: list[JudgedMeld]
    loose: list[Card]
    reasons: list[str]
    melds_sent: bool  # the player grouped the cards, not the solver
