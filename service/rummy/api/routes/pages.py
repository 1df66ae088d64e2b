"""Serves the browser pages, the spec and Swagger UI. The pages are static, and reach games only through the API."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from flask import Blueprint, Response, send_from_directory
from werkzeug.exceptions import NotFound

WEB = Path(__file__).parents[2] / "web"

# The machine's own table of media types may be wrong, and a browser refuses a module of the wrong type.
_ASSET_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


blueprint = Blueprint("pages", __name__)


@blueprint.route("/", defaults={"page": "home"})
@blueprint.route("/<any(play, replay, player):page>")
def show_page(page: str) -> Response:
    return _send(f"{page}.html", "text/html")


@blueprint.route("/assets/<path:name>")
def send_asset(name: str) -> Response:
    if (media_type := _ASSET_TYPES.get(Path(name).suffix)) is None:
        raise NotFound
    return _send(name, media_type)


def _send(name: str, media_type: str) -> Response:
    response = send_from_directory(WEB, name, mimetype=media_type)
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Rummy Referee API</title>
<link rel="icon" href="docs/favicon-32x32.png">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="docs"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>
"""
_START = 'SwaggerUIBundle({url: "openapi.json", dom_id: "#docs", deepLinking: true, validatorUrl: null});\n'
# People paste keys into Swagger UI, so it may load nothing from elsewhere.
_DOCS_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"


def docs_blueprint(spec: Callable[[], bytes]) -> Blueprint:
    swagger_ui = str(files("flask_swagger_ui") / "dist")
    blueprint = Blueprint("docs", __name__, static_folder=swagger_ui, static_url_path="/docs")

    @blueprint.get("/openapi.json")
    def get_spec() -> Response:
        return Response(spec(), content_type="application/json")

    @blueprint.get("/docs")
    def get_page() -> Response:
        return Response(_PAGE, mimetype="text/html", headers={"Content-Security-Policy": _DOCS_POLICY})

    @blueprint.get("/docs/")
    def drop_slash() -> Response:
        return Response(status=308, headers={"Location": "../docs"})

    @blueprint.get("/docs/start.js")
    def get_script() -> Response:
        return Response(_START, mimetype="text/javascript")

    return blueprint
