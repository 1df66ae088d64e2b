"""Records that are stored behind a MAC, so that someone who can write to Redis cannot forge one."""

from rummy.proofs.keyring import MAC_BYTES, Keyring


def add_mac(keyring: Keyring, use: str, body: bytes, context: bytes = b"") -> bytes:
    """Returns the body with a MAC before it. The MAC also covers `context`, which is not stored."""
    return keyring.mac(use, context + body) + body


def checked_body(keyring: Keyring, use: str, stored: bytes | None, context: bytes = b"") -> bytes | None:
    """Returns the body, or None unless `add_mac` made the record for this use and context."""
    if stored and keyring.verify_mac(use, context + stored[MAC_BYTES:], stored[:MAC_BYTES]):
        return stored[MAC_BYTES:]
    return None
