"""One client of a feed: how far it has got, what to send it next, and its wait for more."""

import random
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from flask import request

from rummy.api.auth.callers import Caller, identify
from rummy.api.auth.guard import current_caller, current_credential
from rummy.api.fairness.reads import start_following
from rummy.api.live.feeds import UNKNOWN, Snapshot
from rummy.api.live.waiter import new_waiter
from rummy.api.service import Service, current_service
from rummy.rules.table.events import Event
from rummy.rules.table.visibility import Visibility
from rummy.store.game import Game
from rummy.store.games import require_sound

HEARTBEAT_SECONDS = 15
# A follower holds one message at a time, so this bounds its memory, however long the log.
MAX_EVENTS_IN_A_MESSAGE = 200

_MAX_SHARED_MESSAGES = 32
# Left alone, the kernel would buffer megabytes of a long log for each client that stops reading.
_SEND_BUFFER_BYTES = 32 * 1024

# Turns a game, and some of its events that are not yet redacted, into the bytes for one kind of connection.
Encoder: TypeAlias = Callable[[Game, Sequence[Event], Visibility], bytes]


class RolledBack(Exception):
    """The log no longer holds all that the client was sent, as after a failover that lost writes."""


class Message(NamedTuple):
    data: bytes
    previous_hash: str | None  # of the event before the message's first
    last: Event  # the latest event that the client has once it has the message


class Follower:
    """It counts against the limits on streams until it is closed. It outlives its request, so it never reads that."""

    def __init__(
        self, service: Service, caller: Caller, credential: str, client: socket.socket | None, name: str, after: int
    ) -> None:
        self.service, self.caller, self._credential, self.client = service, caller, credential, client
        self.after = after  # the seq of the last event that the client has
        self._hash: str | None = None  # that event's hash, which is unknown until the first message
        self.is_behind = self.game_has_ended = False  # as of the latest message
        # Followers that start together, as after a restart, must not stay in step.
        self.heartbeat_at = time.monotonic() + HEARTBEAT_SECONDS * random.uniform(0.8, 1)
        self._has_left = self._has_sent = False
        self.waiter = new_waiter(client)
        self.feed = service.feeds.add(self, name)

    def close(self) -> None:
        self.waiter.close()
        self.service.feeds.remove(self)

    @property
    def is_over(self) -> bool:
        return self._has_left or self.service.feeds.closing

    def look(self) -> Snapshot:
        """Returns the game as it is now. Refuses if the caller's token was replaced, or their key has ended."""
        snapshot = self.feed.current()
        self.caller.admit(snapshot.game)
        if self.caller.token is None and self.caller.id not in snapshot.valid_keys:
            with self.feed.sharing:
                if self.caller.id not in snapshot.valid_keys:
                    snapshot.valid_keys.add(identify(self.service.referee, self._credential).id)
        return snapshot

    def next_message(self, encode: Encoder) -> bytes:
        """Returns the events that the client lacks, or no bytes. The first call encodes a message even with none."""
        snapshot = self.look()
        game = snapshot.game
        require_sound(game)
        if self.after > game.state.version:
            raise RolledBack
        is_up_to_date = game.head and game.head["hash"] == self._hash
        data = b"" if is_up_to_date else self._take(self._shared_message(snapshot, encode))
        self.is_behind, self.game_has_ended = self.after < game.state.version, game.state.ended
        return data

    def messages_before(self, moved: Game, encode: Encoder) -> Iterator[bytes]:
        """Yields the events that came before the client's own move. The move's reply is left to carry the rest."""
        while (missing := moved.events[0]["seq"] - 1 - self.after) > 0:
            yield self._take(self._build(moved, encode, min(missing, MAX_EVENTS_IN_A_MESSAGE)))
        if moved.state.version > self.after:  # The reply to a repeated move may be older.
            self.after, self._hash = moved.state.version, moved.events[-1]["hash"]
            self.feed.expect(self.after)

    def take_heartbeat(self) -> bool:
        """Returns whether a heartbeat is due. If so, the next is counted from now."""
        if time.monotonic() < self.heartbeat_at:
            return False
        self.heartbeat_at = time.monotonic() + HEARTBEAT_SECONDS
        return True

    def wait(self, until: float) -> None:
        """Waits, for a stream or a long poll, until that monotonic time, a notice, or the client's hanging up."""
        if self.waiter.wait(until, for_client=not self._has_sent) and self.client:
            self._has_left, self._has_sent = _has_hung_up(self.client), True
        self.waiter.clear()

    @contextmanager
    def write_timeout(self) -> Iterator[None]:
        """Makes a write raise TimeoutError if the client does not take it within `RUMMY_WRITE_TIMEOUT`."""
        if self.client is None:
            yield
            return
        self.client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        usual = self.client.gettimeout()
        self.client.settimeout(self.service.referee.settings.write_timeout)
        try:
            yield
        finally:
            self.client.settimeout(usual)

    def _shared_message(self, snapshot: Snapshot, encode: Encoder) -> Message:
        """Builds a message once for all the followers that are as far along and may see the same."""
        game, messages = snapshot.game, snapshot.messages
        key = (encode, self.caller.visibility(game), self.after)

        def build() -> Message:
            message = self._build(game, encode, MAX_EVENTS_IN_A_MESSAGE)
            # Keeping fewer messages than there are followers means that sharing never costs more than it saves.
            if len(messages) < min(_MAX_SHARED_MESSAGES, len(self.feed.followers) - 1):
                messages[key] = message
            return message

        if key in messages or self.after >= game.events[0]["seq"]:
            return messages.get(key) or build()
        with self.feed.sharing:  # The events must be read from the store.
            return messages.get(key) or build()

    def _build(self, game: Game, encode: Encoder, limit: int) -> Message:
        overlap = min(self.after, 1)  # The client's last event is read again, to check that the log still has it.
        found, events = self.service.referee.games.events_after(game, self.after - overlap, limit + overlap)
        if found is not game:
            self.feed.hear(UNKNOWN)
            require_sound(found)
            raise RolledBack
        data = encode(game, events[overlap:], self.caller.visibility(game))
        return Message(data, events[0]["hash"] if overlap else None, events[-1])

    def _take(self, message: Message) -> bytes:
        if self._hash not in (None, message.previous_hash):
            raise RolledBack
        self.after, self._hash = message.last["seq"], message.last["hash"]
        return message.data


def follow(name: str, after: int = 0) -> Follower:
    """Makes the current request a follower of that feed. Read after calling this, so that no append falls between."""
    start_following()
    client = request.environ.get("gunicorn.socket")
    return Follower(current_service(), current_caller(), current_credential(), client, name, after)


def follow_game(game: Game, after: int) -> Follower:
    """Follows a game that the request has just loaded. A seq past its end, as after a rollback, counts as its end."""
    follower = follow(game.id, min(after, game.state.version))
    follower.feed.expect(game.state.version)  # Its notice may still be on the way.
    return follower


def _has_hung_up(readable: socket.socket) -> bool:
    """Tells a client that has hung up from one that has sent its next request early."""
    try:
        return not readable.recv(1, socket.MSG_PEEK)
    except OSError:
        return True
