"""Webhooks and their deliveries."""

from typing import Any

from marshmallow import Schema, fields, validate

from rummy.api.schemas.fields import Bounded, Choice, Request, about, counting
from rummy.api.schemas.shapes import integer, many, mapping, moment, nested, one_of, string
from rummy.webhooks.outbox import STATUSES
from rummy.webhooks.payloads import DEFAULT_TYPES, MESSAGE_TYPES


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
    secret = string("Checks signatures, by the Standard Webhooks spec. It is shown only here.")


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
