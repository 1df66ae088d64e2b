"""Following a game's log: by page, by long poll, or as a stream."""

import re
import time
from contextlib import closing

from flask import Response, jsonify, request

from rummy.api.auth import current_caller, load_game, requires
from rummy.api.blueprint import Blueprint
from rummy.api.callers import ANYONE
from rummy.api.following import Follower
from rummy.api.parameters import LAST_EVENT_ID
from rummy.api.reading import check_seat
from rummy.api.rendering import render_damage
from rummy.api.schemas.games import EventPage
from rummy.api.schemas.requests import EventsQuery, StreamQuery
from rummy.api.schemas.shapes import plain_text, reference
from rummy.api.service import current_service
from rummy.api.watchers import Watch
from rummy.rules.refusal import invalid
from rummy.store.games import require_sound

blp = Blueprint("events", __name__, description="Follow a game as it happens.")

_STREAM_HEADERS = {"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
_SERVER_SENT_EVENT = {
    "title": "ServerSentEvent",
    "type": "object",
    "properties": {
        "id": {"type": "string"},
        "data": {"type": "string", "contentMediaType": "application/json", "contentSchema": reference("Event")},
    },
}
# OpenAPI 3.1 has no word for one item of a stream, so some tools match the whole body and others each event.
_STREAM = {
    "anyOf": [_SERVER_SENT_EVENT, plain_text("For each event, `id:` is its `seq` and `data:` is the event as JSON.")]
}
_NOTHING_LEFT = "The game has ended and no event is left to send. This stops an `EventSource` from reconnecting."


@blp.route("/v1/games/<id>/events")
@requires(ANYONE)
@blp.arguments(EventsQuery, location="query", as_kwargs=True)
@blp.response(200, EventPage)
@blp.refuses("too_many_streams")
def list_events(id: str, after: int, limit: int, wait: float, seat: int | None = None) -> Response:
    """Read the log

    With `wait`, an empty page is held back until there is an event or the time is up.
    """
    give_up, follower = time.monotonic() + wait, _follower(id)
    page = _page(follower, after, limit, seat)
    if not page["events"] and wait:
        with closing(_watch(id)) as watch:
            page = _page(follower, after, limit, seat)
            while not page["events"] and not watch.is_over and (left := give_up - time.monotonic()) > 0:
                watch.wait(left)
                with current_service().watchers.turn_to_read:
                    follower.require_current_key()
                    page = _page(follower, after, limit, seat)
    return jsonify(page)


@blp.route("/v1/games/<id>/stream")
@requires(ANYONE, token_in_query=True)
@blp.arguments(StreamQuery, location="query", as_kwargs=True)
@blp.response(200, _STREAM, content_type="text/event-stream")
@blp.alt_response(204, description=_NOTHING_LEFT, success=True)
@blp.reads_header(LAST_EVENT_ID)
@blp.refuses("too_many_streams")
def stream_events(id: str, after: int, token: str | None = None) -> Response:
    """Follow the log as server-sent events

    Reconnect with `Last-Event-ID` to go on with no gap and no repeat. The stream ends after the game's last event,
    and a request for what follows that gets 204, which tells an `EventSource` to stop.
    """
    resume = request.headers.get("Last-Event-ID", "").strip()
    if resume and not re.fullmatch(r"[0-9]{1,10}", resume):
        raise invalid("Last-Event-ID", "Must be the seq of an event.")
    after, game = int(resume or after), load_game(id)
    require_sound(game)
    if game.state.ended and after >= game.state.version:
        return Response(status=204, headers=_STREAM_HEADERS)
    if request.method == "HEAD":
        return Response(iter(()), headers=_STREAM_HEADERS)
    watch = _watch(id)
    response = Response(_follower(id).stream(watch, after), headers=_STREAM_HEADERS)
    response.call_on_close(watch.close)
    return response


def _page(follower: Follower, after: int, limit: int, seat: int | None) -> dict[str, object]:
    game, events = follower.events_after(after)
    visibility = follower.caller.visibility(game)
    if seat is not None:
        check_seat(game, seat)
        require_sound(game)
        visibility = visibility.as_seat(seat, game.state.version)
    shown = [visibility.redact(event) for event in events[:limit]]
    return {"events": shown, "version": game.state.version, **render_damage(game)}


def _follower(id: str) -> Follower:
    return Follower(current_service(), current_caller(), request.headers.get("Authorization", ""), id)


def _watch(id: str) -> Watch:
    return current_service().watchers.watch(id, request.environ.get("gunicorn.socket"))
