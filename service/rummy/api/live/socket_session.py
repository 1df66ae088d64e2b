"""One client's socket, from its first update to its close.

One loop both reads and writes, so an update can never come between a move and its reply.
"""

import logging
import socket
import time
from collections.abc import Mapping, Sequence

import orjson
from websockets import CloseCode

from rummy import metrics
from rummy.api.auth.callers import SEAT, forbidden
from rummy.api.live.feeds import RETRY_SECONDS
from rummy.api.live.follower import Follower, RolledBack
from rummy.api.live.websocket import WebSocket
from rummy.api.problems import STATUS_OF, problem
from rummy.api.rendering import render_outcome, render_view
from rummy.api.request_body import parse_json
from rummy.api.schemas.live import MoveFrame
from rummy.api.seat_move import submit_move
from rummy.pacing import Pace, current_pace, give_way
from rummy.rules.table.events import Event
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.visibility import Visibility
from rummy.store.game import Game
from rummy.store.redis.connection import StoreUnavailable

logger = logging.getLogger("rummy.requests")

MAX_UNANSWERED_PINGS = 3
# An application's own close codes start here. Ours add the HTTP status that a reconnect would get.
_REFUSED = 4000
_MOVE_FRAME = MoveFrame()


class SocketSession:
    def __init__(self, follower: Follower, client: socket.socket) -> None:
        self._follower, self._socket = follower, WebSocket(client)

    def run(self) -> None:
        """Serves the socket until it closes. A connection that fails raises OSError, which the server handles."""
        follower = self._follower
        try:
            with follower.write_timeout():
                self._socket.close(*self._serve())
        finally:
            follower.close()
            fields = {"caller": follower.caller.id, "game": follower.feed.name, "code": self._socket.close_code}
            logger.info("socket closed", extra={"fields": fields})
        self._socket.hang_up()

    def _serve(self) -> tuple[int, str]:
        """Runs the loop. Returns the code and reason to close with, if the socket is still open."""
        follower = self._follower
        try:
            self._send_updates()
            # Catching up was charged as a read. From here on the socket's work is moves, which never wait for a turn.
            current_pace.set(Pace())
            while self._socket.is_open and not follower.is_over:
                if follower.waiter.wait(self._send_updates(), for_client=True):
                    for message in self._socket.receive():
                        self._answer(message)
                if follower.take_heartbeat():
                    if self._socket.unanswered_pings >= MAX_UNANSWERED_PINGS:
                        return CloseCode.INTERNAL_ERROR, "ping_timeout"
                    self._socket.ping()
        except Refusal as refusal:
            return _REFUSED + STATUS_OF[refusal.code], refusal.code
        except RolledBack:
            return CloseCode.TRY_AGAIN_LATER, "log_rolled_back"
        except StoreUnavailable:
            return CloseCode.TRY_AGAIN_LATER, "store_unavailable"
        except OSError:
            raise
        except Exception as error:
            return CloseCode.INTERNAL_ERROR, problem(error)["code"]
        return CloseCode.GOING_AWAY, "shutting_down"

    def _send_updates(self) -> float:
        """Sends whatever the client lacks. Returns the monotonic time at which to look again."""
        follower = self._follower
        follower.waiter.clear()
        try:
            while not follower.is_over:
                if update := follower.next_message(_update):
                    self._socket.send(update)
                if not follower.is_behind:
                    return follower.heartbeat_at
                give_way()
        except StoreUnavailable:
            return time.monotonic() + RETRY_SECONDS
        return 0

    def _answer(self, message: str) -> None:
        began, id = time.perf_counter(), None
        service, caller = self._follower.service, self._follower.caller
        try:
            try:
                sent = parse_json(message.removeprefix("\ufeff").encode(), "utf-8")
                id = sent.get("id") if isinstance(sent, dict) and isinstance(sent.get("id"), str) else None
            finally:
                service.rate_limit.spend(caller.budget)  # A frame that is not JSON counts too.
            if caller.seat is None:
                raise forbidden(caller, SEAT)
            frame = _MOVE_FRAME.read(sent)
            key = frame.get("idempotency_key")
            game = submit_move(service, caller, self._follower.feed.name, frame["move"], key.encode() if key else None)
        except Exception as error:
            body = problem(error)
            self._reply(id, body["status"], body)
        else:
            for update in self._follower.messages_before(game, _update):
                self._socket.send(update)
            self._reply(id, 200, render_outcome(game, caller.visibility(game)))
        metrics.observe("request_seconds", time.perf_counter() - began, "socket_move")

    def _reply(self, id: str | None, status: int, body: Mapping[str, object]) -> None:
        self._socket.send(orjson.dumps({"type": "reply", "id": id, "status": status, "body": body}))


def _update(game: Game, events: Sequence[Event], visibility: Visibility) -> bytes:
    shown = [visibility.redact(event) for event in events]
    return orjson.dumps({"type": "update", "view": render_view(game, visibility), "events": shown})
