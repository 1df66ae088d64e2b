"""gunicorn's gevent worker, changed to stop at once, to hang up on long bodies and to answer with problem+json."""

import json
import logging
import os
import socket
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from typing import Any

import gevent
from gevent.event import Event
from gevent.pool import Pool
from gevent.server import StreamServer
from gunicorn.http import errors
from gunicorn.util import close_graceful
from gunicorn.workers.ggevent import GeventWorker

logger = logging.getLogger(__name__)
logger.setLevel(logging.INFO)  # The address is announced whatever RUMMY_LOG_LEVEL is.

_BACKLOG = 2048
_LOADING_SECONDS = 120
_MAX_UNREAD_BYTES = 256 * 1024
_LINGER_SECONDS = 2

# The first match wins. gunicorn's own messages quote the request, which may hold a token, so none is passed on.
_PROBLEMS: list[tuple[Any, int, str, str]] = [
    (errors.InvalidResponseHeader, 500, "internal_error", "The service failed. The cause is in its log."),
    (errors.LimitRequestLine, 414, "too_large", "The URL is over 8 KB. Send a shorter one."),
    (errors.LimitRequestHeaders, 431, "too_large", "Send at most 100 headers, each under 8 KB."),
    (errors.ExpectationFailed, 417, "bad_request", "The only Expect header understood is 100-continue."),
    (errors.UnsupportedTransferCoding, 400, "bad_request", "Send the body plain or chunked."),
    (
        (errors.InvalidHeader, errors.InvalidHeaderName, errors.ObsoleteFolding),
        400,
        "bad_request",
        "A header is not valid HTTP. Check for stray spaces and line breaks, and for a wrong Content-Length.",
    ),
    (errors.ParseException, 400, "bad_request", "This is not valid HTTP/1.1. Percent-encode spaces in the URL."),
    (BaseException, 500, "internal_error", "The service failed. The cause is in its log."),
]


class Worker(GeventWorker):  # type: ignore[misc]
    alive: bool

    def init_process(self) -> None:
        """Loads the app, which on a busy machine can take longer than the master lets a running worker be silent."""
        loaded_by = time.monotonic() + _LOADING_SECONDS
        os.utime(self.tmp.fileno(), (loaded_by, loaded_by))
        super().init_process()

    def init_signals(self) -> None:
        self.stopping = Event()
        self.between_requests: dict[Any, Any] = {}
        super().init_signals()

    def handle_exit(self, sig: int, frame: object) -> None:
        self.alive = False
        gevent.get_hub().loop.run_callback_threadsafe(self.stopping.set)

    handle_quit = handle_exit

    def run(self) -> None:
        """Serves until told to stop. gunicorn's own loop would then wait out every open stream and idle connection."""
        from rummy.api.app import end_streams

        # gunicorn reads some twenty settings for each request, and finds each only after a failed look-up.
        self.cfg.__dict__.update({name: setting.get() for name, setting in self.cfg.settings.items()})
        (listener,) = self.sockets
        listener.listen(_BACKLOG)
        if self.age == 1 and self.app.announcement:
            logger.info(self.app.announcement)
        connections = Pool(self.worker_connections)
        server = StreamServer(listener, partial(self.handle, listener), spawn=connections)
        # gevent would take a hundred new connections in a row, and read all their requests before anyone's move.
        server.max_accept = 1 if self.cfg.workers > 1 else 4
        server.start()
        while self.alive:
            self.notify()
            self.stopping.wait(1)
        server.close()
        end_streams(self.wsgi)
        gevent.get_hub().loop.run_callback(self._hang_up_idle_connections)
        if not connections.join(self.cfg.graceful_timeout - 1):
            self.log.warning("Stopping with %d connections still open", len(connections))

    @contextmanager
    def timeout_ctx(self) -> Iterator[None]:
        """Surrounds a connection's wait for its next request."""
        connection = gevent.getcurrent()
        with gevent.Timeout(self.cfg.keepalive if self.alive else 0, False) as timeout:
            self.between_requests[connection] = timeout
            try:
                yield
            finally:
                del self.between_requests[connection]

    def handle_request(self, listener_name: Any, req: Any, sock: Any, addr: Any) -> None:
        """Answers a request, and hangs up if much of its body is unread. gunicorn would read it all, however long."""
        reader = req.body.reader
        if _may_have_much_left(reader):
            # The reply must say that the connection ends, or the client would send its next request into it.
            usually_closes = req.should_close
            req.should_close = lambda: _may_have_much_left(reader) or usually_closes()
        if (_header(req, "UPGRADE") or "").lower() == "websocket":
            req.force_close()  # What follows a socket's handshake must never be read as another request.
        try:
            super().handle_request(listener_name, req, sock, addr)
        except TimeoutError:
            # The client has stopped reading. A reset frees what the kernel still holds for it.
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            raise StopIteration from None
        except StopIteration:
            if not _may_have_much_left(reader):
                raise
        else:
            if not getattr(reader, "length", 0):
                return
            with suppress(OSError), gevent.Timeout(_LINGER_SECONDS, False):
                req.body.read(_MAX_UNREAD_BYTES)
                return
        # A client that is still sending must get the chance to read its answer.
        close_graceful(sock, _LINGER_SECONDS, max_drain=sys.maxsize)
        raise StopIteration

    def _hang_up_idle_connections(self) -> None:
        for connection, timeout in list(self.between_requests.items()):
            connection.throw(timeout)

    def handle_error(self, req: Any, client: Any, addr: Any, exc: BaseException) -> None:
        from rummy.api.cors import cors_headers

        _, status, code, detail = next(row for row in _PROBLEMS if isinstance(exc, row[0]))
        if status == 500:
            self.log.exception("Failed to answer %s", getattr(req, "path", "a request"))
        else:
            self.log.warning("Refused a request that could not be read: %s", type(exc).__name__)
        title = HTTPStatus(status).phrase
        body = json.dumps({"type": "about:blank", "title": title, "status": status, "code": code, "detail": detail})
        head = f"HTTP/1.1 {status} {title}\r\nConnection: close\r\nContent-Type: application/problem+json\r\n"
        origin = _header(req, "ORIGIN") if req else None
        for name, value in cors_headers(self.app.settings.cors_origins, origin).items():
            head += f"{name}: {value}\r\n"
        with suppress(OSError), gevent.Timeout(1, False):
            client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())


def _header(req: Any, name: str) -> str | None:
    value: str | None = dict(req.headers).get(name)
    return value


def _may_have_much_left(reader: Any) -> bool:
    """Whether much of a request's body may be unread. A chunked one has a parser until its last chunk is read."""
    return bool(reader.length >= _MAX_UNREAD_BYTES if hasattr(reader, "length") else reader.parser)
