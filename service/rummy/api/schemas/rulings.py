"""Rulings, as they are asked for and as they are recorded."""

from marshmallow import Schema, ValidationError, fields, post_load, validates_schema

from rummy.api.schemas.fields import Choice, Request, about, integer, many, moment, nested, one_of, string, text, whole
from rummy.api.schemas.games import Entrant, Turn
from rummy.api.schemas.requests import LAST_SEQ, Draft, KindFields, NewPlayer
from rummy.rules.table.commands import RULING_KINDS, MakeRuling
from rummy.rules.table.events import ACTORS, Json
from rummy.rules.table.options import MAX_SEATS, WEEK

# Only the spec uses this table. The rules check a ruling's fields, since some depend on the variant.
FIELDS_OF_RULING: dict[str, KindFields] = dict.fromkeys(RULING_KINDS, KindFields()) | {
    "note": KindFields(takes=("seat",)),
    "adjust": KindFields(needs=("seat", "amount"), takes=("from_seat",)),
    "remove": KindFields(needs=("seat",)),
    "extend": KindFields(needs=("seconds",)),
    "substitute": KindFields(needs=("seat", "player")),
}


class NewRuling(Request):
    kind = Choice(RULING_KINDS, "After the end a game takes only `note`, `adjust` and `void`.", required=True)
    reason = text(1000, "Why. Everyone at the table can read it, for good.", required=True)
    seat = whole(0, MAX_SEATS - 1, "Whom to adjust, remove or replace, or whom a note is about.", allow_none=True)
    amount = whole(-1_000_000, 1_000_000, "What `adjust` adds to the seat's total.", allow_none=True)
    from_seat = whole(0, MAX_SEATS - 1, "In Deals and Points, the seat that the amount is taken from.", allow_none=True)
    seconds = whole(
        1, WEEK, "What `extend` adds to the deadline of the turn, or of the break for a rejoin.", allow_none=True
    )
    player = fields.Nested(NewPlayer, allow_none=True, metadata=about("Whom `substitute` gives the seat to."))
    expected_version = whole(1, LAST_SEQ, "Refuse the ruling unless the game is at this version.", allow_none=True)
    expected_turn = whole(1, LAST_SEQ, "Refuse the ruling unless this turn is being played.", allow_none=True)

    @validates_schema
    def _has_a_reason(self, ruling: Json, **_: object) -> None:
        if not any(each.isprintable() and not each.isspace() for each in ruling["reason"]):
            raise ValidationError("Must not be blank.", "reason")

    @post_load
    def _as_command(self, ruling: Json, **_: object) -> Draft[MakeRuling]:
        return Draft(MakeRuling, ruling)


class Outage(Schema):
    since = moment()
    until = moment()


class _Ruling(Schema):
    kind = one_of(RULING_KINDS)
    reason = string()
    key_id = string("The key that made the ruling, or `referee` if none did.")
    seat = integer(null=True)
    amount = integer(null=True)
    from_seat = integer(null=True)
    totals = many(integer(), "After an adjustment.", optional=True)
    winners = many(integer(), "After an adjustment.", optional=True)
    seconds = integer("Of an extension.", optional=True)
    player = nested(Entrant, "Who took the seat, in a substitution.", optional=True)
    previous = nested(Entrant, "Who gave it up.", optional=True)
    outage = nested(Outage, "In the referee's note: when the service was away.", optional=True)


class RulingMade(_Ruling):
    turn = nested(Turn, "The turn that is being played, if it has a new deadline.", optional=True)
    ready_by = moment("The new deadline of the wait before a deal.", optional=True)


class Ruling(_Ruling):
    seq = integer()
    at = moment()
    actor = one_of(ACTORS)
    holders = many(Entrant, "By seat: who held each just after the ruling.")


class LegalRuling(Schema):
    kind = one_of(RULING_KINDS)
    seats = many(integer(), "The seats that it may name. Null for a kind that names none.", null=True)


class LegalRulings(Schema):
    version = integer("The last event's `seq`.")
    rulings = many(LegalRuling)
