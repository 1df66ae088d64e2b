"""Flask's JSON, written by orjson.

`@blp.response` dumps what a view returns through its schema. For a game's view, that takes longer than the move
itself, so routes with large replies return `jsonify(...)`, which it passes on as it is. Tests hold those to the spec.
"""

from typing import Any

import orjson
from flask import Response
from flask.json.provider import JSONProvider


class OrjsonProvider(JSONProvider):
    def dumps(self, obj: object, **_: object) -> str:
        return orjson.dumps(obj).decode()

    def loads(self, s: str | bytes, **_: object) -> Any:
        return orjson.loads(s)

    def response(self, body: object) -> Response:
        response = Response(orjson.dumps(body), content_type="application/json")
        response.headers.add("Cache-Control", "no-store")
        return response
