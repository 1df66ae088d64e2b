"""Managing an app's webhooks."""

import secrets
from contextlib import suppress

import orjson
from flask import Response
from flask_smorest import Blueprint

from rummy.api.call import Call
from rummy.api.callers import KEYS, OPERATOR
from rummy.api.json_response import json_response
from rummy.api.route import route
from rummy.api.schemas import webhooks as schemas
from rummy.rules.events import Json
from rummy.rules.refusal import Refusal, invalid
from rummy.rules.times import write_time
from rummy.store.webhooks.endpoints import Endpoint, Endpoints
from rummy.store.webhooks.messages import MESSAGE_TYPES
from rummy.store.webhooks.outbox import MAX_PENDING, STATUSES, Delivery, Outbox
from rummy.webhook_address import BadTarget, checked_addresses, read_url

blueprint = Blueprint("webhooks", __name__, description="Have the service call the app when something happens.")


@route(
    blueprint,
    "POST",
    "/v1/webhooks",
    roles=OPERATOR,
    body=schemas.NewWebhook,
    reply=schemas.CreatedWebhook,
    status=201,
    idempotent=True,
    refusals=("limit_reached",),
)
def create_webhook(call: Call) -> Response:
    """Add a webhook

    It hears of all the app's games from now on. Keep the `secret`, which checks each message's signature.
    """
    url, keyring = call.body["url"], call.referee.keyring
    try:
        # A name that is not found yet may be by the time of a delivery, when it is checked again.
        with suppress(OSError):
            checked_addresses(read_url(url).host, call.referee.settings.webhook_allowed_networks)
    except BadTarget as error:
        raise invalid("url", str(error)) from None

    fresh = f"wh_{secrets.token_hex(12)} {write_time(call.referee.clock())} {keyring.key_id}"
    id, created_at, key_id = call.claim_once(fresh).split()
    events = [type for type in MESSAGE_TYPES if type in (call.body.get("events") or MESSAGE_TYPES)]
    endpoint = Endpoint(id, call.caller.app, url, events, created_at, key_id)
    response = json_response({**_render(endpoint), "secret": endpoint.secret(keyring)}, 201)
    response.headers["Location"] = f"/v1/webhooks/{id}"
    _endpoints(call).add(endpoint)
    return response


@route(blueprint, "GET", "/v1/webhooks", roles=KEYS, reply=schemas.WebhookList)
def list_webhooks(call: Call) -> Json:
    """List the app's webhooks

    Disabled ones are included. No signing secret is shown again.
    """
    return {"webhooks": [_render(endpoint) for endpoint in _endpoints(call).list()]}


@route(blueprint, "GET", "/v1/webhooks/<id>", roles=KEYS, reply=schemas.Webhook)
def get_webhook(call: Call, id: str) -> Json:
    """Read a webhook

    Its `status` says whether a 410 from the receiver has disabled it.
    """
    return _render(_find(call, id))


@route(blueprint, "DELETE", "/v1/webhooks/<id>", roles=OPERATOR, status=204)
def delete_webhook(call: Call, id: str) -> Response:
    """Delete a webhook

    Its deliveries go with it, sent or not.
    """
    outbox = _outbox(call, id)
    _endpoints(call).delete(id)
    outbox.clear()
    return Response(status=204)


@route(blueprint, "POST", "/v1/webhooks/<id>/enable", roles=OPERATOR, reply=schemas.Webhook, idempotent=True)
def enable_webhook(call: Call, id: str) -> Json:
    """Enable a webhook that a 410 disabled

    Its pending deliveries go on. Events from while it was disabled are not sent.
    """
    endpoint = _find(call, id)
    enabled = endpoint._replace(disabled_at=None)
    # A repeat of the request must not undo a later 410.
    if call.claim_once(str(endpoint.disabled_at)) == endpoint.disabled_at:
        _endpoints(call).replace(enabled)
        _outbox(call, id).look_at(call.referee.clock())
    return _render(enabled)


@route(
    blueprint,
    "GET",
    "/v1/webhooks/<id>/deliveries",
    roles=KEYS,
    query=schemas.DeliverySearch,
    reply=schemas.DeliveryPage,
)
def list_deliveries(call: Call, id: str) -> Json:
    """List a webhook's deliveries, with what came of each attempt

    Use it to find out why a receiver is missing messages, and which to send again.
    """
    statuses, limit = [call.query["status"]] if "status" in call.query else STATUSES, call.query["limit"]
    found = _outbox(call, id).page(statuses, int(call.query.get("cursor", 0)), limit + 1)
    next_cursor = str(found[limit - 1].serial) if len(found) > limit else None
    return {"deliveries": [_render_delivery(delivery) for delivery in found[:limit]], "next_cursor": next_cursor}


@route(
    blueprint,
    "POST",
    "/v1/webhooks/<id>/deliveries/<delivery>/redeliver",
    roles=OPERATOR,
    reply=schemas.Redelivery,
    status=202,
    idempotent=True,
    refusals=("limit_reached",),
)
def redeliver(call: Call, id: str, delivery: str) -> Json:
    """Send a delivery again, now

    It keeps its `webhook-id`. If the webhook is disabled, it waits until that is enabled.
    """
    outbox = _outbox(call, id)
    found = outbox.get(delivery)
    if found is None:
        raise Refusal("not_found", "This webhook has no such delivery, or keeps it no longer. Check the id.")
    # A repeat of the request has nothing to do once the attempt that it asked for has been made.
    is_owed = call.claim_once(str(found.attempt_count)) == str(found.attempt_count)
    if is_owed and not outbox.send_again(delivery, call.referee.clock()):
        raise Refusal("limit_reached", f"This webhook has {MAX_PENDING:,} deliveries pending. Let some finish first.")
    return {"id": delivery, "status": "pending"}


def _endpoints(call: Call) -> Endpoints:
    return Endpoints(call.referee.store, call.referee.keyring, call.caller.app)


def _find(call: Call, id: str) -> Endpoint:
    if endpoint := _endpoints(call).get(id):
        return endpoint
    raise Refusal("not_found", "This app has no such webhook. GET /v1/webhooks lists them.")


def _outbox(call: Call, id: str) -> Outbox:
    return Outbox(call.referee.store, call.referee.keyring, call.caller.app, _find(call, id).id)


def _render(endpoint: Endpoint) -> Json:
    shown = {name: getattr(endpoint, name) for name in ("id", "url", "events", "created_at", "disabled_at")}
    return {**shown, "status": "disabled" if endpoint.disabled_at else "enabled"}


def _render_delivery(delivery: Delivery) -> Json:
    return {
        "id": delivery.id,
        "status": delivery.status,
        "message": orjson.loads(delivery.body) if delivery.body else None,
        "attempts": delivery.attempts,
        "next_attempt_at": write_time(delivery.next_attempt) if delivery.next_attempt else None,
    }
