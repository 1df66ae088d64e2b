"""The variants and their options."""

from marshmallow import Schema, fields

from rummy.api.schemas.shapes import integer, many, one_of, string
from rummy.rules.games import VARIANTS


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
