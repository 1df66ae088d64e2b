"""Routes that manage an app's webhooks."""

import secrets
from contextlib import suppress

import orjson
from flask import Response, jsonify

from rummy.api.auth.guard import current_caller, requires
from rummy.api.blueprint import Blueprint
from rummy.api.idempotency import is_caller, remember, sender_name
from rummy.api.openapi.parameters import IDEMPOTENCY_KEY
from rummy.api.schemas import webhooks as schemas
from rummy.api.service import current_referee
from rummy.rules.table.events import Json
from rummy.rules.table.refusal import Refusal, invalid
from rummy.rules.table.times import write_time
from rummy.webhooks.address import BadTarget, checked_addresses, read_url
from rummy.webhooks.endpoints import Endpoint, Endpoints
from rummy.webhooks.messages import DEFAULT_TYPES, MESSAGE_TYPES
from rummy.webhooks.outbox import MAX_PENDING, STATUSES, Delivery, Outbox

blp = Blueprint("webhooks", __name__, description="Have the service call the app when something happens.")


@blp.route("/v1/webhooks", methods=["POST"])
@requires("webhooks")
@blp.arguments(schemas.NewWebhook)
@blp.response(201, schemas.CreatedWebhook)
@blp.reads_header(IDEMPOTENCY_KEY)
@blp.refuses("limit_reached")
def create_webhook(body: Json) -> tuple[dict[str, object], dict[str, str]]:
    """Add a webhook

    It hears of all the app's games from now on. Keep the `secret`, which checks each message's signature.
    A repeat under another API key gets the same webhook, but no `secret`.
    """
    url, keyring = body["url"], current_referee().keyring
    try:
        # A name that is not found yet may be by the time of a delivery, when it is checked again.
        with suppress(OSError):
            checked_addresses(read_url(url).host, current_referee().settings.webhook_allowed_networks)
    except BadTarget as error:
        raise invalid("url", str(error)) from None

    fresh = f"wh_{secrets.token_hex(12)} {write_time(current_referee().clock())} {keyring.key_id} {sender_name()}"
    id, created_at, key_id, *sender = remember(body, fresh).split()
    events = [type for type in MESSAGE_TYPES if type in (body.get("events") or DEFAULT_TYPES)]
    endpoint = Endpoint(id, current_caller().app, url, events, created_at, key_id)
    reply = _render(endpoint)
    if is_caller(sender[0] if sender else None):
        reply["secret"] = endpoint.secret(keyring)
    _endpoints().add(endpoint)
    _await_replicas()
    return reply, {"Location": f"/v1/webhooks/{id}"}


@blp.route("/v1/webhooks")
@requires("read", "webhooks")
@blp.response(200, schemas.WebhookList)
def list_webhooks() -> dict[str, object]:
    """List the app's webhooks

    Disabled ones are included. No signing secret is shown again.
    """
    return {"webhooks": [_render(endpoint) for endpoint in _endpoints().list()]}


@blp.route("/v1/webhooks/<id>")
@requires("read", "webhooks")
@blp.response(200, schemas.Webhook)
def get_webhook(id: str) -> dict[str, object]:
    """Read a webhook

    Its `status` says whether a 410 from the receiver has disabled it.
    """
    return _render(_find(id))


@blp.route("/v1/webhooks/<id>", methods=["DELETE"])
@requires("webhooks")
@blp.response(204)
def delete_webhook(id: str) -> Response:
    """Delete a webhook

    Its deliveries go with it, sent or not.
    """
    outbox = _outbox(id)
    # Cleared first too: a purge searches only listed webhooks, so a crash must not leave messages without one.
    outbox.clear()
    _endpoints().delete(id)
    outbox.clear()
    _await_replicas()
    return Response(status=204)


@blp.route("/v1/webhooks/<id>/enable", methods=["POST"])
@requires("webhooks")
@blp.response(200, schemas.Webhook)
@blp.reads_header(IDEMPOTENCY_KEY)
def enable_webhook(id: str) -> dict[str, object]:
    """Enable a webhook that a 410 disabled

    Its pending deliveries go on. Events from while it was disabled are not sent.
    """
    endpoint = _find(id)
    enabled = endpoint._replace(disabled_at=None)
    # A repeat of the request must not undo a later 410.
    if remember({}, str(endpoint.disabled_at)) == endpoint.disabled_at:
        _endpoints().replace(enabled)
        _outbox(id).set_due(current_referee().clock())
    _await_replicas()
    return _render(enabled)


@blp.route("/v1/webhooks/<id>/deliveries")
@requires("read", "webhooks")
@blp.arguments(schemas.DeliverySearch, location="query", as_kwargs=True)
@blp.response(200, schemas.DeliveryPage)
def list_deliveries(id: str, limit: int, status: str | None = None, cursor: str = "0") -> Response:
    """List a webhook's deliveries, with what came of each attempt

    Use it to find out why a receiver is missing messages, and which to send again.
    """
    found = _outbox(id).page([status] if status else STATUSES, int(cursor), limit + 1)
    next_cursor = str(found[limit - 1].serial) if len(found) > limit else None
    return jsonify(
        {"deliveries": [_render_delivery(delivery) for delivery in found[:limit]], "next_cursor": next_cursor}
    )


@blp.route("/v1/webhooks/<id>/deliveries/<delivery>/redeliver", methods=["POST"])
@requires("webhooks")
@blp.response(202, schemas.Redelivery)
@blp.reads_header(IDEMPOTENCY_KEY)
@blp.refuses("limit_reached")
def redeliver(id: str, delivery: str) -> dict[str, object]:
    """Send a delivery again, now

    It keeps its `webhook-id`. If the webhook is disabled, it waits until that is enabled.
    """
    outbox = _outbox(id)
    found = outbox.get(delivery)
    if found is None:
        raise Refusal("not_found", "This webhook has no such delivery, or keeps it no longer. Check the id.")
    # A repeat of the request has nothing to do once the attempt that it asked for has been made.
    is_due = remember({}, str(found.attempt_count)) == str(found.attempt_count)
    if is_due and not outbox.send_again(delivery, current_referee().clock()):
        raise Refusal("limit_reached", f"This webhook has {MAX_PENDING:,} deliveries pending. Let some finish first.")
    return {"id": delivery, "status": "pending"}


def _endpoints() -> Endpoints:
    return Endpoints(current_referee().store, current_referee().keyring, current_caller().app)


def _await_replicas() -> None:
    _endpoints().await_replicas(current_referee().settings.min_replicas)


def _find(id: str) -> Endpoint:
    if endpoint := _endpoints().get(id):
        return endpoint
    raise Refusal("not_found", "This app has no such webhook. GET /v1/webhooks lists them.")


def _outbox(id: str) -> Outbox:
    return Outbox(current_referee().store, current_referee().keyring, current_caller().app, _find(id).id)


def _render(endpoint: Endpoint) -> dict[str, object]:
    shown = {name: getattr(endpoint, name) for name in ("id", "url", "events", "created_at", "disabled_at")}
    return {**shown, "status": "disabled" if endpoint.disabled_at else "enabled"}


def _render_delivery(delivery: Delivery) -> dict[str, object]:
    return {
        "id": delivery.id,
        "status": delivery.status,
        "message": orjson.loads(delivery.body) if delivery.body else None,
        "attempts": delivery.attempts,
        "next_attempt_at": write_time(delivery.next_attempt) if delivery.next_attempt else None,
    }
