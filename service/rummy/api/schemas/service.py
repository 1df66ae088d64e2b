"""Errors, health, public keys and credentials."""

from marshmallow import Schema

from rummy.api.auth.callers import TOKEN_ROLES
from rummy.api.problems import STATUS_OF
from rummy.api.schemas.fields import card, integer, many, moment, one_of, string
from rummy.api.schemas.rules import Meld
from rummy.store.permissions import CUSTOM_ROLE, PERMISSIONS, ROLES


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
    stand_in = one_of(
        ("playing", "finished"), "With `unauthorized`: a bot took over from this token's holder.", optional=True
    )
    retry_after = integer("With `rate_limited`: seconds.", optional=True)


class Health(Schema):
    status = one_of(("ok",))
    version = string("The release that is running. Only `/healthz` gives it.", optional=True)


class PublicKey(Schema):
    kty = string()
    crv = string()
    use = string()
    alg = string()
    kid = string()
    x = string()


class PublicKeys(Schema):
    keys = many(PublicKey, "The current key first, then retired ones.")


class Credential(Schema):
    role = one_of((*ROLES, CUSTOM_ROLE, *TOKEN_ROLES), "A key is `custom` if its permissions are those of no role.")
    app = string("A key's app. Null for a token.", null=True)
    key_id = string("A key's id, as its rulings show it. Null for a token.", null=True)
    name = string("The name that a key was given, if any.", null=True)
    allow = many(one_of(PERMISSIONS), "A key's permissions. Empty for a token.")
    expires_at = moment("When a key stops working, if it ever does.", null=True)
    game = string("A token's game. Null for a key.", null=True)
    seat = integer("Null unless the role is `seat`.", null=True)
