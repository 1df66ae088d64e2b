"""A client of a game's socket."""

import json
from itertools import count

from websockets import ConnectionClosed
from websockets.sync.client import connect

# For a test that opens a socket with an HTTP client, or with no client at all.
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


class Socket:
    """It is open once it is made, and has read its first update. A refused handshake raises InvalidStatus.

    `game` is anything with a `path`, or the path itself. `events` gathers those of updates and of replies, and any gap
    or repeat fails. A read raises ConnectionClosed once the socket has closed, and TimeoutError if nothing comes.
    """

    def __init__(self, server, game, token=None, *, after=None, key=None, timeout=60):
        query = "" if after is None else f"after={after}"
        url = f"ws://127.0.0.1:{server.port}{getattr(game, 'path', game)}/socket?{query}"
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        offered = ["rummy", f"bearer.{token}"] if token else None
        opening = connect(url, subprotocols=offered, additional_headers=headers, open_timeout=timeout, proxy=None)
        self.connection = opening.__enter__()
        self.frames, self.events, self.view, self.last_seq = [], [], None, after
        self._timeout, self._ids = timeout, count(1)
        try:
            self.read()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.connection.close()

    def read(self):
        """The next frame."""
        frame = json.loads(self.connection.recv(self._timeout))
        self.frames.append(frame)
        if frame["type"] == "update":
            self._take(frame["view"], frame["events"])
        elif frame["status"] == 200:
            # The reply to a repeated idempotency key is the first reply again, events and all.
            events = [event for event in frame["body"]["events"] if event["seq"] > self.last_seq]
            if events:
                self._take({name: value for name, value in frame["body"].items() if name != "events"}, events)
        return frame

    def reply(self):
        """The next reply, past any updates."""
        while (frame := self.read())["type"] != "reply":
            pass
        return frame

    def send(self, kind, *, key=None, **fields):
        """The reply to a move, whatever it is."""
        frame = {"id": str(next(self._ids)), "move": {"type": kind, **fields}}
        self.connection.send(json.dumps(frame | ({"idempotency_key": key} if key else {})))
        reply = self.reply()
        assert reply["id"] == frame["id"]
        return reply

    def move(self, kind, **fields):
        reply = self.send(kind, **fields)
        assert reply["status"] == 200, reply
        return reply["body"]

    def draw_and_throw(self):
        return self.move("discard", card=self.move("draw_stock")["events"][0]["secret"]["card"])

    def through(self, seq):
        while self.last_seq < seq:
            self.read()
        return self.events

    def to_its_close(self):
        """The code and reason that the service closed with."""
        try:
            while True:
                self.read()
        except ConnectionClosed as closed:
            return (closed.rcvd.code, closed.rcvd.reason) if closed.rcvd else (None, None)

    def _take(self, view, events):
        self.view = view
        if self.last_seq is None or self.last_seq > view["version"]:
            self.last_seq = view["version"]
        for event in events:
            assert event["seq"] == self.last_seq + 1, f"Event {event['seq']} came after {self.last_seq}"
            self.events.append(event)
            self.last_seq += 1
