"""Lets pages from the listed origins call the API. Credentials travel in a header, so cookies are never allowed."""

import re
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask

_EXPOSED = ("Access-Control-Expose-Headers", "Location, Retry-After, X-Request-Id, Content-Disposition")
_PREFLIGHT = [
    ("Access-Control-Allow-Methods", "GET, POST, DELETE"),
    # The star admits an app's own tracing headers. It does not stand for Authorization.
    ("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key, Last-Event-ID, X-Request-Id, *"),
    ("Access-Control-Max-Age", "7200"),
]


def allow_origins(app: Flask, origins: tuple[str, ...]) -> None:
    """Wraps the whole app, so that errors carry the headers too."""
    if not origins:
        return
    # A browser leaves a default port out.
    listed = {re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", origin) for origin in origins}
    inner = app.wsgi_app

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        origin = "*" if "*" in listed else environ.get("HTTP_ORIGIN")
        added = [] if origin == "*" else [("Vary", "Origin")]
        if origin in listed:
            added.append(("Access-Control-Allow-Origin", origin))
            if environ["REQUEST_METHOD"] == "OPTIONS" and "HTTP_ACCESS_CONTROL_REQUEST_METHOD" in environ:
                start_response("204 No Content", added + _PREFLIGHT)
                return []
            added.append(_EXPOSED)

        def start(status: str, headers: list[tuple[str, str]], *failure: Any) -> Any:
            return start_response(status, headers + added, *failure)

        return inner(environ, start)

    app.wsgi_app = answer  # type: ignore[method-assign]
