"""The errors and reply headers of each operation in the spec."""

from marshmallow import Schema

from rummy.api.auth.callers import ANYONE
from rummy.api.openapi.examples.problems import example_for_path, forbidden_example, invalid_request_example
from rummy.api.openapi.parameters import IDEMPOTENCY_KEY, reply_headers
from rummy.api.problems import STATUS_OF, title_of
from rummy.api.schemas.shapes import reference
from rummy.rules.table.events import Json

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
    codes = _error_codes(operation)
    for status in sorted({STATUS_OF[code] for code in codes}):
        examples = {code: _example(code, path, operation, body) for code in codes if STATUS_OF[code] == status}
        responses[str(status)] = {
            "description": f"{title_of(status)}: {', '.join(f'`{code}`' for code in examples)}",
            "headers": reply_headers(status),
            "content": {"application/problem+json": {"schema": reference("Problem"), "examples": examples}},
        }
    operation["responses"] = responses


def _error_codes(operation: Json) -> list[str]:
    codes = set(operation.pop("refusals", ()))
    parameters = {(each["in"], each["name"]) for each in operation["parameters"]}
    if roles := operation["x-roles"]:
        codes |= _WITH_A_CREDENTIAL
        if tuple(roles) != ANYONE or ("query", "seat") in parameters:
            codes.add("forbidden")
    if "requestBody" in operation:
        codes |= _WITH_A_BODY
    if ("header", IDEMPOTENCY_KEY["name"]) in parameters:
        codes.add("idempotency_key_reused")
    return [code for code in STATUS_OF if code in codes]


def _example(code: str, path: str, operation: Json, body: type[Schema] | None) -> Json:
    if code == "forbidden":
        return forbidden_example(operation["x-roles"])
    if code == "invalid_request":
        return invalid_request_example(body)
    return example_for_path(code, path)
