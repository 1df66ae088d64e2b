"""Leads on collusion."""

from marshmallow import Schema, fields, validate

from rummy.api.schemas.fields import Request, about, counting, text
from rummy.api.schemas.shapes import integer, many, moment, number, one_of, string
from rummy.reports.leads.scoring import LEAD_SCORE
from rummy.reports.leads.signs import KINDS, SIGNS
from rummy.stats.leads import EVENTS_KEPT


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
