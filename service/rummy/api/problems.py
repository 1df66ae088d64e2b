"""Errors as `application/problem+json` (RFC 9457)."""

import logging
from http import HTTPStatus

import orjson
from flask import Response, g
from werkzeug.exceptions import HTTPException, MethodNotAllowed
from werkzeug.routing.exceptions import WebsocketMismatch

from rummy import metrics
from rummy.rules.table.events import Json
from rummy.rules.table.refusal import Refusal
from rummy.store.redis.connection import StoreUnavailable

logger = logging.getLogger(__name__)

STATUS_OF = {
    "bad_request": 400,
    "malformed_json": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "not_your_turn": 409,
    "wrong_phase": 409,
    "game_over": 409,
    "game_paused": 409,
    "stale_turn": 409,
    "drop_not_allowed": 409,
    "discard_not_available": 409,
    "move_not_offered": 409,
    "limit_reached": 409,
    "log_damaged": 409,
    "ledger_damaged": 409,
    "game_live": 409,
    "purged": 410,
    "too_large": 413,
    "not_json": 415,
    "invalid_request": 422,
    "card_not_in_hand": 422,
    "invalid_declaration": 422,
    "invalid_knock": 422,
    "discard_not_allowed": 422,
    "idempotency_key_reused": 422,
    "rate_limited": 429,
    "internal_error": 500,
    "store_unavailable": 503,
    "no_worker": 503,
    "too_many_streams": 503,
}


def problem(error: Exception) -> Json:
    refusal = _as_refusal(error)
    metrics.count("refusals", refusal.code)
    return problem_body(refusal)


def problem_body(refusal: Refusal) -> Json:
    status = STATUS_OF[refusal.code]
    heading = {"type": "about:blank", "title": title_of(status), "status": status}
    return {**heading, "code": refusal.code, "detail": refusal.detail, **refusal.extra}


def title_of(status: int) -> str:
    """Returns a status's name. Python 3.13 renamed two, and replies must be the same under any version."""
    return {413: "Content Too Large", 422: "Unprocessable Content"}.get(status, HTTPStatus(status).phrase)


def problem_response(error: Exception) -> Response:
    body = problem(error)
    response = Response(orjson.dumps(body), body["status"], content_type="application/problem+json")
    if body["status"] in (429, 503):
        response.headers["Retry-After"] = str(body.get("retry_after", 1))
    elif body["status"] == 401:
        response.headers["WWW-Authenticate"] = _challenge()
    elif isinstance(error, MethodNotAllowed):
        response.headers["Allow"] = ", ".join(sorted(error.valid_methods or ()))
    return response


def _challenge() -> str:
    """Returns the `WWW-Authenticate` header. By RFC 6750 it names an error only if a credential was sent."""
    return 'Bearer realm="rummy", error="invalid_token"' if "credential" in g else 'Bearer realm="rummy"'


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, StoreUnavailable):
        logger.warning("The store is unavailable", extra={"fields": {"cause": str(error)}})
        return Refusal("store_unavailable", "The store is unavailable. Retry with the same Idempotency-Key.")
    if isinstance(error, MethodNotAllowed):
        return Refusal("method_not_allowed", f"This route takes {', '.join(sorted(error.valid_methods or ()))}.")
    if isinstance(error, WebsocketMismatch):
        needs = "it needs the headers Upgrade and Connection. Check that your proxy passes them on."
        return Refusal("bad_request", f"Only /v1/games/{{id}}/socket is a WebSocket, and {needs}")
    if isinstance(error, HTTPException) and error.code == 404:
        return Refusal("not_found", "There is no such route. /docs lists them.")
    if isinstance(error, HTTPException) and (error.code or 500) < 500:
        return Refusal("bad_request", error.description or "The request could not be read.")
    logger.error("A request failed", exc_info=error)
    return Refusal("internal_error", "The service failed. Retry with the same Idempotency-Key, and tell its operator.")
