"""The body of every error."""

from marshmallow import Schema

from rummy.api.problems import STATUS_OF
from rummy.api.schemas.hands import Meld
from rummy.api.schemas.shapes import card, integer, many, moment, one_of, string


class FieldError(Schema):
    field = string("A path such as `players.0.id`.")
    message = string()


class Problem(Schema):
    type = string()
    title = string()
    status = integer()
    code = one_of(STATUS_OF, "Stable: branch on this.")
    detail = string("What went wrong and what to do instead.")
    errors = many(FieldError, "With `invalid_request`.", optional=True)
    melds = many(Meld, "With `invalid_declaration`: the verdict on each group.", optional=True)
    loose = many(card(), "With `invalid_declaration`.", optional=True)
    reasons = many(string(), "With `invalid_declaration`.", optional=True)
    first_bad_seq = integer("With `log_damaged`.", optional=True)
    deadline = moment("For a move that came after its turn was missed.", optional=True)
    late_ms = integer("How long after `deadline` it came.", optional=True)
    retry_after = integer("With `rate_limited`: seconds.", optional=True)
