"""Following a game's log: by page, by long poll, or as a stream."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from threading import Event as Signal

import orjson
from flask import Response
from flask_smorest import Blueprint

from rummy.api.call import Call
from rummy.api.callers import ANYONE
from rummy.api.rendering import render_damage
from rummy.api.route import route
from rummy.api.schemas.games import EventPage
from rummy.api.schemas.requests import EventsQuery, StreamQuery
from rummy.rules.events import Event, Json
from rummy.rules.refusal import Refusal, invalid
from rummy.store.connection import StoreUnavailable
from rummy.store.game import Game

blueprint = Blueprint("events", __name__, description="Follow a game as it happens.")

HEARTBEAT_SECONDS = 15


@route(
    blueprint,
    "GET",
    "/v1/games/<id>/events",
    roles=ANYONE,
    query=EventsQuery,
    reply=EventPage,
    refusals=("too_many_streams",),
)
def list_events(call: Call, id: str) -> Json:
    """Read the log

    With `wait`, an empty page is held back until there is an event or the time is up.
    """
    after, give_up = call.query["after"], time.monotonic() + call.query["wait"]
    game, events = _events_after(call, id, after)
    if not events and call.query["wait"]:
        with call.service.watchers.watching(id) as woken:
            while True:
                woken.clear()
                game, events = _events_after(call, id, after)
                if events or call.service.watchers.closing or not woken.wait(give_up - time.monotonic()):
                    break
    return {"events": events[: call.query["limit"]], "version": game.state.version, **render_damage(game)}


@route(
    blueprint,
    "GET",
    "/v1/games/<id>/stream",
    roles=ANYONE,
    query=StreamQuery,
    takes_token_in_query=True,
    media={"text/event-stream": "For each event, `id:` is its `seq` and `data:` is the event as JSON."},
    refusals=("too_many_streams",),
)
def stream_events(call: Call, id: str) -> Response:
    """Follow the log as server-sent events

    Reconnect with `Last-Event-ID` to go on with no gap and no repeat.
    """
    resume = call.request.headers.get("Last-Event-ID", "").strip()
    if resume and not re.fullmatch(r"[0-9]{1,9}", resume):
        raise invalid("Last-Event-ID", "Must be the seq of an event.")
    call.game(id)
    watch = ExitStack()
    woken = watch.enter_context(call.service.watchers.watching(id))
    frames = _frames(call, id, int(resume or call.query["after"]), woken)
    response = Response(frames, content_type="text/event-stream", headers={"Cache-Control": "no-store"})
    response.call_on_close(watch.close)
    return response


def _frames(call: Call, id: str, after: int, woken: Signal) -> Iterator[bytes]:
    yield b"retry: 1000\n\n"
    # A client that reconnects is told the reason.
    with suppress(Refusal, StoreUnavailable):
        while not call.service.watchers.closing:
            woken.clear()
            game, events = _events_after(call, id, after)
            if events:
                after = events[-1]["seq"]
                yield b"".join(b"id: %d\ndata: %b\n\n" % (event["seq"], orjson.dumps(event)) for event in events)
            if game.state.ended:
                return
            if not woken.wait(HEARTBEAT_SECONDS):
                yield b": heartbeat\n\n"


def _events_after(call: Call, id: str, after: int) -> tuple[Game, list[Event]]:
    game, events = call.referee.games.events_after(call.game(id), after)
    call.caller.admit(game)
    sight = call.caller.sight(game)
    if (seat := call.query.get("seat")) is not None:
        sight = sight.as_seat(seat, game.state.version)
    return game, [sight.redact(event) for event in events]
