"""Webhooks, their deliveries, and what each type of message holds."""

from typing import Any, get_args

from marshmallow import Schema, fields, validate

from rummy.api.schemas.fields import (
    Bounded,
    Choice,
    Request,
    about,
    any_variant,
    boolean,
    counting,
    integer,
    many,
    mapping,
    moment,
    nested,
    one_of,
    string,
)
from rummy.api.schemas.games import Entrant, Result
from rummy.rules.table.commands import BOT_LEVELS, RULING_KINDS
from rummy.rules.table.payloads import AbortReason, RemovalReason
from rummy.webhooks.messages import DEFAULT_TYPES, MESSAGE_TYPES
from rummy.webhooks.outbox import STATUSES


class _Pasted(fields.String):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        return super()._deserialize(value, *args, **kwargs).strip()


class NewWebhook(Request):
    url = _Pasted(
        required=True,
        validate=validate.Length(1, 2000),
        metadata=about("Where to POST. Its address must be public, or in a network that the service allows."),
    )
    events = Bounded(
        Choice(MESSAGE_TYPES, "A type of message."),
        1,
        20,
        f"Left out, these: {', '.join(DEFAULT_TYPES)}.",
        allow_none=True,
    )


class DeliverySearch(Request):
    status = Choice(STATUSES, "Only deliveries with this status.")
    cursor = fields.String(
        validate=validate.Regexp(r"^[1-9][0-9]{0,14}$", error="Must be the next_cursor of an earlier page."),
        metadata=about("The `next_cursor` of the page before."),
    )
    limit = counting(1, 200, "Deliveries on a page.", load_default=50)


class Webhook(Schema):
    id = string()
    url = string()
    events = many(one_of(MESSAGE_TYPES))
    status = one_of(("enabled", "disabled"))
    created_at = moment("Earlier events are not sent.")
    disabled_at = moment("When the receiver answered 410.", null=True)


class CreatedWebhook(Webhook):
    secret = string(
        "Checks signatures, by the Standard Webhooks spec. Only the key that added it is shown it.", optional=True
    )


class WebhookList(Schema):
    webhooks = many(Webhook, "Oldest first.")


class WebhookMessage(Schema):
    type = one_of(MESSAGE_TYPES)
    timestamp = moment("The time of the event.")
    data = mapping("What the spec's `webhooks` give for this type.")


class DeliveryAttempt(Schema):
    number = integer("From 1.")
    at = moment("When it began.")
    ms = integer("How long it took.")
    response_status = integer("The receiver's HTTP status.", null=True)
    error = string("Why it failed.", null=True)


class Delivery(Schema):
    id = string("Sent as `webhook-id`, and the same in every attempt.")
    status = one_of(STATUSES)
    message = nested(WebhookMessage, "The body that is sent. Null if the stored one has been altered.", null=True)
    attempts = many(DeliveryAttempt, "The latest ten, oldest first.")
    next_attempt_at = moment("Null once it is over, and during an attempt.", null=True)


class DeliveryPage(Schema):
    deliveries = many(Delivery, "Newest first.")
    next_cursor = string(null=True)


class Redelivery(Schema):
    id = string()
    status = one_of(("pending",))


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

    variant = any_variant()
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


class PlayerSatOutData(_AboutASeat):
    """A third miss in a row put a player out of one deal"""


class SeatHolder(Schema):
    seat = integer()
    player = string()
    bot = one_of(BOT_LEVELS, null=True)


class RejoinOfferedData(_AboutAGame):
    """The next deal waits for eliminated players who may buy back in"""

    players = many(SeatHolder)
    total = integer("That they would come back on.")
    deadline = moment("When silence counts as a pass.")


class PlayerRejoinedData(_AboutASeat):
    """An eliminated player bought back in, for one more entry"""

    total = integer()


class RejoinPassedData(_AboutASeat):
    """An eliminated player chose not to buy back in, or ran out of time"""


class SplitOfferedData(_AboutASeat):
    """A player offered to share the pot"""


class RoundScoredData(_AboutAGame):
    """A round was scored"""

    round = integer()
    winner = integer("Null for a round of Gin in which nobody knocked.", null=True)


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
        _message("player_sat_out", PlayerSatOutData),
        _message("rejoin_offered", RejoinOfferedData),
        _message("player_rejoined", PlayerRejoinedData),
        _message("rejoin_passed", RejoinPassedData),
        _message("split_offered", SplitOfferedData),
    ]
)
