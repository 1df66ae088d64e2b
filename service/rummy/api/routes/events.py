"""Following a game's log: by page, by long poll, as a stream or over a socket."""

import re
from contextlib import ExitStack

from flask import Response, jsonify, request

from rummy.api.auth.callers import READERS
from rummy.api.auth.guard import current_caller, load_game, offered_subprotocols, requires
from rummy.api.blueprint import Blueprint
from rummy.api.live.follower import follow_game
from rummy.api.live.socket_session import SocketSession
from rummy.api.live.streams import stream, wait_for_events
from rummy.api.live.websocket import VERSION, accept_handshake
from rummy.api.openapi.parameters import LAST_EVENT_ID
from rummy.api.problems import problem_response
from rummy.api.rendering import render_damage
from rummy.api.request_body import check_seat
from rummy.api.schemas.fields import plain_text, reference
from rummy.api.schemas.games import EventPage
from rummy.api.schemas.live import EventsQuery, SocketQuery, StreamQuery
from rummy.api.service import current_referee
from rummy.pacing import paced
from rummy.rules.table.refusal import Refusal, invalid
from rummy.store.game import Game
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
_VIEW_MESSAGE = {
    "title": "ViewMessage",
    "type": "object",
    "properties": {
        "event": {"type": "string", "const": "view"},
        "data": {"type": "string", "contentMediaType": "application/json", "contentSchema": reference("View")},
    },
}
_WHOLE_STREAM = plain_text("For each event, `id:` is its `seq` and `data:` is the event as JSON.")
# OpenAPI 3.1 has no word for one item of a stream, so some tools match the whole body and others each event.
_STREAM = {"anyOf": [_SERVER_SENT_EVENT, _WHOLE_STREAM, _VIEW_MESSAGE]}
_NOTHING_LEFT = "The game has ended and no event is left to send. This stops an `EventSource` from reconnecting."


@blp.route("/v1/games/<id>/events")
@requires(*READERS)
@blp.arguments(EventsQuery, location="query", as_kwargs=True)
@blp.response(200, EventPage)
@blp.refuses("too_many_streams")
def list_events(id: str, after: int, limit: int, wait: float, seat: int | None = None) -> Response:
    """Read the log

    With `wait`, an empty page is held back until there is an event or the time is up.
    """
    game = load_game(id)
    page = _page(game, after, limit, seat)
    if not page["events"] and wait:
        page = _page(wait_for_events(game, after, wait), after, limit, seat)
    return jsonify(page)


@blp.route("/v1/games/<id>/stream")
@requires(*READERS, token_without_header=True)
@blp.arguments(StreamQuery, location="query", as_kwargs=True)
@blp.response(200, _STREAM, content_type="text/event-stream")
@blp.alt_response(204, description=_NOTHING_LEFT, success=True)
@blp.reads_header(LAST_EVENT_ID)
@blp.refuses("too_many_streams")
def stream_events(id: str, after: int, view: bool, token: str | None = None) -> Response:
    """Follow the log as server-sent events

    Reconnect with `Last-Event-ID` to go on with no gap and no repeat. The stream ends after the game's last event,
    and a request for what follows that gets 204, which tells an `EventSource` to stop. If the log loses events that
    were sent, the stream ends with the comment `log_rolled_back`, and a reconnect goes on from the log's end.

    With `view=true`, each run of events is followed by a message named `view`, whose data is the `View`.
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
    follower = follow_game(game, after)
    response = Response(stream(follower, with_views=view), headers=_STREAM_HEADERS)
    held = ExitStack()  # until the server has written the stream's end, which can stall too
    held.callback(follower.close)
    held.enter_context(follower.write_timeout())
    response.call_on_close(held.close)
    return response


@blp.route("/v1/games/<id>/socket", websocket=True)
@requires(*READERS, token_without_header=True)
@blp.arguments(SocketQuery, location="query", as_kwargs=True)
@blp.response(101, description="The socket is open.")
@blp.refuses("bad_request", "too_many_streams")
def open_socket(id: str, after: int | None = None, token: str | None = None) -> Response:
    """Play or watch over a WebSocket

    A browser, which cannot set a header, offers the subprotocols `rummy` and `bearer.TOKEN`.

    Frames are JSON text. The service sends an `UpdateFrame` on opening and after every append. A seat sends a
    `MoveFrame`, and gets a `ReplyFrame`. Each event comes once and in order, in an update or in the reply to the
    socket's own move. Reconnect with `after` to go on with no gap and no repeat.
    """
    game = load_game(id)
    require_sound(game)
    try:
        headers = accept_handshake(request.headers, offered_subprotocols())
    except Refusal as refusal:
        refused = problem_response(refusal)
        refused.headers["Sec-WebSocket-Version"] = VERSION  # RFC 6455, section 4.4
        return refused
    client = request.environ.get("gunicorn.socket")
    if client is None or request.method != "GET":
        raise Refusal("bad_request", "A socket needs a GET, and a service that runs under gunicorn.")
    session = SocketSession(follow_game(game, game.state.version if after is None else after), client)
    response = Response(status=101, headers=headers)
    del response.headers["Content-Type"]
    # The server closes a response once it has sent it, and by then Flask has let go of the request.
    response.call_on_close(session.run)
    return response


def _page(game: Game, after: int, limit: int, seat: int | None) -> dict[str, object]:
    caller = current_caller()
    game, events = current_referee().games.events_after(game, after, limit)
    caller.admit(game)  # If the log had changed beneath the game, this is another.
    visibility = caller.visibility(game)
    if seat is not None:
        check_seat(game, seat)
        require_sound(game)
        visibility = visibility.as_seat(seat, game.state.version)
    shown = [visibility.redact(event) for event in paced(events)]
    return {"events": shown, "version": game.state.version, **render_damage(game)}
