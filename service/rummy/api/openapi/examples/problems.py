"""An example of each error."""

from marshmallow import Schema

from rummy.api.auth.callers import Access, Caller, forbidden
from rummy.api.openapi.examples.game import ExampleGame
from rummy.api.problems import problem_body
from rummy.api.request_body import load
from rummy.api.schemas.fields import Request
from rummy.rules.table.commands import Command, MakeRuling, Move
from rummy.rules.table.events import Json
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.rulings import MAX_REISSUES, MAX_RULINGS
from rummy.store.games import no_such_game
from rummy.webhooks.endpoints import MAX_ENDPOINTS
from rummy.webhooks.outbox import MAX_PENDING

# These errors are written out, since to raise them would take a request, a store or a fault.
_WRITTEN = (
    Refusal("bad_request", "The body ended early or its chunks were malformed. Send it again."),
    Refusal("malformed_json", "The body is empty. Send a JSON object."),
    Refusal("unauthorized", "Send the header Authorization: Bearer, with a key or a token."),
    Refusal(
        "log_damaged",
        "This game's log is damaged. A key can still read it; restore it from a backup.",
        first_bad_seq=12,
    ),
    Refusal(
        "ledger_damaged",
        "The ledger of app shop is damaged. Entries 1 to 64 are not the ones that were signed. "
        "Restore it from a backup.",
    ),
    Refusal("game_live", "This game has not ended. Wait, or abort it."),
    Refusal("purged", "This game was purged. Only its entries in the ledger are left."),
    Refusal("too_large", "A body may be at most 64 KiB."),
    Refusal("not_json", "The body was sent as text/plain. Send JSON, with Content-Type: application/json."),
    Refusal("idempotency_key_reused", "This Idempotency-Key was used for another request. Use a new one."),
    Refusal("rate_limited", "A credential may make 500 requests a second. Wait, then retry.", retry_after=1),
    Refusal("internal_error", "The service failed. Retry with the same Idempotency-Key, and tell its operator."),
    Refusal("store_unavailable", "The store is unavailable. Retry with the same Idempotency-Key."),
    Refusal("no_worker", "No worker is running, so rounds wait to be scored. Start rummy-worker."),
    Refusal("too_many_streams", "This process has all the streams it can hold. Retry, or poll /events."),
)
# The detail of an error that differs by route, under its code and a part of the path. The first match is used.
_BY_PATH = {
    ("not_found", "/webhooks/"): "This app has no such webhook. GET /v1/webhooks lists them.",
    ("not_found", "/players"): "No ended game of this player has been counted. Check the id.",
    ("limit_reached", "/rulings"): f"A game takes at most {MAX_RULINGS} rulings.",
    ("limit_reached", "/token"): f"A game's tokens can be reissued at most {MAX_REISSUES} times.",
    ("limit_reached", "/redeliver"): f"This webhook has {MAX_PENDING:,} deliveries pending. Let some finish first.",
    ("limit_reached", "/webhooks"): f"An app has at most {MAX_ENDPOINTS} webhooks. Delete one first.",
}


def example_for_path(code: str, path: str) -> Json:
    for (its_code, part), detail in _BY_PATH.items():
        if its_code == code and part in path:
            return as_example(Refusal(code, detail))
    return {"$ref": f"#/components/examples/{code}"}


def general_examples() -> Json:
    """Returns an example, by code, of each error that reads alike on every route."""
    draw, wild_on_top = Move(0, "draw_stock"), [{"cut": "7D", "stock": ["JK"]}]
    no_meld = [{"hands": [["2S", "9H", "KD"]], "stock": ["5C"]}]
    three = {"variant": "three_thirteen", "players": [{"id": id} for id in "abc"], "options": {"first_dealer": 2}}
    gin = {"variant": "gin", "options": {"first_dealer": 1}, "stacked_rounds": [{"hands": [["KD"]], "discard": "5C"}]}
    take = Move(0, "draw_discard")
    played = [
        _refusal_of(ExampleGame(), Move(1, "draw_stock")),
        _refusal_of(ExampleGame(), draw, draw),
        _refusal_of(ExampleGame(), MakeRuling("abort", "Called off.", "default"), draw),
        _refusal_of(ExampleGame(), Move(0, "draw_stock", expected_turn=2)),
        _refusal_of(ExampleGame(), MakeRuling("pause", "Dinner.", "default"), draw),
        _refusal_of(ExampleGame(), Move(0, "drop")),
        _refusal_of(ExampleGame(stacked_rounds=wild_on_top), draw, Move(0, "discard", "JK"), Move(1, "draw_discard")),
        _refusal_of(ExampleGame(**three, stacked_rounds=no_meld), draw, Move(0, "discard", "AS")),
        _refusal_of(ExampleGame(**three, stacked_rounds=no_meld), draw, Move(0, "declare", "KD")),
        _refusal_of(ExampleGame(), draw, Move(0, "knock")),
        _refusal_of(ExampleGame(**gin), take, Move(0, "discard", "5C")),
        _refusal_of(ExampleGame(**gin), take, Move(0, "knock", "KD")),
    ]
    return {refusal.code: as_example(refusal) for refusal in (*_WRITTEN, no_such_game(), *played)}


def forbidden_example(access: Access) -> Json:
    stranger = Caller("custom", "", permissions=("create",)) if "spectator" in access else Caller("spectator", "")
    return as_example(forbidden(stranger, access))


def invalid_request_example(schema: type[Schema] | None) -> Json:
    """Returns the error that an unknown field gets on a route with this body, or with none."""
    try:
        load((schema or Request)(), {"colour": "red"})
    except Refusal as refusal:
        return as_example(refusal)
    raise AssertionError(f"{schema} takes unknown fields.")


def as_example(refusal: Refusal) -> Json:
    return {"value": problem_body(refusal)}


def _refusal_of(game: ExampleGame, *commands: Command) -> Refusal:
    try:
        for command in commands:
            game.do(command)
    except Refusal as refusal:
        return refusal
    raise AssertionError(f"The rules now allow {commands}.")
