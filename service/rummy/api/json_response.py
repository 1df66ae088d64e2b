"""A reply in JSON, written with the least work."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

import orjson
from flask import Response
from werkzeug.datastructures import Headers

from rummy.rules.events import Json

_JSON_HEADERS = (("Content-Type", "application/json"), ("Cache-Control", "no-store"))


class _WholeResponse(Response):
    """JSON whose body is in hand, so it skips the work that other responses may need."""

    def __init__(self, body: bytes, status: int) -> None:
        self.response, self.status_code, self.headers = [body], status, Headers()
        self.direct_passthrough, self._on_close = False, []
        self._length = str(len(body))

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        start_response(self.status, [*_JSON_HEADERS, ("Content-Length", self._length), *self.headers])
        return () if environ["REQUEST_METHOD"] == "HEAD" else self.response  # type: ignore[return-value]


def json_response(body: Json, status: int = 200) -> Response:
    # Replies are written directly, since marshmallow takes far longer to dump them. Tests hold them to the spec.
    return _WholeResponse(orjson.dumps(body), status)
