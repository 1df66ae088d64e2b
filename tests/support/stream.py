"""A client of a game's server-sent events."""

import http.client
import json


def raw_request(target, headers):
    """For a client that is no more than a connection."""
    lines = [f"GET {target} HTTP/1.1", "Host: localhost", *(f"{name}: {value}" for name, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode()


class Stream:
    """It is open once it is made. A stream that is cut off, rather than ended, raises IncompleteRead."""

    def __init__(self, server, game, credential=None, query="", method="GET", after=None):
        headers = {"Authorization": f"Bearer {credential}"} if credential else {}
        headers |= {} if after is None else {"Last-Event-ID": str(after)}
        self._connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
        self._connection.request(method, f"{game.path}/stream{query}", headers=headers)
        self.reply = self._connection.getresponse()
        self.status, self.events, self.comments, self._unread = self.reply.status, [], [], b""
        self.views = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.reply.close()
        self._connection.close()

    def read_frame(self):
        """False at the end of the stream."""
        while b"\n\n" not in self._unread:
            if not (piece := self.reply.read1()):
                return False
            self._unread += piece
        frame, _, self._unread = self._unread.partition(b"\n\n")
        fields = dict(line.split(": ", 1) for line in frame.decode().split("\n"))
        if fields.get("event") == "view":
            self.views.append(json.loads(fields["data"]))
            assert "id" not in fields
            assert not self.events or self.events[-1]["seq"] == self.views[-1]["version"]
        elif "data" in fields:
            self.events.append(json.loads(fields["data"]))
            assert fields["id"] == str(self.events[-1]["seq"])
        elif "" in fields:
            self.comments.append(fields[""])
        return True

    def through(self, seq):
        while not self.events or self.events[-1]["seq"] < seq:
            assert self.read_frame(), f"The stream ended before event {seq}"
        return self.events

    def view_at(self, version):
        while not self.views or self.views[-1]["version"] < version:
            assert self.read_frame(), f"The stream ended before the view at {version}"
        return self.views[-1]

    def to_its_end(self):
        while self.read_frame():
            pass
        return self.events
