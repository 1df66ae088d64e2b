"""Serves the spec, and Swagger UI from the installed package."""

from collections.abc import Callable
from importlib.resources import files

from flask import Blueprint, Response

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
# People paste keys into this page.
_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"


def docs_blueprint(spec: Callable[[], bytes]) -> Blueprint:
    swagger_ui = str(files("flask_swagger_ui") / "dist")
    blueprint = Blueprint("docs", __name__, static_folder=swagger_ui, static_url_path="/docs")

    @blueprint.get("/openapi.json")
    def get_spec() -> Response:
        return Response(spec(), content_type="application/json")

    @blueprint.get("/docs")
    def get_page() -> Response:
        return Response(_PAGE, mimetype="text/html", headers={"Content-Security-Policy": _POLICY})

    @blueprint.get("/docs/")
    def drop_slash() -> Response:
        return Response(status=308, headers={"Location": "../docs"})

    @blueprint.get("/docs/start.js")
    def get_script() -> Response:
        return Response(_START, mimetype="text/javascript")

    return blueprint
