"""The WebSocket protocol on one connection. The `websockets` library does the protocol, and this does the I/O."""

import logging
import socket
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from websockets import CloseCode, Headers, InvalidHandshake, Opcode, Request, ServerProtocol, State
from websockets.frames import Frame

from rummy.api.auth.callers import BEARER_SUBPROTOCOL
from rummy.api.request_body import MAX_BODY_BYTES
from rummy.rules.table.refusal import Refusal

# At its debug level the library would log every frame, with the cards in it.
_library_logger = logging.getLogger("websockets.server")
_library_logger.setLevel(logging.WARNING)

SUBPROTOCOL = "rummy"
VERSION = "13"
_HANDSHAKE_HEADERS = ("connection", "upgrade", "sec-websocket-key", "sec-websocket-version")
# Small, so that a client that floods the socket gives others a turn between reads.
_READ_BYTES = 4096
_LINGER_SECONDS = 1


def accept_handshake(headers: Iterable[tuple[str, str]], subprotocols: Sequence[str]) -> dict[str, str]:
    """Checks a handshake's headers, and returns those of the 101 that answers it."""
    # The library's errors quote what they refuse, so it is not shown the subprotocols, which hold a token.
    checked = Headers((name, value) for name, value in headers if name.lower() in _HANDSHAKE_HEADERS)
    try:
        accept, _, _ = ServerProtocol().process_request(Request("/", checked))
    except (InvalidHandshake, ValueError) as error:
        raise Refusal("bad_request", f"This is not a WebSocket handshake: {str(error)[:100]}.") from None
    answer = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Accept": accept}
    if SUBPROTOCOL in subprotocols:
        return answer | {"Sec-WebSocket-Protocol": SUBPROTOCOL}
    if any(each.startswith(BEARER_SUBPROTOCOL) for each in subprotocols):
        # A browser drops a socket whose answer names none of its subprotocols, and the token is never sent back.
        raise Refusal("bad_request", f"Offer the subprotocol {SUBPROTOCOL} beside the one that holds the token.")
    return answer


class WebSocket:
    """A connection whose handshake is over. Any method may raise OSError."""

    def __init__(self, client: socket.socket) -> None:
        self._client = client
        self._protocol = ServerProtocol(state=State.OPEN, max_size=MAX_BODY_BYTES, logger=_library_logger)
        self._message = bytearray()
        self.unanswered_pings = 0

    @property
    def is_open(self) -> bool:
        return self._protocol.state is State.OPEN

    @property
    def close_code(self) -> int:
        return int(self._protocol.close_sent.code if self._protocol.close_sent else CloseCode.ABNORMAL_CLOSURE)

    def receive(self) -> Iterator[str]:
        """Yields the text messages that one read completes. Call it when there is something to read."""
        if data := self._client.recv(_READ_BYTES):
            self._protocol.receive_data(data)
        else:
            self._protocol.receive_eof()
        self.unanswered_pings = 0
        self._flush()  # The library has queued its answer to any ping or close.
        for frame in self._protocol.events_received():
            assert isinstance(frame, Frame)
            if frame.opcode is Opcode.BINARY:
                self.close(CloseCode.UNSUPPORTED_DATA, "Frames are JSON text.")
                return
            if frame.opcode in (Opcode.TEXT, Opcode.CONT):
                self._message += frame.data
                if frame.fin:
                    try:
                        text = self._message.decode()
                    except UnicodeDecodeError:
                        self._protocol.fail(CloseCode.INVALID_DATA, "A text frame must be UTF-8.")
                        self._flush()
                        return
                    self._message.clear()
                    yield text

    def send(self, text: bytes) -> None:
        if self.is_open:
            self._protocol.send_text(text)
            self._flush()

    def ping(self) -> None:
        if self.is_open:
            self._protocol.send_ping(b"")
            self.unanswered_pings += 1
            self._flush()

    def close(self, code: int, reason: str) -> None:
        if self.is_open:
            self._protocol.send_close(code, reason)
            self._flush()

    def hang_up(self) -> None:
        """Ends the connection. It drains input first, since a reset could make the client lose the close frame."""
        give_up = time.monotonic() + _LINGER_SECONDS
        with suppress(OSError):
            self._client.shutdown(socket.SHUT_WR)
            self._client.settimeout(_LINGER_SECONDS)
            while self._client.recv(MAX_BODY_BYTES) and time.monotonic() < give_up:
                pass
            self._client.shutdown(socket.SHUT_RD)

    def _flush(self) -> None:
        # The library asks for the hang-up with an empty write. `hang_up` follows in any case.
        for data in filter(None, self._protocol.data_to_send()):
            self._write(data)

    def _write(self, data: bytes) -> None:
        # One `send` is nearly always enough. gevent's `sendall` would add a system call, and 5% to a move.
        if (sent := self._client.send(data)) < len(data):
            self._client.sendall(memoryview(data)[sent:])
