"""The OpenAPI spec and its page. `python -m rummy.api.spec` prints the spec."""

import sys
from importlib.metadata import version

import orjson
from flask import Flask
from flask_smorest import Api
from flask_swagger_ui import get_swaggerui_blueprint
from werkzeug.routing import BaseConverter

from rummy.api.routes import BLUEPRINTS


class _AnyText(BaseConverter):
    """A player's id may hold slashes, even at its start."""

    regex = r"[\s\S]+"
    part_isolating = False


class _Api(Api):  # type: ignore[misc]
    DEFAULT_ERROR_RESPONSE_NAME = None

    def _register_error_handlers(self) -> None:
        """Errors are answered as problem+json instead."""

    def _register_responses(self) -> None:
        """Each operation lists its own."""


def add_routes(app: Flask) -> Api:
    app.url_map.converters["text"] = _AnyText
    app.url_map.merge_slashes = False
    app.config.update(
        API_TITLE="Rummy Referee",
        API_VERSION=version("rummy-referee"),
        OPENAPI_VERSION="3.1.0",
        OPENAPI_URL_PREFIX="/",
        OPENAPI_JSON_PATH="openapi.json",
    )
    api = _Api(app)
    api.spec.components.security_scheme("bearer", {"type": "http", "scheme": "bearer"})
    for blueprint in BLUEPRINTS:
        api.register_blueprint(blueprint)
    app.register_blueprint(get_swaggerui_blueprint("/docs", "/openapi.json", {"app_name": "Rummy Referee"}))
    return api


if __name__ == "__main__":
    spec = add_routes(Flask(__name__)).spec.to_dict()
    sys.stdout.buffer.write(orjson.dumps(spec, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
