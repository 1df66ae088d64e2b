"""Following a feed over plain HTTP: a stream of server-sent events, or a long poll."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import TypeVar

import orjson

from rummy.api.auth.callers import identify
from rummy.api.auth.guard import current_credential
from rummy.api.live.feeds import RETRY_SECONDS
from rummy.api.live.follower import Encoder, Follower, RolledBack, follow, follow_game
from rummy.api.rendering import render_view
from rummy.api.service import current_referee
from rummy.pacing import give_way
from rummy.rules.table.events import Event
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.visibility import Visibility
from rummy.store.game import Game
from rummy.store.redis.connection import StoreUnavailable

Found = TypeVar("Found")


def stream(follower: Follower, *, with_views: bool) -> Iterator[bytes]:
    """Yields a stream's body. If the stream must end before its game does, a last comment says why."""
    yield b"retry: 1000\n\n"
    try:
        yield from _messages(follower, _events_and_view if with_views else _events)
    except Refusal as refusal:
        yield f": {refusal.code}\n\n".encode()
    except RolledBack:
        yield b": log_rolled_back\n\n"


def wait_for_events(game: Game, after: int, seconds: float) -> Game:
    """Returns the game once it has an event after that seq, or as it is when the time is up."""
    give_up = time.monotonic() + seconds
    with closing(follow_game(game, after)) as follower:
        while (game := follower.look().game).state.version <= after and _wait(follower, give_up):
            pass
    return game


def long_poll(feed: str, seconds: float, read: Callable[[], Found]) -> Found:
    """Calls `read` again after each of the feed's notices, until it finds something or the time is up."""
    give_up = time.monotonic() + seconds
    if (found := read()) or not seconds:
        return found
    with closing(follow(feed)) as follower:
        while not (found := read()) and _wait(follower, give_up):
            identify(current_referee(), current_credential())  # The key may have been revoked meanwhile.
    return found


def _wait(follower: Follower, give_up: float) -> bool:
    """Waits for a notice. Returns False at once if the poll is over."""
    if follower.is_over or time.monotonic() >= give_up:
        return False
    follower.wait(give_up)
    return True


def _messages(follower: Follower, encode: Encoder) -> Iterator[bytes]:
    while not follower.is_over:
        try:
            yield follower.next_message(encode)
        except StoreUnavailable:
            # The stream stays open: an EventSource that came back now would get 503, and give up for good.
            follower.wait(time.monotonic() + RETRY_SECONDS)
        else:
            yield b""  # The server keeps the last chunk that it was given, so this frees the message.
            if follower.is_behind:
                give_way()
                continue
            if follower.game_has_ended:
                return
            follower.wait(follower.heartbeat_at)
        if follower.take_heartbeat():
            yield b": heartbeat\n\n"


def _events(_: Game, events: Sequence[Event], visibility: Visibility) -> bytes:
    return b"".join(b"id: %d\ndata: %b\n\n" % (each["seq"], orjson.dumps(visibility.redact(each))) for each in events)


def _events_and_view(game: Game, events: Sequence[Event], visibility: Visibility) -> bytes:
    data = _events(game, events, visibility)
    if events and events[-1]["seq"] < game.state.version:
        return data  # The view follows the last of the events, in a later message.
    return b"%bevent: view\ndata: %b\n\n" % (data, orjson.dumps(render_view(game, visibility)))
