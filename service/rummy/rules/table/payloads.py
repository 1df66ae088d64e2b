"""What each type of event holds: its public `data`, and any `secret` that only one seat or the referee may see."""

from typing import Literal, NotRequired, TypeAlias, TypedDict, cast

from rummy.rules.cards import JudgedMeld, ShownMeld
from rummy.rules.cards.notation import Card
from rummy.rules.table.commands import BotLevel, RulingKind, StackedRound
from rummy.rules.table.options import Options

Phase: TypeAlias = Literal["draw", "discard", "offer"]
# How a player's round ended.
Outcome: TypeAlias = Literal[
    "declared",
    "last_left",
    "shown",
    "dropped",
    "wrong_declaration",
    "removed",
    "knocked",
    "gin",
    "big_gin",
    "undercut",
    "drawn",
    "sat_out",
]
RoundOverReason: TypeAlias = Literal["declared", "last_left", "turn_limit", "knocked", "stock_out"]
BonusKind: TypeAlias = Literal["gin", "big_gin", "undercut", "game", "shutout", "box"]
RemovalReason: TypeAlias = Literal["left", "misses", "ruling"]
AbortReason: TypeAlias = Literal["not_ready", "left_before_deal", "abandoned", "ruling", "not_revealed"]


class TurnInfo(TypedDict):
    number: int
    seat: int
    phase: Phase
    deadline: str | None


class Progress(TypedDict, total=False):
    """Any event may begin a turn, move a deadline or end the round."""

    turn: TurnInfo  # with the number of the turn that is being played, it gives that turn a new deadline
    ready_by: str  # a new deadline for the wait before a deal
    round_over: RoundOverReason


class SeatedPlayer(TypedDict):
    id: str
    bot: BotLevel | None


class GameCreated(Progress):
    format: int
    rules: int
    app: str
    variant: str
    options: Options
    players: list[SeatedPlayer]
    starting_total: int
    reference: str | None
    stacked: bool
    key_id: NotRequired[str]  # since rules version 3


class PlayerReady(Progress):
    seat: int
    entropy: str | None
    commitment: NotRequired[str]  # only with sealed entropy


class EntropyRevealed(Progress):
    seat: int
    entropy: str


class HandDealt(Progress):
    seat: int
    count: int


class RoundDealt(Progress):
    round: int
    dealer: int
    wild_rank: str | None
    cut_card: Card | None
    discard: Card
    stock_count: int


# `from` is a keyword, so the class syntax cannot declare it.
_FromStock = TypedDict("_FromStock", {"from": Literal["stock"]})
_FromDiscard = TypedDict("_FromDiscard", {"from": Literal["discard"]})


class DrawnFromStock(Progress, _FromStock):
    seat: int


class DrawnFromDiscard(Progress, _FromDiscard):
    seat: int
    card: Card


CardDrawn: TypeAlias = DrawnFromStock | DrawnFromDiscard


class CardDiscarded(Progress):
    seat: int
    card: Card


class ValidDeclaration(CardDiscarded):
    verdict: Literal["valid"]
    melds: list[ShownMeld]


class WrongDeclaration(CardDiscarded):
    verdict: Literal["wrong"]


HandDeclared: TypeAlias = ValidDeclaration | WrongDeclaration


class StockReshuffled(Progress):
    count: int


class PlayerDropped(Progress):
    seat: int
    points: int | None


class DiscardPassed(Progress):
    seat: int


class Knocked(Progress):
    seat: int
    card: Card | None  # None for big gin
    melds: list[ShownMeld]
    loose: list[Card]
    deadwood: int


class TurnMissed(Progress):
    seat: int
    misses: int
    phase: Phase
    deadline: str


class PlayerRemoved(Progress):
    seat: int
    reason: RemovalReason


class PlayerSatOut(Progress):
    seat: int
    points: int | None


class RejoinOffered(Progress):
    seats: list[int]
    total: int  # that each of them would come back on


class PlayerRejoined(Progress):
    seat: int
    total: int


class RejoinPassed(Progress):
    seat: int


class SplitOffered(Progress):
    seat: int


class TokenReissued(Progress):
    seat: int | None  # None for the spectator's token
    key_id: str


class Outage(TypedDict):
    since: str
    until: str


class RulingMade(Progress):
    kind: RulingKind
    reason: str
    key_id: str
    seat: int | None
    amount: int | None
    from_seat: int | None
    # Only an adjustment has these: how the game stands after it.
    totals: NotRequired[list[int]]
    winners: NotRequired[list[int]]
    seconds: NotRequired[int]  # of an extension
    # Only a substitution has these: who takes the seat, and from whom.
    player: NotRequired[SeatedPlayer]
    previous: NotRequired[SeatedPlayer]
    outage: NotRequired[Outage]  # only on the referee's own note


class LayOff(TypedDict):
    card: Card
    meld: int  # an index into the knocker's melds


class Bonus(TypedDict):
    seat: int
    kind: BonusKind
    points: int


class HandScore(TypedDict):
    seat: int
    outcome: Outcome
    points: int
    melds: list[ShownMeld]
    loose: list[Card]
    laid_off: NotRequired[list[LayOff]]
    bonuses: NotRequired[list[Bonus]]


class ScoreRow(HandScore):
    total: int


class RoundScored(Progress):
    round: int
    winner: int | None
    players: list[ScoreRow]
    eliminated: list[int]


class GameFinished(Progress):
    winners: list[int]
    totals: list[int]
    bonuses: NotRequired[list[Bonus]]  # added as the game ends, and already in `totals`
    shares: NotRequired[list[int]]  # by seat, if the pot was split


class GameAborted(Progress):
    reason: AbortReason
    seats: NotRequired[list[int]]  # those that did not reveal their entropy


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


def cards_shown(hand: HandScore | Knocked) -> list[Card]:
    laid_off = [each["card"] for each in cast(HandScore, hand).get("laid_off", ())]
    return [*(card for meld in hand["melds"] for card in meld["cards"]), *hand["loose"], *laid_off]
