"""What a route takes and gives, and how that reads in the OpenAPI spec."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus

from marshmallow import Schema

from rummy.api.problems import STATUS_OF
from rummy.api.reading import LONGEST_IDEMPOTENCY_KEY
from rummy.api.schemas.problem import Problem
from rummy.rules.events import Json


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
    def codes(self) -> list[str]:
        codes = [*self.refusals]
        if self.roles:
            codes += ["unauthorized", "forbidden", "not_found", "log_damaged", "rate_limited", "store_unavailable"]
        if self.body:
            codes += ["malformed_json", "too_large", "not_json"]
        if self.body or self.query or self.idempotent:
            codes.append("invalid_request")
        if self.idempotent:
            codes.append("idempotency_key_reused")
        return [code for code in STATUS_OF if code in codes]


def describe(operation: Operation) -> Json:
    content: Json = {"application/json": {"schema": operation.reply}} if operation.reply else {}
    content |= {media: {"schema": {"type": "string", "description": text}} for media, text in operation.media.items()}
    success = {"description": HTTPStatus(operation.status).phrase, **({"content": content} if content else {})}
    responses: Json = {str(operation.status): success}
    for status in sorted({STATUS_OF[code] for code in operation.codes}):
        responses[str(status)] = {
            "description": ", ".join(f"`{code}`" for code in operation.codes if STATUS_OF[code] == status),
            "content": {"application/problem+json": {"schema": Problem}},
        }

    parameters: list[Json] = [{"in": "query", "schema": operation.query}] if operation.query else []
    if operation.idempotent:
        key = {"type": "string", "minLength": 1, "maxLength": LONGEST_IDEMPOTENCY_KEY}
        meaning = "Makes a retry safe: a repeat gets the first answer and changes nothing."
        parameters.append({"in": "header", "name": "Idempotency-Key", "description": meaning, "schema": key})
    described: Json = {
        "operationId": operation.id,
        "security": [{"bearer": []}] if operation.roles else [],
        "parameters": parameters,
        "responses": responses,
    }
    if operation.body:
        described["requestBody"] = {"required": True, "content": {"application/json": {"schema": operation.body}}}
    return described
