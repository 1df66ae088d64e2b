"""Judged hands, score sheets, the variants, and a game's rules in words."""

from typing import get_args

from marshmallow import Schema, fields

from rummy.api.schemas.fields import any_variant, boolean, card, integer, many, nested, one_of, string
from rummy.api.schemas.games import CannotWin, Result
from rummy.api.schemas.rulings import Ruling
from rummy.rules.table.commands import BOT_LEVELS
from rummy.rules.table.payloads import BonusKind
from rummy.rules.table.state import OUTCOMES
from rummy.rules.table.variant import TotalsAre

COUNTED_BECAUSE = ("no_pure_sequence", "no_second_sequence", "not_melded")


class Meld(Schema):
    kind = one_of(("pure_sequence", "impure_sequence", "set", "invalid"), "One or two spare wilds are a `set`.")
    cards = many(card())
    reason = string("Why the group is invalid.", null=True, optional=True)


class CountedCard(Schema):
    card = card()
    points = integer()


class Evaluation(Schema):
    points = integer("What the hand would score. In Gin, its deadwood.")
    uncapped_points = integer("The sum of `counted`.")
    can_declare = boolean("Whether it can go out. In Gin, whether it can knock.")
    reasons = many(string(), "Why it cannot go out.")
    discard = card("The best discard, if one was asked for. Null for big gin.", null=True)
    melds = many(Meld)
    meld_points = many(integer(), "What each of `melds` adds to `uncapped_points`.")
    loose = many(card(), "Cards in no valid meld.")
    counted = many(CountedCard, "The cards that count, and for how much.")
    counted_because = one_of(COUNTED_BECAUSE, "Null if none does.", null=True)


class LayOff(Schema):
    card = card()
    meld = integer("An index into the knocker's `melds`.")


class Bonus(Schema):
    seat = integer()
    kind = one_of(get_args(BonusKind), "`shutout` is the game bonus again, for a loser who never scored.")
    points = integer()


class ScoredHand(Schema):
    seat = integer()
    outcome = one_of(OUTCOMES)
    points = integer("In Gin, the hand's deadwood.")
    total = integer("The seat's total after this round.")
    melds = many(Meld, "Empty if the hand was not shown.")
    loose = many(card())
    laid_off = many(LayOff, "Only in Gin. A chain is in the order in which it is laid.", optional=True)
    bonuses = many(Bonus, "Only in Gin. They are in `total`.", optional=True)


class HandScore(ScoredHand):
    basis = one_of(("cards", "cap", "penalty", "winner", "unscored"), "Where `points` comes from.")
    id = string("Who held the seat when the round was scored.")
    bot = one_of(BOT_LEVELS, null=True)
    uncapped_points = integer("The sum of `counted`.", null=True)
    counted = many(CountedCard, "The cards that counted, and for how much.")
    change = integer("What this round added to the seat's total.")
    counted_because = one_of(COUNTED_BECAUSE, "Null if none did.", null=True)
    explanation = string("Why the hand scored as it did, for people to read. Its wording may change.")


class RoundScore(Schema):
    number = integer()
    seq = integer("The `round_scored` event.")
    wild_rank = string(null=True)
    winner = integer("Null for a round of Gin in which nobody knocked.", null=True)
    wilds = many(string(), "What was wild: the wild rank, and `joker` if the pack has any.")
    eliminated = many(integer())
    players = many(HandScore, "The seats that were dealt in.")


class Rejoin(Schema):
    seq = integer("The `player_rejoined` event.")
    seat = integer()
    id = string("Who bought back in.")
    total = integer("That they came back on.")
    change = integer("What that added to the seat's total.")


class ScoreSheet(Schema):
    totals_are = one_of(get_args(TotalsAre))
    highest_wins = boolean("Whether the highest total is the best, or else the lowest.")
    losers_pay_winner = boolean("If so, an adjustment needs a `from_seat`.")
    rounds = many(RoundScore)
    bonuses = many(Bonus, "Those added as a game of Gin ends. They are in `totals`, and never change who won.")
    rejoins = many(Rejoin)
    rulings = many(nested(Ruling))
    totals = many(integer(), "By seat, with every adjustment.")
    winners = many(integer(), "Seats. Empty until the game has finished.")
    cannot_win = many(CannotWin, "Seats that have a winning total but did not win, and why.")
    starting_total = integer()
    result = nested(Result, "Null while the game is live.", null=True)


class VariantOption(Schema):
    name = string()
    type = one_of(("boolean", "integer", "object", "string"))
    default = fields.Raw(
        required=True,
        metadata={
            "type": ["boolean", "integer", "null", "string"],
            "description": "Null if it has none or it varies.",
        },
    )
    minimum = integer(optional=True)
    maximum = integer(optional=True)
    choices = many(integer(), optional=True)
    words = many(string(), "What an option of type `string` may be.", optional=True)
    words.data_key = "values"  # under that name, marshmallow would find a dict's own method
    description = string()


class Variant(Schema):
    name = any_variant()
    title = string()
    min_players = integer()
    max_players = integer()
    totals_are = string()
    options = many(VariantOption)


class VariantList(Schema):
    variants = many(Variant)


class RulesSection(Schema):
    heading = string()
    text = string("Plain English, for people to read. Its wording may change.")


class HowToPlay(Schema):
    title = string("The name of the variant.")
    sections = many(RulesSection)
