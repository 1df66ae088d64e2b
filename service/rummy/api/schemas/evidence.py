"""Evidence, and what the verifier makes of it."""

from marshmallow import Schema

from rummy.api.schemas.fields import Moment, Request
from rummy.api.schemas.games import Damage, Event, Head
from rummy.api.schemas.shapes import boolean, integer, many, nested, one_of, string
from rummy.verify.report import RESULTS


class EvidenceQuery(Request):
    since = Moment("Ended at or after.")
    until = Moment("Ended before.")


class Evidence(Schema):
    format = integer()
    game = string()
    events = many(Event, "The whole log, with each secret that the caller may see.")
    head = nested(Head, "Null only if the log is damaged.", null=True)
    damage = nested(Damage, "Present only if the stored log fails its check.", optional=True)


class Check(Schema):
    name = string()
    result = one_of(RESULTS, "`skipped`: it could not be made in full, and found nothing wrong as far as it went.")
    detail = string()


class Verification(Schema):
    valid = boolean("No check failed.")
    complete = boolean("Every check passed, which takes an ended game and all of its secrets.")
    checks = many(Check)
    first_bad_seq = integer(null=True)
    reason = string("What is wrong with that event.", null=True)
    stacked = boolean("The game was staged on a sandbox.")
