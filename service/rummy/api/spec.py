"""The routes and their OpenAPI spec. `python -m rummy.api.spec` prints the spec."""

import re
import sys
from functools import cache
from importlib.metadata import version
from importlib.resources import files

import orjson
from flask import Flask
from flask_smorest import Api
from werkzeug.routing import BaseConverter

from rummy.api.callers import KEYS
from rummy.api.components import event_union, name_enums
from rummy.api.docs_page import docs_blueprint
from rummy.api.examples.example import Example
from rummy.api.examples.problems import general_examples
from rummy.api.parameters import header_components, path_parameters
from rummy.api.routes import BLUEPRINTS
from rummy.api.schemas.events import EVENTS
from rummy.api.schemas.fields import Request
from rummy.rules.events import Json


class _AnyText(BaseConverter):
    """A player's id may hold slashes, even at its start."""

    regex = r"[\s\S]+"
    part_isolating = False


class _Api(Api):  # type: ignore[misc]
    DEFAULT_ERROR_RESPONSE_NAME = None

    def _register_responses(self) -> None:
        """Each operation lists its own."""

    def _register_pagination_header(self) -> None:
        """Pages go by cursor."""


def add_routes(app: Flask) -> None:
    app.url_map.converters["text"] = _AnyText
    app.url_map.merge_slashes = False
    for blueprint in (*BLUEPRINTS, docs_blueprint(spec_json)):
        app.register_blueprint(blueprint)


@cache
def spec_json() -> bytes:
    """Made when it is first asked for, so that no process starts the slower for it."""
    from rummy.api.examples import disputes, playing, service, webhooks

    spec = _describe_routes()
    name_enums(spec)
    spec["components"]["schemas"]["Event"] = event_union()
    spec["components"]["schemas"] = dict(sorted(spec["components"]["schemas"].items()))
    spec["components"] |= {"headers": header_components(), "examples": general_examples()}

    examples, tags = playing.examples() | disputes.examples() | webhooks.examples() | service.examples(), set()
    for path, item in spec["paths"].items():
        item.pop("parameters", None)
        for operation in item.values():
            operation["parameters"] = path_parameters(path) + operation["parameters"]
            operation["description"] = f"{operation.get('description', '')}\n\n{_credentials(operation)}".strip()
            for example in examples.get(operation["operationId"], ()):
                _add_example(operation, example)
            tags.update(operation["tags"])
    spec["tags"] = [tag for tag in spec["tags"] if tag["name"] in tags]

    in_order = {name: spec[name] for name in ("openapi", "info", "tags", "paths", "components")}
    return orjson.dumps(in_order, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _describe_routes() -> Json:
    app = Flask(__name__)
    app.url_map.converters["text"] = _AnyText
    app.config.update(API_TITLE="Rummy Referee", API_VERSION=version("rummy-referee"), OPENAPI_VERSION="3.1.0")
    introduction = (files("rummy.api") / "introduction.md").read_text(encoding="utf-8")
    api = _Api(app, spec_kwargs={"info": {"description": introduction}})
    bearer = {"type": "http", "scheme": "bearer", "description": "An app's key, or a seat or spectator token."}
    api.spec.components.security_scheme("bearer", bearer)
    for blueprint in BLUEPRINTS:
        api.register_blueprint(blueprint)
    for schema in EVENTS.values():
        api.spec.components.schema(schema.__name__, schema=schema)

    # A copy, since the parts that operations share must be changed once for each.
    spec: Json = orjson.loads(orjson.dumps(api.spec.to_dict()))
    for (schema, *_), name in api.ma_plugin.converter.refs.items():
        if not issubclass(schema, Request):
            # A reply may gain fields, and that must not break a client.
            spec["components"]["schemas"][name].pop("additionalProperties", None)
    return spec


def _credentials(operation: Json) -> str:
    names = [f"{role} {'key' if role in KEYS else 'token'}" for role in operation["x-roles"]]
    return f"**Credential:** {', '.join(names) or 'none'}."


def _add_example(operation: Json, example: Example) -> None:
    """A request and its reply go by the same name."""
    name = re.sub(r"\W+", "_", example.summary.lower())
    success = next(iter(operation["responses"].values()))
    for holder, value in ((success, example.reply), (operation.get("requestBody"), example.request)):
        if holder and value is not None:
            content = holder["content"][example.media]
            content.setdefault("examples", {})[name] = {"summary": example.summary, "value": value}


if __name__ == "__main__":
    sys.stdout.buffer.write(spec_json())
