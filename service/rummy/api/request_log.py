"""Gives each request an id, a log line and a sample in the latency histogram."""

import logging
import random
import re
import time
from contextvars import ContextVar

from flask import Flask, Response, g, request

from rummy import metrics
from rummy.api.auth.guard import game_in_path
from rummy.logs import request_id
from rummy.store.keyspace import is_game_id

logger = logging.getLogger("rummy.requests")

_began: ContextVar[float] = ContextVar("began")

_CALLERS_ID = re.compile(r"[\w.:=-]{1,64}", re.ASCII)
_ROUTINE = frozenset(("check_health", "check_readiness", "get_metrics"))


def log_requests(app: Flask) -> None:
    app.before_request(_begin)
    app.after_request(_finish)


def _begin() -> None:
    _began.set(time.perf_counter())
    sent = request.headers.get("X-Request-Id")
    request_id.set(sent if sent and _CALLERS_ID.fullmatch(sent) else random.randbytes(8).hex())


def _finish(response: Response) -> Response:
    """Logs the request, but never its URL, whose query may hold a token."""
    seconds, method = time.perf_counter() - _began.get(), request.method
    blueprint, _, view = (request.endpoint or "").partition(".")
    # A view's name is its operation's id in the spec.
    operation = "other" if blueprint in ("", "pages", "docs") or method == "OPTIONS" else view
    metrics.observe("request_seconds", seconds, operation)
    fields: dict[str, object] = {"method": method, "operation": operation}
    if caller := g.get("caller"):
        fields["caller"] = caller.id
        if game := game_in_path():
            fields["game"] = game if is_game_id(game) else None
    fields |= {"status": response.status_code, "ms": round(seconds * 1000, 2)}
    logger.log(logging.DEBUG if operation in _ROUTINE else logging.INFO, "request", extra={"fields": fields})
    response.headers.add("X-Request-Id", request_id.get())
    return response
