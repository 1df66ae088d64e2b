"""One POST to a receiver: to an address that was checked, through no proxy or redirect, and within one deadline."""

import http.client
import io
import socket
import ssl
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from rummy.webhooks.address import BadTarget, Network, Resolver, Target, checked_addresses, look_up, read_url

DEADLINE_SECONDS = 15
MAX_REPLY_BYTES = 32 * 1024  # of the head, and again of the body
_CONNECT_SECONDS = 5  # for each address, so that a dead one leaves time for the next
_TICK_SECONDS = 1

# The first match wins. An error's own message may quote the receiver, so none is passed on.
_CAUSES: list[tuple[type[Exception], str]] = [
    (socket.gaierror, "The host's name was not found."),
    (ssl.SSLError, "TLS failed."),
    (ConnectionRefusedError, "The connection was refused."),
    (TimeoutError, "The receiver did not answer in time."),
    (OSError, "The connection failed, or was closed before an answer."),
    (Exception, "The answer was not valid HTTP, or its headers were too long."),
]


class SendResult(NamedTuple):
    status: int | None
    error: str | None  # None for a success
    retry_after: int = 0


class Sender:
    def __init__(
        self, allowed: Sequence[Network], resolve: Resolver = look_up, seconds: float = DEADLINE_SECONDS
    ) -> None:
        self.allowed, self.resolve, self.seconds = allowed, resolve, seconds
        self.tls = ssl.create_default_context()
        self.tls.set_alpn_protocols(["http/1.1"])

    def post(self, url: str, headers: Mapping[str, str], body: bytes, on_tick: Callable[[], None]) -> SendResult:
        """Calls `on_tick` each second that it waits."""
        # A socket's timeout starts again with each byte, and a look-up has none. So another thread makes the request.
        request = _Request(self, url, headers, body)
        request.start()
        try:
            while not request.answered.wait(min(_TICK_SECONDS, request.deadline - time.monotonic())):
                if time.monotonic() >= request.deadline:
                    return SendResult(None, "The receiver did not answer in time.")
                on_tick()
            request.join(min(_TICK_SECONDS, request.deadline - time.monotonic()))
            return request.result
        finally:
            request.cancel()


class _Request(threading.Thread):
    def __init__(self, sender: Sender, url: str, headers: Mapping[str, str], body: bytes) -> None:
        super().__init__(name="webhook-request", daemon=True)
        self._sender, self._url, self._headers, self._body = sender, url, headers, body
        self._socket: socket.socket | None = None
        self._is_cancelled, self._lock = False, threading.Lock()
        self.deadline = time.monotonic() + sender.seconds
        self.answered = threading.Event()
        self.result = SendResult(None, "The attempt failed.")

    def run(self) -> None:
        try:
            self._post(read_url(self._url))
        except BadTarget as error:
            self.result = SendResult(None, str(error))
        except (OSError, ValueError, http.client.HTTPException) as error:
            if not self.answered.is_set():
                self.result = SendResult(None, _cause_of(error))
        finally:
            self.answered.set()

    def cancel(self) -> None:
        with self._lock:
            self._is_cancelled = True
            if self._socket:
                with self._socket, suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)

    def _post(self, target: Target) -> None:
        host, tls = target.host.rstrip("."), self._sender.tls
        connection = (
            http.client.HTTPSConnection(host, target.port, context=tls)
            if target.is_tls
            else http.client.HTTPConnection(host, target.port)
        )
        connection.response_class = _LimitedResponse
        with closing(connection):
            # Given a socket, the connection does not look the host up again, so the checked address is the one used.
            connection.sock = self._connect(target)
            if target.is_tls:
                connection.sock = tls.wrap_socket(connection.sock, server_hostname=host)
            connection.request("POST", target.path, self._body, {**self._headers, "Connection": "close"})
            with connection.getresponse() as reply:
                self.result = _result_of(reply.status, reply.headers.get("Retry-After", "").strip())
                self.answered.set()
                # The body is not used, but a receiver that is cut off as it writes one logs an error.
                reply.read(MAX_REPLY_BYTES)

    def _connect(self, target: Target) -> socket.socket:
        failure: OSError = socket.gaierror()
        for address in checked_addresses(target.host, self._sender.allowed, self._sender.resolve):
            if self._is_cancelled:
                break
            try:
                sock = socket.create_connection((str(address), target.port), _CONNECT_SECONDS)
            except OSError as error:
                failure = error
                continue
            with self._lock:
                if not self._is_cancelled:
                    sock.settimeout(self._sender.seconds)
                    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._socket = sock.dup()  # TLS takes the original over
                    return sock
            sock.close()
        raise failure


class _LimitedResponse(http.client.HTTPResponse):
    """Python's own limit on a head is 6 MB, and the only interim reply that it reads past is 100."""

    def begin(self) -> None:
        self.fp = _LimitedReader(self.fp.detach())
        super().begin()
        while self.status < http.client.OK and self.status != http.client.SWITCHING_PROTOCOLS:
            self.headers = None  # type: ignore[assignment]  # or `begin` would do nothing
            super().begin()


class _LimitedReader(io.BufferedReader):
    _left = MAX_REPLY_BYTES

    def readline(self, size: int | None = -1, /) -> bytes:
        line = super().readline(self._left + 1)
        self._left -= len(line)
        if self._left < 0:
            raise http.client.LineTooLong("head")
        return line


def _cause_of(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"The certificate was refused: {error.verify_message.rstrip('.')}."
    return next(cause for kind, cause in _CAUSES if isinstance(error, kind))


def _result_of(status: int, retry_after: str) -> SendResult:
    if 200 <= status < 300:
        return SendResult(status, None)
    error = f"The receiver answered {status}." + (" Redirects are not followed." if 300 <= status < 400 else "")
    return SendResult(status, error, int(retry_after) if retry_after.isdecimal() and len(retry_after) < 10 else 0)
