"""The pages and their files. They are static, and reach games only through the public API."""

from pathlib import Path

from flask import Blueprint, Response, send_from_directory
from werkzeug.exceptions import NotFound

WEB = Path(__file__).parents[2] / "web"

# Not left to the machine's own table of types: a browser refuses a module that is sent as anything else.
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
