"""Describes each operation's errors and reply headers, and the requests that the service makes of an app."""

from marshmallow import Schema

from rummy.api.auth.callers import ANYONE, TOKEN_ROLES, Access
from rummy.api.openapi.examples.problems import example_for_path, forbidden_example, invalid_request_example
from rummy.api.openapi.examples.service import message_examples
from rummy.api.openapi.parameters import IDEMPOTENCY_KEY, reply_headers
from rummy.api.problems import STATUS_OF, title_of
from rummy.api.schemas.fields import reference
from rummy.api.schemas.webhooks import MESSAGES
from rummy.rules.table.events import Json
from rummy.webhooks.messages import DEFAULT_TYPES

_WITH_A_CREDENTIAL = {
    *("unauthorized", "not_found", "log_damaged", "invalid_request"),
    *("rate_limited", "internal_error", "store_unavailable"),
}
_WITH_A_BODY = {"bad_request", "malformed_json", "too_large", "not_json"}


def describe_responses(path: str, operation: Json, body: type[Schema] | None) -> None:
    responses = {
        status: {**response, "headers": reply_headers(int(status))}
        for status, response in sorted(operation["responses"].items())
        if int(status) < 400
    }
    codes = _error_codes(path, operation)
    for status in sorted({STATUS_OF[code] for code in codes}):
        examples = {code: _example(code, path, operation, body) for code in codes if STATUS_OF[code] == status}
        responses[str(status)] = {
            "description": f"{title_of(status)}: {', '.join(f'`{code}`' for code in examples)}",
            "headers": reply_headers(status),
            "content": {"application/problem+json": {"schema": reference("Problem"), "examples": examples}},
        }
    operation["responses"] = responses


def access_to(operation: Json) -> Access:
    return (*operation["x-permissions"], *(role for role in TOKEN_ROLES if role in operation["x-roles"]))


def _error_codes(path: str, operation: Json) -> list[str]:
    codes = set(operation.pop("refusals", ()))
    parameters = {(each["in"], each["name"]) for each in operation["parameters"]}
    if access := access_to(operation):
        codes |= _WITH_A_CREDENTIAL
        if access != ANYONE:
            codes.add("forbidden")
    if path.startswith("/v1/games/{id}") or operation["operationId"] == "create_game":  # which may be a repeat
        codes.add("purged")
    if "requestBody" in operation:
        codes |= _WITH_A_BODY
    if ("header", IDEMPOTENCY_KEY["name"]) in parameters:
        codes.add("idempotency_key_reused")
    return [code for code in STATUS_OF if code in codes]


def _example(code: str, path: str, operation: Json, body: type[Schema] | None) -> Json:
    if code == "forbidden":
        return forbidden_example(access_to(operation))
    if code == "invalid_request":
        return invalid_request_example(body)
    return example_for_path(code, path)


# A generator writes one file for each tag. If the messages shared the tag `webhooks`, theirs would replace the routes'.
MESSAGES_TAG = {"name": "messages", "description": "What the service sends to a webhook."}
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
        "tags": [MESSAGES_TAG["name"]],
        "security": [],
        "parameters": [
            {"in": "header", "name": name, "required": True, "description": meaning, "schema": {"type": "string"}}
            for name, meaning in _HEADERS.items()
        ],
        "requestBody": {"required": True, "content": {"application/json": content}},
        "responses": _ANSWERS,
    }
