"""Lets pages from the listed origins call the API. Credentials travel in a header, so cookies are never allowed."""

import re

from flask import Flask, Response, request
from flask_cors import CORS

_ALLOWED_METHODS = "GET, POST, DELETE"
# The star admits an app's own tracing headers. It does not stand for Authorization.
_ALLOWED_HEADERS = "Authorization, Content-Type, Idempotency-Key, Last-Event-ID, X-Request-Id, *"


def allow_origins(app: Flask, origins: tuple[str, ...]) -> None:
    if not origins:
        return

    # Flask runs this after flask-cors's own hook, which is added later.
    @app.after_request
    def finish(response: Response) -> Response:
        if "*" not in origins:
            response.vary.add("Origin")  # A cache must not give one origin the reply that another was refused.
        is_preflight = request.method == "OPTIONS" and request.access_control_request_method
        if is_preflight and response.access_control_allow_origin:
            # A preflight passes on any path, so that the page can go on to read the 404.
            response.status_code = 204
            response.headers["Access-Control-Allow-Methods"] = _ALLOWED_METHODS
            response.headers["Access-Control-Allow-Headers"] = _ALLOWED_HEADERS
        return response

    CORS(
        app,
        origins="*" if "*" in origins else [_exactly(origin) for origin in origins],
        send_wildcard=True,
        expose_headers="Location, Retry-After, X-Request-Id, Content-Disposition",
        max_age=7200,
    )


def cors_headers(origins: tuple[str, ...], origin: str | None) -> dict[str, str]:
    """Returns the CORS headers for an error that gunicorn writes.

    Such an error holds nothing private, so any page may read it if the request's `origin` could not be read.
    """
    if origins and (origin is None or "*" in origins):
        return {"Access-Control-Allow-Origin": "*"}
    if origin and any(_exactly(each).match(origin) for each in origins):
        return {"Access-Control-Allow-Origin": origin, "Vary": "Origin"}
    return {}


def _exactly(origin: str) -> re.Pattern[str]:
    """Makes a pattern for just this origin, less any default port, which browsers leave out.

    Given plain text, flask-cors would take the brackets of an IPv6 address for a pattern.
    """
    return re.compile(re.escape(re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", origin)) + r"\Z")
