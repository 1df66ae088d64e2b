"""The spec's `webhooks`: the requests that the service makes of an app."""

from rummy.api.openapi.examples.webhooks import message_examples
from rummy.api.schemas.shapes import reference
from rummy.api.schemas.webhook_messages import MESSAGES
from rummy.rules.table.events import Json
from rummy.webhooks.payloads import DEFAULT_TYPES

_HEADERS = {
    "webhook-id": "The same in every attempt, so that a message which comes twice can be known.",
    "webhook-timestamp": "When this attempt was made, in seconds since 1970.",
    "webhook-signature": "Check it with the webhook's `secret`, by the Standard Webhooks spec.",
}
_ANSWERS = {
    "2XX": {"description": "Delivered."},
    "410": {"description": "Disables the webhook."},
    "default": {"description": "A failed attempt. The service tries again later."},
}


def describe_webhooks() -> Json:
    examples = message_examples()
    return {type: {"post": _operation(type, examples[type])} for type in MESSAGES}


def _operation(type: str, example: object) -> Json:
    schema = MESSAGES[type]
    unasked = ", or that was created with no `events`" if type in DEFAULT_TYPES else ""
    content = {"schema": reference(schema.__name__), "examples": {type: {"value": example}}}
    return {
        "operationId": f"on_{type}",
        "summary": schema.__doc__,
        "description": f"Sent to a webhook that names `{type}`{unasked}.",
        "tags": ["webhooks"],
        "parameters": [
            {"in": "header", "name": name, "required": True, "description": meaning, "schema": {"type": "string"}}
            for name, meaning in _HEADERS.items()
        ],
        "requestBody": {"required": True, "content": {"application/json": content}},
        "responses": _ANSWERS,
    }
