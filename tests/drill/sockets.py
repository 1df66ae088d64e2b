"""An app whose players each have a socket, and reconnect as the manual says."""

from contextlib import suppress

import orjson
from websockets import ConnectionClosed, InvalidMessage, InvalidStatus
from websockets.sync.client import connect

from tests.drill.crowd import App

_CLOSES_TO_RECONNECT_AFTER = {(1001, "shutting_down"), (1011, "ping_timeout"), (1013, "store_unavailable")}
_SILENCE_SECONDS = 60


class SocketApp(App):
    def __init__(self, crowd, name, size):
        super().__init__(crowd, name, size)
        self.sockets = {}  # by token

    def work(self):
        try:
            super().work()
        finally:
            for socket in self.sockets.values():
                socket.close()

    def _create(self):
        table = super()._create()
        for token in filter(None, table.tokens):
            self.sockets[token] = SeatSocket(self.client, f"/v1/games/{table.id}/socket?token={token}")
            table.heard.append(self.sockets[token].heard)
            self.sockets[token].read_through(1)
        return table

    def _send(self, sent):
        for table, item in sent.items():
            yield table, self.sockets[item["token"]].move(item["move"], item["idempotency_key"])

    def _leave(self, table):
        for token in filter(None, table.tokens):
            self.sockets[token].read_through(table.view["version"])
            self.sockets[token].close()


class SeatSocket:
    """`heard` has the seq and hash of every event that came, gaps and repeats included, for the checks to judge."""

    def __init__(self, client, path):
        self._client, self._path, self._connection = client, path, None
        self.heard, self.drops, self.moves_sent_again = [], 0, 0

    @property
    def last_seq(self):
        return self.heard[-1][0] if self.heard else 0

    def move(self, move, key):
        """The status and body of the first reply that is not a 503."""
        frame, is_repeat = orjson.dumps({"id": key, "move": move, "idempotency_key": key}).decode(), False
        while (reply := self._ask(frame)) is None or reply["status"] == 503:
            is_repeat = True
            self._client.pause()
        assert reply["id"] == key, reply
        self.moves_sent_again += is_repeat
        if reply["status"] == 200 and not (is_repeat and reply["body"]["version"] <= self.last_seq):
            self._hear(reply["body"]["events"])
        return reply["status"], reply["body"]

    def read_through(self, seq):
        while self.last_seq < seq:
            frame = self._read()
            assert not frame or frame["type"] == "update", frame

    def close(self):
        if connection := self._connection:
            self._connection = None
            connection.close()

    def _ask(self, frame):
        """None if the connection dropped before the reply."""
        with suppress(ConnectionClosed):  # the read that follows says why
            self._open().send(frame)
        while (answer := self._read()) and answer["type"] == "update":
            pass
        return answer

    def _read(self):
        try:
            frame = orjson.loads(self._open().recv(_SILENCE_SECONDS))
        except ConnectionClosed as closed:
            assert not closed.rcvd or (closed.rcvd.code, closed.rcvd.reason) in _CLOSES_TO_RECONNECT_AFTER, closed
            self.close()
            self.drops += 1
            return None
        if frame["type"] == "update":
            self._hear(frame["events"])
        return frame

    def _hear(self, events):
        self.heard += [(event["seq"], event["hash"]) for event in events]

    def _open(self):
        while not self._connection:
            if port := self._client.any_port():
                url = f"ws://127.0.0.1:{port}{self._path}&after={self.last_seq}"
                try:
                    # With no limit on the queue, pings are answered while the seat waits for its turn.
                    self._connection = connect(url, proxy=None, ping_interval=None, max_queue=None).__enter__()
                    break
                except InvalidStatus as refusal:
                    assert refusal.response.status_code == 503, refusal
                except (OSError, InvalidMessage, ConnectionClosed):
                    self._client.unanswered += 1
            self._client.pause()
        return self._connection
