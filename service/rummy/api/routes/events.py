"""Following a game's log: by page, by long poll, or as a stream."""

import random
import re
import time
from collections.abc import Iterator
from contextlib import closing

import orjson
from flask import Response
from flask_smorest import Blueprint

from rummy.api.call import Call
from rummy.api.callers import ANYONE, bearer, identify
from rummy.api.rendering import render_damage
from rummy.api.route import route
from rummy.api.schemas.games import EventPage
from rummy.api.schemas.requests import EventsQuery, StreamQuery
from rummy.api.watchers import Watch
from rummy.rules.events import Json
from rummy.rules.refusal import Refusal, invalid
from rummy.store.games import require_sound
from rummy.store.redis.connection import StoreUnavailable

blueprint = Blueprint("events", __name__, description="Follow a game as it happens.")

HEARTBEAT_SECONDS = 15
_OUTAGE_RETRY_SECONDS = 2
_STREAM_HEADERS = {"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}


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
    give_up = time.monotonic() + call.query["wait"]
    page = _page(call, id)
    if not page["events"] and call.query["wait"]:
        with closing(_watch(call, id)) as watch:
            page = _page(call, id)
            while not page["events"] and not watch.is_over and (left := give_up - time.monotonic()) > 0:
                watch.wait(left)
                with call.service.watchers.turn_to_read:
                    _require_current_key(call)
                    page = _page(call, id)
    return page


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

    Reconnect with `Last-Event-ID` to go on with no gap and no repeat. The stream ends after the game's last event,
    and a request for what follows that gets 204, which tells an `EventSource` to stop.
    """
    resume = call.request.headers.get("Last-Event-ID", "").strip()
    if resume and not re.fullmatch(r"[0-9]{1,10}", resume):
        raise invalid("Last-Event-ID", "Must be the seq of an event.")
    after, game = int(resume or call.query["after"]), call.game(id)
    require_sound(game)
    if game.state.ended and after >= game.state.version:
        return Response(status=204, headers=_STREAM_HEADERS)
    if call.request.method == "HEAD":
        return Response(iter(()), headers=_STREAM_HEADERS)
    watch = _watch(call, id)
    response = Response(_stream(call, watch, after), headers=_STREAM_HEADERS)
    response.call_on_close(watch.close)
    return response


def _stream(call: Call, watch: Watch, after: int) -> Iterator[bytes]:
    yield b"retry: 1000\n\n"
    # Streams that open together, as after a restart, must not stay in step.
    heartbeat_at = time.monotonic() + HEARTBEAT_SECONDS * random.uniform(0.8, 1)
    while not watch.is_over:
        try:
            with call.service.watchers.turn_to_read:
                if watch.is_over:
                    return
                _require_current_key(call)
                frames, after, has_ended = _frames_after(call, watch.game, after)
        except Refusal as refusal:
            yield f": {refusal.code}\n\n".encode()
            return
        except StoreUnavailable:
            # The stream stays open: an EventSource that came back now would get 503, and give up for good.
            watch.wait(_OUTAGE_RETRY_SECONDS)
        else:
            yield frames
            if has_ended:
                return
            # The server keeps what it was last given, which may be a whole log.
            yield (frames := b"")
            watch.wait(max(0, heartbeat_at - time.monotonic()))
        if time.monotonic() >= heartbeat_at:
            heartbeat_at = time.monotonic() + HEARTBEAT_SECONDS
            yield b": heartbeat\n\n"


def _frames_after(call: Call, id: str, after: int) -> tuple[bytes, int, bool]:
    """Also gives the new `after`, and whether the game has ended. No game or event is held while a stream waits."""
    game, events = call.referee.games.events_after(call.game(id), after)
    call.caller.admit(game)
    require_sound(game)
    visibility = call.caller.visibility(game)
    frames = (b"id: %d\ndata: %b\n\n" % (event["seq"], orjson.dumps(visibility.redact(event))) for event in events)
    return b"".join(frames), max(after, game.state.version), game.state.ended


def _page(call: Call, id: str) -> Json:
    game, events = call.referee.games.events_after(call.game(id), call.query["after"])
    call.caller.admit(game)
    visibility = call.caller.visibility(game)
    if (seat := call.chosen_seat(game)) is not None:
        require_sound(game)
        visibility = visibility.as_seat(seat, game.state.version)
    shown = [visibility.redact(event) for event in events[: call.query["limit"]]]
    return {"events": shown, "version": game.state.version, **render_damage(game)}


def _watch(call: Call, id: str) -> Watch:
    return call.service.watchers.watch(id, call.request.environ.get("gunicorn.socket"))


def _require_current_key(call: Call) -> None:
    """A key may be revoked during a wait. A token is checked against its game with every read."""
    if call.caller.token is None:
        identify(call.referee, bearer(call.request.environ["HTTP_AUTHORIZATION"]))
