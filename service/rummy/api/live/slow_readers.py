"""Bounds what a client that stops reading can hold, in memory and in time."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

# Left alone, the kernel would take megabytes of a long log for each such client.
_SEND_BUFFER_BYTES = 32 * 1024


@contextmanager
def write_timeout(client: socket.socket | None, seconds: float) -> Iterator[None]:
    """Within it, a write that the client has not taken in that time raises TimeoutError."""
    if client is None:
        yield
        return
    client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
    usual = client.gettimeout()
    client.settimeout(seconds)
    try:
        yield
    finally:
        client.settimeout(usual)
