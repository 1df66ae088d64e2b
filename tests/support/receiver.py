"""An app's webhook receiver, on loopback."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.processes import Running
from tests.support.waiting import wait_until


class Received(NamedTuple):
    path: str
    headers: dict
    body: bytes
    at: float

    @property
    def id(self):
        return self.headers["webhook-id"]

    @property
    def message(self):
        return json.loads(self.body)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class Receiver(Running):
    """`answer` may be changed at any time. It is a status, or a function that gives the reply's bytes in pieces."""

    def __init__(self, answer=204, tls=None):
        self.answer, self.received, self.cut_off = answer, [], 0
        self.released = threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                answer, body = receiver.answer, self.rfile.read(int(self.headers["Content-Length"]))
                receiver.received.append(Received(self.path, dict(self.headers), body, time.time()))
                try:
                    for piece in answer() if callable(answer) else [reply(answer)]:
                        self.wfile.write(piece)
                except OSError:
                    receiver.cut_off += 1

        self._server = _Server(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/hooks"

    def start(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def hang(self):
        """An `answer` that comes only once `released` is set."""
        self.released.wait(120)
        yield reply(204)

    def wait_for(self, count):
        wait_until(lambda: len(self.received) >= count, what=f"{count} webhooks")
        return list(self.received)

    def close(self):
        self.released.set()
        with suppress(OSError):
            self._server.shutdown()
        self._server.server_close()


def reply(status, *headers):
    return "\r\n".join([f"HTTP/1.1 {status} X", *headers, "Content-Length: 0", "", ""]).encode()
