"""A game's log as server-sent events."""

import time
from collections.abc import Iterator, Sequence

import orjson

from rummy.api.live.feed import RETRY_SECONDS
from rummy.api.live.follower import Follower
from rummy.api.rendering import render_view
from rummy.pacing import give_way
from rummy.rules.table.events import Event
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.visibility import Visibility
from rummy.store.game import Game
from rummy.store.games import require_sound
from rummy.store.redis.connection import StoreUnavailable


def stream(follower: Follower, *, with_views: bool) -> Iterator[bytes]:
    yield b"retry: 1000\n\n"
    try:
        yield from _messages(follower, with_views)
    except Refusal as refusal:
        yield f": {refusal.code}\n\n".encode()


def _messages(follower: Follower, with_views: bool) -> Iterator[bytes]:
    watch, encode = follower.watch, _events_and_view if with_views else _events
    owes_view = with_views  # A stream that opens with nothing to catch up on still starts with the view.
    while not watch.is_over:
        try:
            snapshot = follower.look()
            require_sound(snapshot.game)
            version, has_ended = snapshot.game.state.version, snapshot.game.state.ended
            data = follower.advance(snapshot, encode) if follower.after < version or owes_view else b""
        except StoreUnavailable:
            # The stream stays open: an EventSource that came back now would get 503, and give up for good.
            watch.wait(time.monotonic() + RETRY_SECONDS)
        else:
            del snapshot  # It may be long out of date by the time that a slow reader takes this.
            yield data
            # The server keeps what it was last given.
            yield (data := b"")
            owes_view = False
            if follower.after < version:
                give_way()
                continue
            if has_ended:
                return
            watch.wait(follower.heartbeat_at)
        if follower.take_heartbeat():
            yield b": heartbeat\n\n"


def _events(_: Game, events: Sequence[Event], visibility: Visibility) -> bytes:
    return b"".join(b"id: %d\ndata: %b\n\n" % (each["seq"], orjson.dumps(visibility.redact(each))) for each in events)


def _events_and_view(game: Game, events: Sequence[Event], visibility: Visibility) -> bytes:
    data = _events(game, events, visibility)
    if events and events[-1]["seq"] < game.state.version:
        return data  # The run of events goes on in the next message.
    return b"%bevent: view\ndata: %b\n\n" % (data, orjson.dumps(render_view(game, visibility)))
