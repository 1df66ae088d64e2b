"""Refused moves, declarations and transcripts."""

from marshmallow import Schema

from rummy.api.schemas.fields import (
    Choice,
    Request,
    boolean,
    card,
    counting,
    integer,
    many,
    mapping,
    moment,
    nested,
    one_of,
    string,
)
from rummy.api.schemas.rules import Meld
from rummy.rules.table.events import ACTORS, EVENT_TYPES
from rummy.rules.table.options import MAX_SEATS


class AttemptsQuery(Request):
    seat = counting(0, MAX_SEATS - 1, "Only this seat's.")


class AsSeatQuery(Request):
    seat = counting(0, MAX_SEATS - 1, "The game as this seat saw it.")


class TranscriptQuery(AsSeatQuery):
    format = Choice(("text", "csv", "json"), "How to write it.", load_default="text")


class Attempt(Schema):
    at = moment("When the move was refused.")
    seat = integer()
    player = string("The id of whoever held the seat then.")
    round = integer("The round that was being played or waited for, or else the last.")
    code = string("The `code` of the refusal.")
    version = integer("The last event at that time.")
    type = string("The kind of move. Null if it could not be read.", null=True)
    move = mapping("The move as it was read. Null where hidden, or if it could not be read.", null=True)
    detail = string("What the player was told. Null where hidden.", null=True)
    deadline = moment("Only if the move was refused as late: the deadline of the turn that it missed.", optional=True)
    late_ms = integer("How long after `deadline` it came.", optional=True)


class Attempts(Schema):
    attempts = many(Attempt, "Oldest first.")


class BestPlay(Schema):
    discard = card("For a declaration, the player's own if it could have gone out. Null for big gin.", null=True)
    melds = many(Meld)
    loose = many(card())
    points = integer()


class Declaration(Schema):
    seq = integer("The `hand_declared` or `player_knocked` event. Null if it was refused.", null=True)
    version = integer("The last event before it.")
    at = moment()
    round = integer()
    seat = integer()
    player = string("The id of whoever held the seat then.")
    wilds = many(string(), "As in the view's `round`.")
    verdict = one_of(("valid", "wrong", "refused"))
    melds = many(Meld, "As sent, or else the best arrangement. Null where hidden.", null=True)
    melds_sent = boolean("Whether the player grouped the cards. Null where hidden or valid.", null=True)
    loose = many(card(), "Cards in no valid meld. Empty where hidden.")
    reasons = many(string(), "Why it was not valid. Empty where hidden.")
    could_have_won = boolean("Whether any discard and arrangement was valid. Null where hidden.", null=True)
    best = nested(BestPlay, "The best that the hand allowed. Null where hidden or valid.", null=True)
    card = card("The discard. Null where hidden, or for a knock with none.", null=True)


class Declarations(Schema):
    declarations = many(Declaration, "Oldest first.")


class TranscriptLine(Schema):
    seq = integer()
    at = moment()
    round = integer(null=True)
    actor = one_of(ACTORS)
    type = one_of(EVENT_TYPES)
    seat = integer("The seat that the event is about.", null=True)
    player = string("That seat's id.", null=True)
    text = string("For people to read. Its wording may change.")


class Transcript(Schema):
    lines = many(TranscriptLine, "One for each event.")
