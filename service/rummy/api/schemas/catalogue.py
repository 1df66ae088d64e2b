"""Variants, tallies and the service's own state."""

from marshmallow import Schema, fields

from rummy.api.schemas.shapes import integer, many, mapping, nested, one_of, string
from rummy.rules.variants import VARIANTS


class VariantOption(Schema):
    name = string()
    type = one_of(("boolean", "integer"))
    default = fields.Raw(
        required=True,
        metadata={"type": ["boolean", "integer", "null"], "description": "Null if it has none or it varies."},
    )
    minimum = integer(optional=True)
    maximum = integer(optional=True)
    choices = many(integer(), optional=True)
    description = string()


class Variant(Schema):
    name = one_of(VARIANTS)
    title = string()
    min_players = integer()
    max_players = integer()
    totals_are = string()
    options = many(VariantOption)


class VariantList(Schema):
    variants = many(Variant)


class Counts(Schema):
    games = integer("Finished games. Every count but `aborted` is over these.")
    wins = integer("Shared wins included.")
    aborted = integer()
    rounds = integer()
    rounds_won = integer()
    points = integer("The sum of the points scored against the player's hands.")
    drops = integer()
    wrong_declarations = integer()
    removals = integer()


class VariantCounts(Counts):
    net = integer("The sum of final totals less starting totals, with every adjustment.")


class PlayerTallies(Counts):
    id = string()
    variants = mapping("By variant.", values=nested(VariantCounts))


class Standing(Counts):
    rank = integer("Equal wins share a rank.")
    id = string()
    net = integer("Only for one variant.", optional=True)


class Leaderboard(Schema):
    players = many(Standing, "Most wins first.")


class Health(Schema):
    status = one_of(("ok",))


class PublicKey(Schema):
    kty = string()
    crv = string()
    use = string()
    alg = string()
    kid = string()
    x = string()


class PublicKeys(Schema):
    keys = many(PublicKey, "The current key first, then retired ones.")
