"""Players' tallies across games, and leads on collusion."""

from marshmallow import Schema, fields, validate

from rummy.api.schemas.fields import (
    Request,
    about,
    boolean,
    counting,
    integer,
    many,
    mapping,
    moment,
    nested,
    number,
    one_of,
    string,
    text,
)
from rummy.reports.leads import LEAD_SCORE
from rummy.reports.signs import KINDS, SIGNS
from rummy.stats.leads import EVENTS_KEPT


class Counts(Schema):
    games = integer("Finished games. One who was substituted keeps their rounds, but not the game.")
    wins = integer("Shared wins included.")
    aborted = integer()
    rounds = integer()
    rounds_won = integer()
    points = integer("The sum of the points scored against the player's hands. In Gin, their deadwood.")
    drops = integer()
    wrong_declarations = integer()
    removals = integer()


class VariantCounts(Counts):
    net = integer("The sum of final totals less starting totals, with every adjustment.")


class PlayerTallies(Counts):
    id = string()
    bot = boolean("Whether a bot has played under this id, other than as a stand-in.")
    variants = mapping("By variant.", values=nested(VariantCounts))


class Standing(Counts):
    rank = integer("Equal wins share a rank.")
    id = string()
    bot = boolean("Whether a bot has played under this id, other than as a stand-in.")
    net = integer("Only for one variant.", optional=True)


class Leaderboard(Schema):
    players = many(Standing, "Those who have finished a game, with the most wins first.")


class PurgedGames(Schema):
    games = integer("How many games this request purged.")


class LeadsQuery(Request):
    player = text(64, "Only pairs with this player.")
    min_score = fields.Float(
        validate=validate.Range(0, 1000),
        metadata=about("The lowest score to list. 0 shows ordinary pairs too."),
        load_default=LEAD_SCORE,
    )
    limit = counting(1, 100, "The most leads to list.", load_default=20)


class LeadEvent(Schema):
    game = string()
    seq = integer("The giver's move. Read the game with `at` one less to see the table before it.")
    at = moment()


class LeadSign(Schema):
    sign = one_of(SIGNS)
    kind = one_of(KINDS)
    giver = string("The player who discarded, or who threw the round.")
    receiver = string("The player who took the card, or who was still in the round.")
    chances = integer("The sample size: how often the giver could have done this for the receiver.")
    seen = integer("How many of the chances showed the sign.")
    expected = number("How many would have, going by these two players' games with others.")
    events = many(LeadEvent, f"The latest {EVENTS_KEPT}, newest first.")


class Lead(Schema):
    players = many(string(), "The pair's two ids.")
    score = number("At n, about one honest pair in 10 to the n looks as odd.")
    games = integer("Finished games in which either had a chance to favour the other.")
    signs = many(LeadSign, "One for each kind and direction, the most unusual first.")


class LeadList(Schema):
    notice = string("A caution to show with the leads.")
    leads = many(Lead, "The highest score first.")
