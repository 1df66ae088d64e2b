"""Completes flask-smorest's OpenAPI spec with errors and examples. `python -m rummy.api.openapi.spec` prints it."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import orjson
from flask import Flask
from marshmallow import Schema

from rummy.api.auth.callers import in_words
from rummy.api.openapi.components import event_union, name_enums, split_by_kind
from rummy.api.openapi.examples.game import Example
from rummy.api.openapi.examples.playing import playing_examples, rulings_examples, search_examples
from rummy.api.openapi.examples.problems import general_examples
from rummy.api.openapi.examples.records import disputes_examples, ledger_examples, players_examples
from rummy.api.openapi.examples.service import service_examples, webhooks_examples
from rummy.api.openapi.operations import MESSAGES_TAG, access_to, describe_responses, describe_webhooks
from rummy.api.openapi.parameters import header_components, path_parameters
from rummy.api.routes import Api, register_routes
from rummy.api.schemas.events import EVENTS
from rummy.api.schemas.fields import Request, reference
from rummy.api.schemas.live import FRAMES
from rummy.api.schemas.webhooks import MESSAGES
from rummy.rules.table.events import Json

_IN_NO_ROUTE: tuple[type[Schema], ...] = (*EVENTS.values(), *FRAMES, *MESSAGES.values())
_EXAMPLES = (
    playing_examples,
    search_examples,
    rulings_examples,
    players_examples,
    disputes_examples,
    ledger_examples,
    webhooks_examples,
    service_examples,
)


@cache
def spec_json() -> bytes:
    """Returns the spec. It needs no settings and no Redis."""
    app = Flask(__name__)
    return write_spec(app, register_routes(app))


def write_spec(app: Flask, api: Api) -> bytes:
    for schema in _IN_NO_ROUTE:
        if schema.__name__ not in api.spec.components.schemas:
            api.spec.components.schema(schema.__name__, schema=schema)
    # Operations share some objects. Copying through JSON gives each its own, which can then be changed.
    spec: Json = orjson.loads(orjson.dumps(api.spec.to_dict(), option=orjson.OPT_NON_STR_KEYS))
    classes = {name: schema for (schema, *_), name in api.ma_plugin.converter.refs.items()}
    name_enums(spec)
    spec["info"] = {"description": (files("rummy.api.openapi") / "introduction.md").read_text("utf-8"), **spec["info"]}
    spec["components"] = _components(spec["components"]["schemas"], classes)

    examples = {id: found for make in _EXAMPLES for id, found in make().items()}
    for id, path, operation in _operations(app, api, spec):
        operation["operationId"] = id
        _complete(path, operation, classes)
        for example in examples.get(id, ()):
            _add_example(operation, example)

    spec["webhooks"] = describe_webhooks()
    spec["tags"].append(MESSAGES_TAG)
    spec["servers"] = [{"url": "/", "description": "The service that this spec came from."}]
    in_order = {name: spec[name] for name in ("openapi", "info", "servers", "tags", "paths", "webhooks", "components")}
    return orjson.dumps(in_order, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _components(schemas: Json, classes: dict[str, type[Schema]]) -> Json:
    for name, schema in classes.items():
        if not issubclass(schema, Request):
            # A reply may gain fields, and that must not break a client.
            schemas[name].pop("additionalProperties", None)
    split_by_kind(schemas)
    # A client passes a view's `variant` on to this request, so the two must have the same type.
    schemas["Hand"]["properties"]["variant"] = schemas["View"]["properties"]["variant"]
    del schemas["PaginationMetadata"]  # flask-smorest's own. Our pages go by cursor.
    bearer = {"type": "http", "scheme": "bearer", "description": "An app's key, or a seat or spectator token."}
    return {
        "schemas": dict(sorted({**schemas, "Event": event_union()}.items())),
        "securitySchemes": {"bearer": bearer},
        "headers": header_components(),
        "examples": general_examples(),
    }


def _operations(app: Flask, api: Api, spec: Json) -> Iterator[tuple[str, str, Json]]:
    """Yields the id, the path and the spec of each operation. Its id is the name of its view."""
    for rule in app.url_map.iter_rules():
        path = api.flask_plugin.flaskpath2openapi(rule.rule)
        item = spec["paths"].get(path, {})
        item.pop("parameters", None)  # Each operation lists them.
        for method, operation in item.items():
            if method.upper() in (rule.methods or ()):
                yield rule.endpoint.partition(".")[2], path, operation


def _complete(path: str, operation: Json, classes: dict[str, type[Schema]]) -> None:
    operation.setdefault("security", [])
    operation.setdefault("x-roles", [])
    operation.setdefault("x-permissions", [])
    operation["parameters"] = path_parameters(path) + operation.get("parameters", [])
    for parameter in operation["parameters"]:
        # The spec gives `status` as one value, and `statuses` as the list.
        if parameter.get("name") == "status" and parameter.pop("explode", False):
            parameter["schema"] = parameter["schema"]["items"]
            del parameter["style"]
    if header := operation.pop("header", None):
        operation["parameters"].append(header)
    operation["description"] = f"{operation.get('description', '')}\n\n{_credentials(operation)}".strip()
    if "101" in operation["responses"]:
        operation["x-frames"] = [reference(frame.__name__) for frame in FRAMES]
    body = None
    if "requestBody" in operation:
        body = classes[operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]]
    describe_responses(path, operation, body)


def _credentials(operation: Json) -> str:
    return f"**Credential:** {in_words(access_to(operation)) or 'none'}."


def _add_example(operation: Json, example: Example) -> None:
    """Adds an example's request and reply to an operation, both under the same name."""
    name = re.sub(r"\W+", "_", example.summary.lower())
    success = next(iter(operation["responses"].values()))
    for holder, value in ((success, example.reply), (operation.get("requestBody"), example.request)):
        if holder and value is not None:
            content = holder["content"][example.media]
            content.setdefault("examples", {})[name] = {"summary": example.summary, "value": value}


if __name__ == "__main__":
    sys.stdout.buffer.write(spec_json())
