"""One POST to a receiver: to an address that was checked, through no proxy or redirect, and within one deadline."""

import http.client
import io
import logging
import socket
import ssl
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any, NamedTuple

from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError
from urllib3.util.ssl_match_hostname import CertificateError

from rummy.webhook_address import BadTarget, Network, Resolver, Target, checked_addresses, look_up, read_url

DEADLINE_SECONDS = 15
MAX_REPLY_BYTES = 32 * 1024  # of the head, and again of the body
_CONNECT_SECONDS = 5  # for each address, so that a dead one leaves time for the next
_TICK_SECONDS = 1

# Its warning about a malformed reply quotes the URL, which may hold a secret.
logging.getLogger("urllib3").setLevel(logging.ERROR)

# The first match wins. An error's own message may quote the receiver, so none is passed on.
_CAUSES: list[tuple[Any, str]] = [
    (socket.gaierror, "The host's name was not found."),
    ((ssl.SSLCertVerificationError, CertificateError), "The certificate is not trusted, or is not for this host."),
    (ssl.SSLError, "TLS failed."),
    (ConnectionRefusedError, "The connection was refused."),
    (TimeoutError, "The receiver did not answer in time."),
    (OSError, "The connection failed, or was closed before an answer."),
    (Exception, "The answer was not valid HTTP, or its headers were too long."),
]


class Outcome(NamedTuple):
    status: int | None
    error: str | None  # None for a success
    retry_after: int = 0


class Sender:
    def __init__(
        self, allowed: Sequence[Network], resolve: Resolver = look_up, seconds: float = DEADLINE_SECONDS
    ) -> None:
        self.allowed, self.resolve, self.seconds = allowed, resolve, seconds
        self.tls = ssl.create_default_context()

    def post(self, url: str, headers: Mapping[str, str], body: bytes, meanwhile: Callable[[], None]) -> Outcome:
        """Calls `meanwhile` each second that it waits."""
        # A socket's timeout starts again with each byte, and a look-up has none. So another thread does the talking.
        exchange = _Exchange(self, url, headers, body)
        exchange.start()
        try:
            while not exchange.answered.wait(min(_TICK_SECONDS, exchange.give_up - time.monotonic())):
                if time.monotonic() >= exchange.give_up:
                    return Outcome(None, "The receiver did not answer in time.")
                meanwhile()
            exchange.join(min(_TICK_SECONDS, exchange.give_up - time.monotonic()))
            return exchange.outcome
        finally:
            exchange.hang_up()


class _Exchange(threading.Thread):
    def __init__(self, sender: Sender, url: str, headers: Mapping[str, str], body: bytes) -> None:
        super().__init__(name="webhook-exchange", daemon=True)
        self._sender, self._url, self._headers, self._body = sender, url, headers, body
        self._line: socket.socket | None = None
        self._is_over, self._lock = False, threading.Lock()
        self.give_up = time.monotonic() + sender.seconds
        self.answered = threading.Event()
        self.outcome = Outcome(None, "The attempt failed.")

    def run(self) -> None:
        try:
            self._talk(read_url(self._url))
        except BadTarget as error:
            self.outcome = Outcome(None, str(error))
        except (OSError, ValueError, HTTPError, http.client.HTTPException) as error:
            if not self.answered.is_set():
                self.outcome = Outcome(None, next(cause for kind, cause in _CAUSES if isinstance(error, kind)))
        finally:
            self.answered.set()

    def hang_up(self) -> None:
        with self._lock:
            self._is_over = True
            if self._line:
                with self._line, suppress(OSError):
                    self._line.shutdown(socket.SHUT_RDWR)

    def _talk(self, target: Target) -> None:
        connection = (
            HTTPSConnection(target.host, target.port, timeout=self._sender.seconds, ssl_context=self._sender.tls)
            if target.is_tls
            else HTTPConnection(target.host, target.port, timeout=self._sender.seconds)
        )
        # The connection keeps the URL's host, for the Host header and the certificate, and never looks it up.
        connection._new_conn = lambda: self._dial(target)  # type: ignore[method-assign]
        connection.response_class = _ShortReply
        with closing(connection):
            headers = {**self._headers, "Connection": "close"}
            connection.request("POST", target.path, self._body, headers, preload_content=False, decode_content=False)
            with connection.getresponse() as reply:
                self.outcome = _outcome_of(reply.status, reply.headers.get("Retry-After", "").strip())
                self.answered.set()
                # The body is not used, but a receiver that is cut off as it writes one logs an error.
                reply.read(MAX_REPLY_BYTES)

    def _dial(self, target: Target) -> socket.socket:
        failure: OSError = socket.gaierror()
        for address in checked_addresses(target.host, self._sender.allowed, self._sender.resolve):
            if self._is_over:
                break
            try:
                line = socket.create_connection((str(address), target.port), _CONNECT_SECONDS)
            except OSError as error:
                failure = error
                continue
            with self._lock:
                if not self._is_over:
                    line.settimeout(self._sender.seconds)
                    line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._line = line.dup()  # TLS takes the original over
                    return line
            line.close()
        raise failure


class _ShortReply(http.client.HTTPResponse):
    """Python's own limit on a head is 6 MB."""

    def begin(self) -> None:
        self.fp = _CountedLines(self.fp.detach())
        super().begin()


class _CountedLines(io.BufferedReader):
    _left = MAX_REPLY_BYTES

    def readline(self, size: int | None = -1, /) -> bytes:
        line = super().readline(self._left + 1)
        self._left -= len(line)
        if self._left < 0:
            raise http.client.LineTooLong("head")
        return line


def _outcome_of(status: int, retry_after: str) -> Outcome:
    if 200 <= status < 300:
        return Outcome(status, None)
    error = f"The receiver answered {status}." + (" Redirects are not followed." if 300 <= status < 400 else "")
    return Outcome(status, error, int(retry_after) if retry_after.isdecimal() and len(retry_after) < 10 else 0)
