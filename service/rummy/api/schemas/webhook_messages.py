"""What each type of webhook message holds. The spec lists them under `webhooks`."""

from typing import get_args

from marshmallow import Schema, fields, validate

from rummy.api.schemas.games import Entrant, Result
from rummy.api.schemas.shapes import boolean, integer, many, moment, nested, one_of, string
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import BOT_LEVELS, RULING_KINDS
from rummy.rules.table.payloads import AbortReason, RemovalReason


class _AboutAGame(Schema):
    game = string()
    reference = string(null=True)
    seq = integer("The event's. It puts a game's messages in order.")
    stacked = boolean("True if the game's cards were staged, so that it is not a real one.")


class _AboutASeat(_AboutAGame):
    seat = integer()
    player = string("Who held the seat at this event.")
    bot = one_of(BOT_LEVELS, null=True)


class GameCreatedData(_AboutAGame):
    """A game was created"""

    variant = one_of(VARIANTS)
    players = many(Entrant, "By seat.")


class TurnStartedData(_AboutASeat):
    """A turn began, or was given a new deadline"""

    turn = integer("Its number.")
    deadline = moment(null=True)


class TurnMissedData(_AboutASeat):
    """A turn ran out of time"""

    misses = integer("In a row, with this one.")
    deadline = moment()


class PlayerRemovedData(_AboutASeat):
    """A player left the game, or was put out of it"""

    reason = one_of(get_args(RemovalReason))


class RoundScoredData(_AboutAGame):
    """A round was scored"""

    round = integer()
    winner = integer()


class GameFinishedData(_AboutAGame):
    """A game was finished"""

    winners = many(integer())
    totals = many(integer(), "By seat.")
    result = nested(Result, "As it stood at this event.")


class GameAbortedData(_AboutAGame):
    """A game ended with no winner"""

    reason = one_of(get_args(AbortReason))
    result = nested(Result, "As it stood at this event.")


class RulingMadeData(_AboutAGame):
    """A ruling was made"""

    kind = one_of(RULING_KINDS)
    seat = integer(null=True)
    player = string("Who holds that seat after the ruling.", null=True)
    bot = one_of(BOT_LEVELS, null=True)
    previous_player = string("Who held it before a `substitute`.", null=True)
    result = nested(Result, "As it stood after the ruling. Null if the game was live.", null=True)


class GamePausedData(_AboutAGame):
    """A game was paused"""

    reason = one_of(("ruling", "idle"))


class GameResumedData(_AboutAGame):
    """A paused game was resumed"""

    reason = one_of(("ruling", "ready"))


def _message(type: str, data: type[Schema]) -> tuple[str, type[Schema]]:
    own = {
        "type": fields.String(required=True, validate=validate.Equal(type)),
        "timestamp": moment("The time of the event."),
        "data": nested(data),
    }
    message = Schema.from_dict(own, name=data.__name__.removesuffix("Data") + "Message")
    message.__doc__ = data.__doc__
    return type, message


MESSAGES = dict(
    [
        _message("turn_started", TurnStartedData),
        _message("round_scored", RoundScoredData),
        _message("game_finished", GameFinishedData),
        _message("game_aborted", GameAbortedData),
        _message("ruling_made", RulingMadeData),
        _message("game_created", GameCreatedData),
        _message("turn_missed", TurnMissedData),
        _message("player_removed", PlayerRemovedData),
        _message("game_paused", GamePausedData),
        _message("game_resumed", GameResumedData),
    ]
)
