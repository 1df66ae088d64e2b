"""What a key or a token is."""

from marshmallow import Schema

from rummy.api.auth.callers import ANYONE
from rummy.api.schemas.shapes import integer, one_of, string


class Credential(Schema):
    role = one_of(ANYONE)
    app = string("A key's app. Null for a token.", null=True)
    key_id = string("A key's id, as its rulings show it. Null for a token.", null=True)
    game = string("A token's game. Null for a key.", null=True)
    seat = integer("Null unless the role is `seat`.", null=True)
