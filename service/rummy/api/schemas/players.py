"""Tallies across games."""

from marshmallow import Schema

from rummy.api.schemas.shapes import integer, many, mapping, nested, string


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
