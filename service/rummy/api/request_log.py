"""Gives each request an id, a log line and a place in the latency histogram."""

import logging
import random
import re
import time
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from rummy import metrics
from rummy.logs import request_id, write_line

logger = logging.getLogger("rummy.requests")

FACTS = "rummy.facts"  # in the WSGI environment: what a route has learnt that is safe to log

_CALLERS_ID = re.compile(r"[\w.:=-]{1,64}", re.ASCII)
_ROUTINE = frozenset(("check_health", "check_readiness", "get_metrics"))


def logged(app: WSGIApplication) -> WSGIApplication:
    """The URL is never logged: its query may hold a token."""

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began, sent_id = time.perf_counter(), environ.get("HTTP_X_REQUEST_ID")
        id = sent_id if sent_id and _CALLERS_ID.fullmatch(sent_id) else random.randbytes(8).hex()
        request_id.set(id)
        facts = environ[FACTS] = {"method": environ["REQUEST_METHOD"], "operation": "other"}

        def start(status: str, headers: list[tuple[str, str]], *failure: Any) -> Any:
            seconds = time.perf_counter() - began
            metrics.observe("request_seconds", seconds, facts["operation"])
            facts["status"], facts["ms"] = int(status[:3]), round(seconds * 1000, 2)
            level = logging.DEBUG if facts["operation"] in _ROUTINE else logging.INFO
            write_line(logger, level, "request", facts)
            return start_response(status, [*headers, ("X-Request-Id", id)], *failure)

        return app(environ, start)

    return answer
