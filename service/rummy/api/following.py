"""One caller who follows one game's log. A stream outlives its request, so nothing here reads `flask.request`."""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import orjson

from rummy.api.callers import Caller, bearer, identify
from rummy.api.service import Service
from rummy.api.watchers import Watch
from rummy.rules.events import Event
from rummy.rules.refusal import Refusal
from rummy.store.game import Game
from rummy.store.games import require_sound
from rummy.store.redis.connection import StoreUnavailable

HEARTBEAT_SECONDS = 15
_OUTAGE_RETRY_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Follower:
    service: Service
    caller: Caller
    authorization: str = field(repr=False)
    game: str

    def events_after(self, after: int) -> tuple[Game, Sequence[Event]]:
        """The game as it is now, and its later events, not yet redacted."""
        games = self.service.referee.games
        game = games.load(self.game)
        self.caller.admit(game)
        game, events = games.events_after(game, after)
        self.caller.admit(game)  # One of those events may have replaced the caller's token.
        return game, events

    def require_current_key(self) -> None:
        """A key may be revoked during a wait. A token is checked against its game with every read."""
        if self.caller.token is None:
            identify(self.service.referee, bearer(self.authorization))

    def stream(self, watch: Watch, after: int) -> Iterator[bytes]:
        """The log as server-sent events."""
        yield b"retry: 1000\n\n"
        # Streams that open together, as after a restart, must not stay in step.
        heartbeat_at = time.monotonic() + HEARTBEAT_SECONDS * random.uniform(0.8, 1)
        while not watch.is_over:
            try:
                with self.service.watchers.turn_to_read:
                    if watch.is_over:
                        return
                    self.require_current_key()
                    frames, after, has_ended = self._frames_after(after)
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

    def _frames_after(self, after: int) -> tuple[bytes, int, bool]:
        """Also gives the new `after`, and whether the game has ended. No game or event is held while a stream waits."""
        game, events = self.events_after(after)
        require_sound(game)
        visibility = self.caller.visibility(game)
        frames = (b"id: %d\ndata: %b\n\n" % (event["seq"], orjson.dumps(visibility.redact(event))) for event in events)
        return b"".join(frames), max(after, game.state.version), game.state.ended
