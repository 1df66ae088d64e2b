"""Examples of managing webhooks."""

import orjson

from rummy.api.examples.example import Example, Examples
from rummy.api.examples.game import KEYRING, ExampleGame
from rummy.store.webhooks.endpoints import Endpoint
from rummy.store.webhooks.messages import messages_for

WEBHOOK_ID = "wh_5b0e7d21c9a84f36e2d1b7a0"


def examples() -> Examples:
    game, sent = ExampleGame().play_out(), {"url": "https://app.example/rummy", "events": ["game_finished"]}
    endpoint = Endpoint(
        WEBHOOK_ID, "default", str(sent["url"]), ["game_finished"], game.state.created_at, KEYRING.key_id
    )
    webhook = {"id": endpoint.id, **sent, "created_at": endpoint.created_at, "disabled_at": None, "status": "enabled"}
    (message,) = messages_for(endpoint, game, game.events)
    delivery = {
        "id": message.id,
        "status": "delivered",
        "message": orjson.loads(message.body),
        "attempts": [{"number": 1, "at": game.state.at, "ms": 38, "response_status": 204, "error": None}],
        "next_attempt_at": None,
    }
    return {
        "create_webhook": [Example("For results", {**webhook, "secret": endpoint.secret(KEYRING)}, sent)],
        "list_webhooks": [Example("One webhook", {"webhooks": [webhook]})],
        "get_webhook": [Example("Enabled", webhook)],
        "enable_webhook": [Example("Enabled again", webhook)],
        "list_deliveries": [Example("Delivered at once", {"deliveries": [delivery], "next_cursor": None})],
        "redeliver": [Example("Queued", {"id": message.id, "status": "pending"})],
    }
