"""Taking a place for the current request, and long polls."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from flask import request

from rummy.api.auth.callers import identify
from rummy.api.auth.guard import current_caller, current_credential
from rummy.api.fairness.heavy import start_following
from rummy.api.live.follower import Follower
from rummy.api.live.watchers import Watch
from rummy.api.service import current_service
from rummy.store.game import Game

Found = TypeVar("Found")


def follow(game: Game, after: int) -> Follower:
    """For a game that the request has just loaded. The follower holds a place until its watch is closed."""
    watch = _watch(game.id)
    if watch.topic.feed.announce(game.state.version):
        watch.topic.wake()  # The request has outrun the notice.
    return Follower(current_service(), current_caller(), current_credential(), watch, after)


def wait_for_events(game: Game, after: int, seconds: float) -> Game:
    """The game once it has an event after that seq, or as it is when the time is up."""
    give_up, follower = time.monotonic() + seconds, follow(game, after)
    with closing(follower.watch) as watch:
        while (game := follower.look().game).state.version <= after and _wait(watch, give_up):
            pass
    return game


def long_poll(topic: str, seconds: float, read: Callable[[], Found]) -> Found:
    """For a key. Reads again whenever the topic is published, until something is found or the time is up."""
    give_up = time.monotonic() + seconds
    if (found := read()) or not seconds:
        return found
    with closing(_watch(topic)) as watch:
        while not (found := read()) and _wait(watch, give_up):
            identify(current_service().referee, current_credential())  # It may have been revoked meanwhile.
    return found


def _watch(topic: str) -> Watch:
    start_following()
    return current_service().watchers.watch(topic, current_caller(), request.environ.get("gunicorn.socket"))


def _wait(watch: Watch, give_up: float) -> bool:
    """False, at once, if there is no more waiting to do."""
    if watch.is_over or time.monotonic() >= give_up:
        return False
    watch.wait(give_up)
    return True
