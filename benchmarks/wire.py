"""A load generator light enough to share a core with Redis: raw keep-alive sockets, and one epoll loop.

A script is a generator with a connection of its own. It yields a request and gets the `Reply`, or yields a
`time.perf_counter` time and sleeps until then. Any status but 200 and 201 ends the run.
"""

import heapq
import re
import select
import socket
import time
from collections.abc import Callable, Generator, Iterable
from functools import partial
from typing import Any, NamedTuple

import orjson

from benchmarks.rounds import expect

_PATIENCE_SECONDS = 60
_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)
_EVENT_ID = re.compile(rb"^id: (\d+)\ndata: ", re.MULTILINE)


class Reply(NamedTuple):
    body: Any
    seconds: float


Script = Generator[bytes | float, Reply, None]


def get(path: str, credential: str) -> bytes:
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {credential}\r\n\r\n".encode()


def post(path: str, credential: str, body: object, key: str | None = None) -> bytes:
    content, once = orjson.dumps(body), f"Idempotency-Key: {key}\r\n" if key else ""
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {credential}\r\n{once}"
    return f"{head}Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n".encode() + content


class Connection:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.unread = b""
        self.sent_at = 0.0

    def send(self, request: bytes) -> None:
        self.sent_at = time.perf_counter()
        self.socket.sendall(request)

    def receive(self) -> None:
        received = self.socket.recv(1 << 16)
        expect(received, "the server hung up")
        self.unread += received

    def reply(self) -> Reply | None:
        """None until it has all come."""
        self.receive()
        data = self.unread
        start = data.find(b"\r\n\r\n") + 4
        if start < 4 or len(data) < start + int(_LENGTH.search(data, 0, start)[1]):
            return None
        seconds, self.unread = time.perf_counter() - self.sent_at, b""
        expect(data[9:12] in (b"200", b"201"), data)
        return Reply(orjson.loads(data[start:]), seconds)


class Load:
    def __init__(self, port: int) -> None:
        self.port = port
        self._poll = select.epoll()
        self._readers: dict[int, Callable[[], None]] = {}
        self._idle: list[Connection] = []
        self._streams: list[Connection] = []
        self._running: dict[Connection, Script] = {}
        self._sleepers: list[tuple[float, int, Connection]] = []

    def run(self, scripts: Iterable[Script], until: Callable[[], bool] = lambda: True) -> None:
        """Until every script has ended, and `until` holds."""
        for script in scripts:
            connection = self._idle.pop() if self._idle else self._connect(self._read_reply)
            self._running[connection] = script
        for connection in list(self._running):
            self._resume(connection, None)
        while self._running or not until():
            wait = max(0, self._sleepers[0][0] - time.perf_counter()) if self._sleepers else _PATIENCE_SECONDS
            ready = self._poll.poll(wait)
            expect(ready or self._sleepers, "the server has stopped answering")
            for descriptor, _ in ready:
                self._readers[descriptor]()
            while self._sleepers and self._sleepers[0][0] <= time.perf_counter():
                self._resume(heapq.heappop(self._sleepers)[2], None)

    def ask(self, requests: Iterable[bytes]) -> list[Any]:
        """The bodies of the replies, in order."""
        bodies = []

        def script() -> Script:
            for request in requests:
                bodies.append((yield request).body)

        self.run([script()])
        return bodies

    def follow(self, request: bytes, on_event: Callable[[int], None]) -> None:
        """Opens a stream of a game's whole log. While `run` runs, `on_event` gets each seq, with no gap or repeat."""
        last = 0

        def read(stream: Connection) -> None:
            nonlocal last
            stream.receive()
            expect(not stream.unread.startswith(b"HTTP/") or stream.unread[9:12] == b"200", stream.unread)
            whole, _, stream.unread = stream.unread.rpartition(b"\n\n")
            for seq in _EVENT_ID.findall(whole):
                last += 1
                expect(int(seq) == last, "a stream lost or repeated an event")
                on_event(last)

        self.open(request, read)

    def open(self, request: bytes, read: Callable[[Connection], None], port: int | None = None) -> Connection:
        """A connection that stays open until `close_streams`. While `run` runs, `read` is called when it has input."""
        self._streams.append(connection := self._connect(read, port))
        connection.send(request)
        return connection

    def close_streams(self) -> None:
        while self._streams:
            self._streams.pop().socket.close()

    def close(self) -> None:
        for connection in (*self._idle, *self._running, *self._streams):
            connection.socket.close()
        self._poll.close()

    def _connect(self, read: Callable[[Connection], None], port: int | None = None) -> Connection:
        connection = Connection(port or self.port)
        self._readers[connection.socket.fileno()] = partial(read, connection)
        self._poll.register(connection.socket, select.EPOLLIN)
        return connection

    def _read_reply(self, connection: Connection) -> None:
        if reply := connection.reply():
            self._resume(connection, reply)

    def _resume(self, connection: Connection, reply: Reply | None) -> None:
        try:
            step = self._running[connection].send(reply)
        except StopIteration:
            del self._running[connection]
            self._idle.append(connection)
            return
        if isinstance(step, bytes):
            connection.send(step)
        else:
            heapq.heappush(self._sleepers, (step, id(connection), connection))
