"""One caller who follows one game's log. A stream outlives its request, so nothing here reads `flask.request`."""

import math
import random
import time
from collections.abc import Callable, Sequence
from typing import TypeAlias

from rummy.api.auth.callers import Caller, identify
from rummy.api.live.feed import Message, Snapshot
from rummy.api.live.watchers import Watch
from rummy.api.service import Service
from rummy.rules.table.events import Event
from rummy.rules.table.visibility import Visibility
from rummy.store.game import Game
from rummy.store.games import require_sound

HEARTBEAT_SECONDS = 15
# A follower holds one message at a time, so this bounds its memory, however long the log.
MAX_EVENTS_IN_A_MESSAGE = 200

_MAX_SHARED_MESSAGES = 32

# Turns a game, and some of its events that are not yet redacted, into the bytes for one kind of connection.
Encoder: TypeAlias = Callable[[Game, Sequence[Event], Visibility], bytes]


class Follower:
    def __init__(self, service: Service, caller: Caller, credential: str, watch: Watch, after: int) -> None:
        self.service, self.caller, self.watch, self._credential = service, caller, watch, credential
        self.after = after  # the seq of the last event that it was given
        # Followers that start together, as after a restart, must not stay in step.
        self.heartbeat_at = time.monotonic() + HEARTBEAT_SECONDS * random.uniform(0.8, 1)

    def take_heartbeat(self) -> bool:
        """Whether one is due. If so, the next is counted from now."""
        if time.monotonic() < self.heartbeat_at:
            return False
        self.heartbeat_at = time.monotonic() + HEARTBEAT_SECONDS
        return True

    def look(self) -> Snapshot:
        """The game as it is now. Refuses if the caller's token was replaced, or their key revoked."""
        feed = self.watch.topic.feed
        snapshot = feed.current()
        self.caller.admit(snapshot.game)
        if self.caller.token is None and self.caller.id not in snapshot.current_keys:
            with feed.sharing:
                if self.caller.id not in snapshot.current_keys:
                    snapshot.current_keys.add(identify(self.service.referee, self._credential).id)
        return snapshot

    def advance(self, snapshot: Snapshot, encode: Encoder) -> bytes:
        """The next events, as one message. It is built once for all who are as far along and see the same."""
        key = (encode, self.caller.visibility(snapshot.game), self.after)
        message = snapshot.messages.get(key)
        if message is None and snapshot.game.events_after(self.after) is not None:
            message = self._share(snapshot, key, self.build(snapshot.game, encode))
        elif message is None:
            with self.watch.topic.feed.sharing:
                message = snapshot.messages.get(key) or self._share(snapshot, key, self.build(snapshot.game, encode))
        self.after = message.through
        return message.data

    def build(self, game: Game, encode: Encoder, limit: int = MAX_EVENTS_IN_A_MESSAGE) -> Message:
        found, events = self.service.referee.games.events_after(game, self.after, limit)
        if found is not game:
            # The log has changed beneath the feed. The next look judges the caller by what is there now.
            self.watch.topic.feed.announce(math.inf)
            self.watch.topic.wake()
            require_sound(found)
            events = ()
        return Message(encode(game, events, self.caller.visibility(game)), self.after + len(events))

    def _share(self, snapshot: Snapshot, key: object, message: Message) -> Message:
        """A snapshot keeps fewer messages than it has followers, so that sharing never costs more than it saves."""
        if len(snapshot.messages) < min(_MAX_SHARED_MESSAGES, len(self.watch.topic.watches) - 1):
            snapshot.messages[key] = message
        return message
