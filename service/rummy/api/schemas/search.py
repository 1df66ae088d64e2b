"""Lists of games."""

from typing import Any

from marshmallow import Schema, fields

from rummy.api.schemas.fields import Choice, Moment, Request, about, counting, text, variant_name
from rummy.api.schemas.games import Result, Turn
from rummy.api.schemas.shapes import boolean, integer, many, moment, nested, one_of, string
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import BOT_LEVELS
from rummy.rules.table.state import PLAYER_STATES, STATUSES


class Statuses(fields.List[str]):
    """Repeated, or with commas between them."""

    def __init__(self, description: str) -> None:
        super().__init__(Choice(STATUSES, ""), metadata=about(description))

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        names = [name for each in value for name in each.split(",") if name.strip()]
        # One by one, so that an error names the parameter and not a position in it.
        return [self.inner.deserialize(name) for name in dict.fromkeys(names)]


class GameSearch(Request):
    player = text(64, "The id of a player who holds a seat, or held one before a substitution.")
    status = Statuses("Only games with this status, or with any of these. Repeat it, or use commas.")
    variant = variant_name("Only games of this variant.")
    reference = text(128, "The reference that the game was created with.")
    reference_prefix = text(128, "Only games whose reference starts with this.")
    waiting_on = text(64, "Only games that need a move from the player with this id.")
    since = Moment("Created at or after.")
    until = Moment("Created before.")
    cursor = text(64, "The `next_cursor` of the page before.")
    limit = counting(1, 200, "Games on a page.", load_default=50)
    statuses = Statuses("As `status`, for a generated client, which can pass that only one value.")


class Seat(Schema):
    seat = integer()
    id = string()
    bot = one_of(BOT_LEVELS, null=True)
    total = integer()
    state = one_of(PLAYER_STATES)


class Incidents(Schema):
    misses = integer("Turns missed.")
    wrong_declarations = integer()
    rulings = integer("Rulings made by an operator.")
    outages = integer("Times that a deadline was put off because the service was away.")


class GameSummary(Schema):
    id = string()
    variant = one_of(VARIANTS)
    status = one_of(STATUSES)
    reference = string(null=True)
    stacked = boolean()
    created_at = moment()
    ended_at = moment(null=True)
    players = many(Seat)
    winners = many(integer())
    former_players = many(string(), "The ids of those who were substituted, and hold no seat now.")
    round = integer("The latest round's number. Null before the first deal.", null=True)
    turn = nested(Turn, "Null unless the status is `playing`.", null=True)
    waiting_on = many(integer(), "The seats from which the game needs a move.")
    paused = boolean()
    result = nested(Result, "Null while the game is live.", null=True)
    incidents = nested(Incidents, "Counts for the whole game.")


class GamePage(Schema):
    games = many(GameSummary, "Newest first.")
    next_cursor = string("Null on the last page. Any other page may be short.", null=True)
