"""Gives each request an id, a log line and a place in the latency histogram."""

import logging
import random
import re
import time

from flask import Flask, Response, g

from rummy import metrics
from rummy.api.service import current_request
from rummy.logs import request_id

logger = logging.getLogger("rummy.requests")

_CALLERS_ID = re.compile(r"[\w.:=-]{1,64}", re.ASCII)
_ROUTINE = frozenset(("check_health", "check_readiness", "get_metrics"))


def log_requests(app: Flask) -> None:
    app.before_request(_begin)
    app.after_request(_finish)


def _begin() -> None:
    g.began = time.perf_counter()
    g.log_fields = {}  # A route may add what is safe to log.
    sent = current_request().environ.get("HTTP_X_REQUEST_ID")
    request_id.set(sent if sent and _CALLERS_ID.fullmatch(sent) else random.randbytes(8).hex())


def _finish(response: Response) -> Response:
    """The URL is never logged: its query may hold a token."""
    seconds, request = time.perf_counter() - g.began, current_request()
    blueprint, _, view = (request.endpoint or "").partition(".")
    # A view's name is its operation's id in the spec.
    operation = "other" if blueprint in ("", "pages", "docs") or request.method == "OPTIONS" else view
    metrics.observe("request_seconds", seconds, operation)
    fields = {"method": request.method, "operation": operation, **g.log_fields}
    fields |= {"status": response.status_code, "ms": round(seconds * 1000, 2)}
    logger.log(logging.DEBUG if operation in _ROUTINE else logging.INFO, "request", extra={"fields": fields})
    response.headers.add("X-Request-Id", request_id.get())
    return response
