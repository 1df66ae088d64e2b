"""What a route takes and gives, and how that reads in the OpenAPI spec."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus

from marshmallow import Schema

from rummy.api.callers import ANYONE
from rummy.api.examples.problems import example_for_path, forbidden_example, invalid_request_example
from rummy.api.parameters import IDEMPOTENCY_KEY, LAST_EVENT_ID, reply_headers
from rummy.api.problems import STATUS_OF, title_of
from rummy.api.schemas.problem import Problem
from rummy.api.schemas.shapes import reference
from rummy.rules.events import Json

_SERVER_SENT_EVENT = {
    "title": "ServerSentEvent",
    "type": "object",
    "properties": {
        "id": {"type": "string"},
        "data": {"type": "string", "contentMediaType": "application/json", "contentSchema": reference("Event")},
    },
}


@dataclass(frozen=True)
class Operation:
    id: str
    method: str
    rule: str
    roles: tuple[str, ...] = ()  # none: open to all, with no credential
    query: type[Schema] | None = None
    body: type[Schema] | None = None
    reply: type[Schema] | None = None
    status: int = 200
    media: Mapping[str, str] = field(default_factory=dict)  # replies that are not JSON: media type and meaning
    refusals: tuple[str, ...] = ()  # codes beyond those that follow from the other fields
    idempotent: bool = False
    reads_own_body: bool = False
    takes_token_in_query: bool = False

    @property
    def is_about_a_game(self) -> bool:
        return self.rule.startswith("/v1/games/<id>")

    @property
    def is_a_stream(self) -> bool:
        return "text/event-stream" in self.media

    @property
    def codes(self) -> list[str]:
        codes = [*self.refusals]
        if self.roles:
            codes += ["unauthorized", "not_found", "log_damaged", "rate_limited", "internal_error", "store_unavailable"]
        if self.roles and (self.roles != ANYONE or (self.query and "seat" in self.query().fields)):
            codes.append("forbidden")
        if self.body:
            codes += ["bad_request", "malformed_json", "too_large", "not_json"]
        if self.roles:
            codes.append("invalid_request")
        if self.idempotent:
            codes.append("idempotency_key_reused")
        return [code for code in STATUS_OF if code in codes]


def describe(operation: Operation) -> Json:
    """All but the examples that take a game to make, which are added when the spec is first asked for."""
    parameters: list[Json] = [{"in": "query", "schema": operation.query}] if operation.query else []
    parameters += [IDEMPOTENCY_KEY] * operation.idempotent + [LAST_EVENT_ID] * operation.is_a_stream
    described: Json = {
        "operationId": operation.id,
        "security": [{"bearer": []}] if operation.roles else [],
        "x-roles": operation.roles,
        "parameters": parameters,
        "responses": _successes(operation) | _errors(operation),
    }
    if operation.body:
        described["requestBody"] = {"required": True, "content": {"application/json": {"schema": operation.body}}}
    return described


def _successes(operation: Operation) -> Json:
    content: Json = {"application/json": {"schema": operation.reply}} if operation.reply else {}
    content |= {media: {"schema": {"type": "string", "description": text}} for media, text in operation.media.items()}
    if operation.is_a_stream:
        # OpenAPI 3.1 has no word for one item of a stream, so some tools match the whole body and others each event.
        stream = content["text/event-stream"]
        stream["schema"] = {"anyOf": [_SERVER_SENT_EVENT, stream["schema"]]}
    located = ("Location",) if operation.status == HTTPStatus.CREATED else ()
    success = {"description": HTTPStatus(operation.status).phrase, "headers": reply_headers(operation.status, *located)}
    responses: Json = {str(operation.status): success | ({"content": content} if content else {})}
    if operation.is_a_stream:
        meaning = "The game has ended and no event is left to send. This stops an `EventSource` from reconnecting."
        responses["204"] = {"description": meaning, "headers": reply_headers(204)}
    return responses


def _errors(operation: Operation) -> Json:
    responses: Json = {}
    for status in sorted({STATUS_OF[code] for code in operation.codes}):
        examples = {code: _example(operation, code) for code in operation.codes if STATUS_OF[code] == status}
        responses[str(status)] = {
            "description": f"{title_of(status)}: {', '.join(f'`{code}`' for code in examples)}",
            "headers": reply_headers(status),
            "content": {"application/problem+json": {"schema": Problem, "examples": examples}},
        }
    return responses


def _example(operation: Operation, code: str) -> Json:
    if code == "forbidden":
        return forbidden_example(operation.roles)
    if code == "invalid_request":
        return invalid_request_example(operation.body or operation.query)
    return example_for_path(code, operation.rule)
