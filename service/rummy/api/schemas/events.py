"""What each type of event holds. The spec shows `Event` as the choice between them."""

from typing import Any, get_args

from marshmallow import Schema, fields, validate

from rummy.api.schemas.fields import any_variant, boolean, card, integer, many, mapping, moment, nested, one_of, string
from rummy.api.schemas.games import Entrant, Event, Options, Turn
from rummy.api.schemas.rules import Bonus, Meld, ScoredHand
from rummy.api.schemas.rulings import RulingMade
from rummy.rules.table.payloads import Phase, RoundOverReason


class GameCreated(Schema):
    format = integer("The version of the log's format.")
    rules = integer("The version of the rules that the game is played by.")
    app = string()
    variant = any_variant()
    options = nested(Options)
    players = many(Entrant, "By seat.")
    starting_total = integer()
    reference = string(null=True)
    stacked = boolean()
    key_id = string("The key that created the game. Since rules version 3.", optional=True)


class PlayerReady(Schema):
    seat = integer()
    entropy = string(null=True)
    commitment = string("Only under `sealed_entropy`.", optional=True)
    ready_by = moment("With the last commitment: the deadline for the reveals.", optional=True)


class EntropyRevealed(Schema):
    seat = integer()
    entropy = string()


class HandDealt(Schema):
    seat = integer()
    count = integer()


class RoundDealt(Schema):
    round = integer()
    dealer = integer()
    wild_rank = string(null=True)
    cut_card = card(null=True)
    discard = card("The card that starts the discards.")
    stock_count = integer()
    turn = nested(Turn, "The round's first turn.")


class CardDrawn(Schema):
    seat = integer()
    source = one_of(("stock", "discard"))
    source.data_key = "from"
    card = card("Only if it came from the discards.", optional=True)


class _MayEndATurn(Schema):
    turn = nested(Turn, "Present if a turn begins after this event.", optional=True)
    round_over = one_of(get_args(RoundOverReason), "Present if the round ends here.", optional=True)


class CardDiscarded(_MayEndATurn):
    seat = integer()
    card = card()


class HandDeclared(CardDiscarded):
    verdict = one_of(("valid", "wrong"))
    melds = many(Meld, "Only if valid.", optional=True)


class StockReshuffled(Schema):
    count = integer()
    turn = nested(Turn, "The turn that begins with the new stock.")


class PlayerDropped(_MayEndATurn):
    seat = integer()
    points = integer()


class DiscardPassed(_MayEndATurn):
    seat = integer()


class PlayerKnocked(_MayEndATurn):
    seat = integer()
    melds = many(Meld)
    loose = many(card(), "The cards in no meld.")
    deadwood = integer("What they count.")
    card = card("The discard. Null for big gin.", null=True)


class TurnMissed(_MayEndATurn):
    seat = integer()
    misses = integer("In a row, with this one.")
    phase = one_of(get_args(Phase))
    deadline = moment()


class PlayerRemoved(_MayEndATurn):
    seat = integer()
    reason = one_of(("left", "misses", "ruling"))


class PlayerSatOut(_MayEndATurn):
    seat = integer()
    points = integer()


class RejoinOffered(Schema):
    seats = many(integer(), "Each sends `rejoin` or `pass`.")
    total = integer("That they would come back on.")
    ready_by = moment("When silence counts as a pass.")


class PlayerRejoined(Schema):
    seat = integer()
    total = integer()


class RejoinPassed(Schema):
    seat = integer()


class SplitOffered(Schema):
    seat = integer()


class TokenReissued(Schema):
    seat = integer("Null for the spectator's token.", null=True)
    key_id = string()


class RoundScored(Schema):
    round = integer()
    winner = integer("Null for a round of Gin in which nobody knocked.", null=True)
    players = many(ScoredHand, "The seats that were dealt in.")
    eliminated = many(integer())


class GameFinished(Schema):
    winners = many(integer())
    totals = many(integer(), "By seat.")
    bonuses = many(Bonus, "Only in Gin. They are added as the game ends, and are in `totals`.", optional=True)
    shares = many(integer(), "By seat. Only if the pot was split.", optional=True)


class GameAborted(Schema):
    reason = one_of(("not_ready", "left_before_deal", "abandoned", "ruling", "not_revealed"))
    seats = many(integer(), "With `not_revealed`: those that did not reveal their entropy.", optional=True)


class _Secret(Schema):
    salt = string("Keeps the seal from giving the secret away.")


class Staging(Schema):
    hands = many(many(card(), null=True), null=True, optional=True)
    discard = card(null=True, optional=True)
    cut = card(null=True, optional=True)
    stock = many(card(), null=True, optional=True)


class SeedSecret(_Secret):
    seed = string("Every shuffle of the game follows from it.")
    stacked_rounds = many(Staging, optional=True)


class HandSecret(_Secret):
    cards = many(card())


class StockSecret(_Secret):
    stock = many(card(), "Top card first.")


class CardSecret(_Secret):
    card = card()


class WrongDeclarationSecret(_Secret):
    melds = many(Meld)
    loose = many(card())
    reasons = many(string())
    melds_sent = boolean("False if the referee arranged the hand.")


def _event(type: str, data: type[Schema], secret: type[Schema] | None = None) -> tuple[str, type[Schema]]:
    own: dict[str, fields.Field[Any]] = {
        "type": fields.String(required=True, validate=validate.Equal(type)),
        "data": nested(data),
        "secret": nested(secret, "Null if there is none or the caller may not see it.", null=True)
        if secret
        else mapping("Always null.", null=True),
    }
    return type, Event.from_dict(own, name=f"{data.__name__}Event")


EVENTS = dict(
    [
        _event("game_created", GameCreated, SeedSecret),
        _event("player_ready", PlayerReady),
        _event("hand_dealt", HandDealt, HandSecret),
        _event("round_dealt", RoundDealt, StockSecret),
        _event("card_drawn", CardDrawn, CardSecret),
        _event("card_discarded", CardDiscarded),
        _event("hand_declared", HandDeclared, WrongDeclarationSecret),
        _event("stock_reshuffled", StockReshuffled, StockSecret),
        _event("player_dropped", PlayerDropped),
        _event("turn_missed", TurnMissed),
        _event("player_removed", PlayerRemoved),
        _event("token_reissued", TokenReissued),
        _event("ruling_made", RulingMade),
        _event("round_scored", RoundScored),
        _event("game_finished", GameFinished),
        _event("game_aborted", GameAborted),
        _event("entropy_revealed", EntropyRevealed),
        _event("discard_passed", DiscardPassed),
        _event("player_knocked", PlayerKnocked),
        _event("player_sat_out", PlayerSatOut),
        _event("rejoin_offered", RejoinOffered),
        _event("player_rejoined", PlayerRejoined),
        _event("rejoin_passed", RejoinPassed),
        _event("split_offered", SplitOffered),
    ]
)
