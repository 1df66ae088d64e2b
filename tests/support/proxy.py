"""A loopback proxy that can lose or hold back what a server says."""

import random
import socket
import threading
from contextlib import suppress

from tests.support.processes import Running


class Proxy(Running):
    """`target` is a loopback port or a Unix socket's path. Change it at any time; None turns connections away.

    A share `lose` of the replies is never delivered, and the connection is closed instead. No reply passes while
    `flowing` is clear. With `refuses_sockets`, a request for a WebSocket gets 400.
    """

    def __init__(self, target, seed=0):
        self.target, self.lose, self.lost = target, 0.0, 0
        self.refuses_sockets, self.sockets_refused = False, 0
        self.flowing = threading.Event()
        self._random = random.Random(seed)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets, self._cuts = set(), 0
        self.port = self._listener.getsockname()[1]

    def start(self):
        self.flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def point_at(self, target):
        """Also ends every connection, with whatever was held back on it."""
        self.target = target
        self._cuts += 1
        _end(*self._sockets.copy())
        self.flowing.set()

    def close(self):
        self.point_at(None)
        _end(self._listener)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, client):
        cuts, target = self._cuts, self.target
        on_a_port = isinstance(target, int)
        with suppress(OSError), client, socket.socket(socket.AF_INET if on_a_port else socket.AF_UNIX) as server:
            if target is None:
                return
            if self.refuses_sockets and b"upgrade: websocket" in client.recv(1 << 16, socket.MSG_PEEK).lower():
                self.sockets_refused += 1
                client.recv(1 << 16)
                client.sendall(b"HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n")
                return
            server.connect(("127.0.0.1", target) if on_a_port else str(target))
            for each in (client, server) if on_a_port else (client,):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._sockets |= {client, server}
            if self._cuts != cuts:
                # `point_at` came while this connection was being made, and so did not end it.
                _end(client, server)
            requests = threading.Thread(target=_pump, args=(client, server, lambda: True), daemon=True)
            requests.start()
            _pump(server, client, self._lets_reply_pass)
            requests.join()
            self._sockets -= {client, server}

    def _lets_reply_pass(self):
        self.flowing.wait()
        is_lost = self._random.random() < self.lose
        self.lost += is_lost
        return not is_lost


def _pump(source, sink, lets_pass):
    with suppress(OSError):
        while (data := source.recv(1 << 16)) and lets_pass():
            sink.sendall(data)
    _end(source, sink)


def _end(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
