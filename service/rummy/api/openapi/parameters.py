"""The spec's descriptions of path parameters and headers, which have no marshmallow schema."""

import re

from rummy.api.openapi.examples.game import GAME_ID
from rummy.api.request_body import MAX_IDEMPOTENCY_KEY_LENGTH
from rummy.rules.table.events import Json

# Each path parameter's meaning and example, under the part of the path that comes before it.
_IN_PATH = {
    "games": ("The game's `id`.", GAME_ID),
    "seats": ("A seat's number, or `spectator`.", "0"),
    "players": ("The player's id, percent-encoded.", "asha"),
    "webhooks": ("The webhook's `id`.", "wh_5b0e7d21c9a84f36e2d1b7a0"),
    "deliveries": ("The delivery's `id`.", "msg_979d44225b48b7cc1cb761af71c83a8c"),
}

IDEMPOTENCY_KEY = {
    "in": "header",
    "name": "Idempotency-Key",
    "description": "Makes a retry safe for 24 hours: a repeat of a success gets the first answer and changes nothing.",
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_IDEMPOTENCY_KEY_LENGTH},
}
LAST_EVENT_ID = {
    "in": "header",
    "name": "Last-Event-ID",
    "description": "The `seq` of the last event received. An `EventSource` sends it when it reconnects.",
    "schema": {"type": "string", "pattern": "^[0-9]{1,10}$"},
}

_REPLY_HEADERS = {
    "X-Request-Id": ("Names this request in the service's log.", {"type": "string"}),
    "Location": ("The path of what was created.", {"type": "string"}),
    "Retry-After": ("Seconds to wait before trying again.", {"type": "integer", "minimum": 1}),
    "WWW-Authenticate": ("The challenge, as in RFC 6750.", {"type": "string", "pattern": "^Bearer"}),
}
_HEADER_OF_STATUS = {201: "Location", 401: "WWW-Authenticate", 429: "Retry-After", 503: "Retry-After"}


def path_parameters(path: str) -> list[Json]:
    parameters = []
    for before, name in re.findall(r"([^/]+)/\{(\w+)\}", path):
        meaning, example = _IN_PATH[before]
        schema = {"type": "string", "minLength": 1}
        parameters.append(
            {"in": "path", "name": name, "required": True, "description": meaning, "schema": schema, "example": example}
        )
    return parameters


def reply_headers(status: int) -> Json:
    names = filter(None, ("X-Request-Id", _HEADER_OF_STATUS.get(status)))
    return {name: {"$ref": f"#/components/headers/{name}"} for name in names}


def header_components() -> Json:
    return {
        name: {"description": meaning, "required": True, "schema": schema}
        for name, (meaning, schema) in _REPLY_HEADERS.items()
    }
