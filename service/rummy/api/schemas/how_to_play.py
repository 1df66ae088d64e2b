"""A game's rules in words."""

from marshmallow import Schema

from rummy.api.schemas.shapes import many, string


class RulesSection(Schema):
    heading = string()
    text = string("Plain English, for people to read. Its wording may change.")


class HowToPlay(Schema):
    title = string("The name of the variant.")
    sections = many(RulesSection)
