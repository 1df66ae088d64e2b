"""Examples of the service's health, and of webhooks and their messages."""

import orjson

from rummy.api.openapi.examples.game import KEY_ID, KEYRING, Example, ExampleGame, Examples
from rummy.metrics import COUNTERS
from rummy.rules.table.commands import CallTime, MakeRuling, Move, ScoreRound
from rummy.rules.table.events import Json
from rummy.webhooks.endpoints import Endpoint
from rummy.webhooks.messages import messages_for, payloads_of


def service_examples() -> Examples:
    metrics = (
        f"# HELP rummy_refusals_total {COUNTERS['refusals'].meaning}\n"
        "# TYPE rummy_refusals_total counter\n"
        'rummy_refusals_total{code="not_your_turn"} 3.0\n'
    )
    return {
        "check_health": [Example("Up", {"status": "ok", "version": "1.2.0"})],
        "check_readiness": [Example("Ready", {"status": "ok"})],
        "get_metrics": [Example("One of the counters", metrics, media="text/plain")],
        "get_public_keys": [Example("With no retired key", KEYRING.jwks())],
    }


WEBHOOK_ID = "wh_5b0e7d21c9a84f36e2d1b7a0"


def webhooks_examples() -> Examples:
    game, sent = ExampleGame().play_out(), {"url": "https://app.example/rummy", "events": ["game_finished"]}
    endpoint = Endpoint(
        WEBHOOK_ID, "default", str(sent["url"]), ["game_finished"], game.state.created_at, KEYRING.key_id
    )
    webhook = {"id": endpoint.id, **sent, "created_at": endpoint.created_at, "disabled_at": None, "status": "enabled"}
    (message,) = messages_for(endpoint, payloads_of(game, game.events))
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


def message_examples() -> dict[str, Json]:
    """Returns an example of each type of webhook message."""
    finished, broken_off = ExampleGame(), ExampleGame(options={"turn_seconds": 1, "first_dealer": 1})
    broken_off.do(CallTime())
    for kind in ("pause", "resume"):
        broken_off.do(MakeRuling(kind, "The players asked for a break.", KEY_ID))
    broken_off.do(Move(0, "leave"))
    broken_off.do(MakeRuling("abort", "The table was opened by mistake.", KEY_ID))
    games = (broken_off.play_out(), _split_pool().play_out(), finished.play_out())
    return {each.type: orjson.loads(each.body) for game in games for each in payloads_of(game, game.events)}


def _split_pool() -> ExampleGame:
    """Returns a game of Pool in which two players miss their way out, one rejoins, and the last three split."""
    options = {"turn_seconds": 1, "first_dealer": 3, "on_misses": "sit_out", "miss_penalty": 101}
    players = [{"id": id} for id in ("asha", "bo", "chen", "dev")]
    game = ExampleGame(variant="pool", players=players, options={**options, "rejoins": 1, "split": True})
    for _ in range(2):
        game.do(CallTime())
        game.do(CallTime())
        if game.state.turn.seat == 2:
            game.do(Move(2, "drop"))
        game.do(Move(3, "draw_stock"))
        game.do(Move(3, "discard", game.state.drawn))
    for command in (CallTime(), CallTime(), ScoreRound(), Move(0, "rejoin"), Move(1, "pass")):
        game.do(command)
    for seat in (0, 2, 3):
        game.do(Move(seat, "offer_split"))
    return game
